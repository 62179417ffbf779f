// A user's own equation in two and three dimensions.
#include "model/custom/custom.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/multidim/materials.hpp"
#include "model/multidim/multidim.hpp"
#include "model/multidim/start.hpp"

namespace lockstep::multidim {
namespace {

using custom::ColumnGraph;

class UserFields final : public NodeDiagnostics {
 public:
  // Adds the signals that probes next to a `fixed` wall need.
  UserFields(const Space& own_space, std::vector<Signal>& signals) : NodeDiagnostics(own_space) {
    const Problem& problem = *space.problem;
    for (const std::string& name : problem.custom.fields) {
      fields.push_back({name, "1", ""});
      if (std::ranges::count(problem.probes, name, &Probe::field) == 0) continue;
      for (const Axis& axis : space.axes) {
        for (const Wall* wall : axis.walls) {
          if (!wall || wall->type != Wall::Type::fixed) continue;
          wall_signals_[{wall, std::ssize(fields) - 1}] = std::ssize(signals);
          signals.push_back({custom::wall_value(*wall, name), wall->key + ".value"});
        }
      }
    }
  }

  void add_totals(const StateView& view, Range planes, Totals& sums) const override {
    const Box cells = space.cells(planes);
    for (int f = 0; space.problem->time.decayed && f < std::ssize(fields); ++f)
      sums.energy += sum_of_squares(f, view, cells);
  }

 private:
  double parity(int /*field*/, std::size_t axis, int side) const override {
    const Wall::Type type = space.axes[axis].walls[to_size(side)]->type;
    return type == Wall::Type::insulated ? 1 : type == Wall::Type::fixed ? -1 : 0;
  }

  bool is_linear(int /*field*/) const override { return wall_signals_.empty(); }

  LinearForm between(int field, std::size_t axis, const Cell& low, double share,
                     const std::array<LinearForm, 2>& values) const override {
    LinearForm form = NodeDiagnostics::between(field, axis, low, share, values);
    const int side = wall_after(field, axis, low);
    if (side < 0) return form;
    if (const auto signal = wall_signals_.find({space.axes[axis].walls[to_size(side)], field});
        signal != wall_signals_.end())
      add_to(form, {{signal->second, Term::signal, 2}}, side == 0 ? 1 - share : share);
    return form;
  }

  std::map<std::pair<const Wall*, Index>, Index> wall_signals_;  // by the wall and the field
};

class ColumnPlanes {
 public:
  ColumnPlanes(Space space, const custom::SplitFormulas& split)
      : space_(std::move(space)), graph_(split), columns_(split.formulas().columns) {
    for (const StageProgram& stage : split.update.program().stages) {
      for (const GraphNode& node : stage.graph) {
        if (node.op == Op::at_wall) wall_reach_ = greater<Index>(wall_reach_, node.offset[0] + 1);
      }
    }
  }

  int width() const { return static_cast<int>(graph_.columns.size()); }

  std::shared_ptr<const Cuts> cuts() const {
    Index reach = wall_reach_;
    for (const GraphNode& node : graph_.graph) {
      for (const int offset : node.offset) reach = greater<Index>(reach, std::abs(offset));
    }
    return std::make_shared<Cuts>(space_, reach, real(reach), [&](const Segment& segment) {
      unsigned axes = 0;
      for (const GraphNode& node : graph_.graph) {
        if (node.op != Op::field) continue;
        if (node.index < 0) {
          axes |= 1U << ColumnGraph::axis_of(node.index);
        } else if (!is_shape(segment) ||
                   segment.layer->material->coefficients.contains(name(node.index))) {
          axes |= owner(segment, node.index).coefficients.at(name(node.index)).axes();
        }
      }
      return axes;
    });
  }

  std::vector<double> operator()(const std::vector<Cell>& cells) const {
    const std::vector<std::vector<double>> columns =
        evaluate<double>(graph_.graph, graph_.columns, std::ssize(cells),
                         [&](const GraphNode& node) { return sample(node, cells); });
    std::vector<double> rows;
    rows.reserve(cells.size() * columns.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      for (std::size_t k = 0; k < columns.size(); ++k) {
        const bool is_distance =
            k < columns_.size() && columns_[k].kind == Expression::Kind::variable;
        rows.push_back(is_distance ? distance(columns_[k].index, cells[i]) : columns[k][i]);
      }
    }
    return rows;
  }

  MaterialMaps maps() const {
    const std::vector<std::string>& names = space_.problem->custom.coefficients;
    std::vector<MaterialMaps::Map> all;
    std::vector<int> used;
    bool varies = false;
    for (const GraphNode& node : graph_.graph) {
      if (node.op != Op::field || node.index < 0 || std::ranges::count(used, node.index) > 0)
        continue;
      used.push_back(node.index);
      all.push_back({name(node.index), "1"});
      for (const Segment& segment : space_.domain.segments)
        varies = varies || !owner(segment, node.index).coefficients.at(name(node.index)).constant();
    }
    const bool has_shapes =
        !space_.problem->shapes.empty() && std::ranges::count(names, "shapes") == 0;
    if (has_shapes) all.push_back({"shapes", "1"});
    const auto make_plane = [self = *this, used, has_shapes](const std::vector<Cell>& cells) {
      const std::size_t width = used.size() + std::size_t{has_shapes};
      std::vector<double> rows(cells.size() * width);
      for (std::size_t k = 0; k < used.size(); ++k) {
        const std::vector<double> values = self.sample({Op::field, used[k]}, cells);
        for (std::size_t i = 0; i < cells.size(); ++i) rows[i * width + k] = values[i];
      }
      for (std::size_t i = 0; has_shapes && i < cells.size(); ++i)
        rows[(i + 1) * width - 1] = real(self.space_.shape_in(cells[i]) >= 0);
      return rows;
    };
    MaterialMaps made =
        maps_of(space_, all, std::make_shared<RowTable>(cuts(), std::ssize(all), make_plane));
    made.stored = made.stored || varies;
    return made;
  }

  // A custom::Surveyor.
  std::vector<custom::FrozenCell> survey(const std::vector<NodeStart>& starts, Index count,
                                         const std::set<int>& used) const {
    // A cell is sampled by itself, which costs as much as several in a line.
    std::vector<Cell> cells = spread_over(space_.cells(), count / 4);
    const Cell middle = spread_over(space_.cells(), 1).front();
    const std::vector<Segment>& segments = space_.domain.segments;
    for (const Segment& segment :
         std::span(segments).first(lesser(segments.size(), cells.size()))) {
      const Index plane = space_.axes[0].nearest(floor_index((segment.from + segment.to) / 2));
      cells.push_back({plane, middle[1], middle[2]});
    }
    const auto fields = static_cast<int>(starts.size());
    const int x_index = fields + static_cast<int>(space_.problem->custom.coefficients.size());
    std::vector<custom::FrozenCell> frozen;
    for (const Cell& cell : cells) {
      std::vector<double> values(to_size(x_index) + 3);
      const Index place = place_in(space_.cells(), cell);
      for (const int index : used) {
        const int leaf =
            index < x_index ? index - fields : ColumnGraph::field_of(to_size(index - x_index));
        values[to_size(index)] = index < fields
                                     ? starts[to_size(index)].values(space_, {place, place + 1})[0]
                                     : sample({Op::field, leaf}, {cell})[0];
      }
      frozen.push_back({cell, std::move(values)});
    }
    return frozen;
  }

 private:
  const std::string& name(int index) const {
    return space_.problem->custom.coefficients[to_size(index)];
  }
  const Material& owner(const Segment& segment, int index) const {
    return custom::owner_of(*space_.problem, space_.domain, segment, name(index));
  }

  static bool is_shape(const Segment& segment) {
    return segment.layer != nullptr && segment.layer->key.starts_with("shapes.");
  }

  double distance(std::size_t wall, const Cell& cell) const {
    const Index place = cell[wall / 2];
    return real(
        lesser(wall % 2 == 0 ? place : space_.axes[wall / 2].grid.cells - 1 - place, wall_reach_));
  }

  // Beyond the grid coordinates go on, while materials wrap round a ring and are mirrored in a
  // wall.
  std::vector<double> sample(const GraphNode& node, const std::vector<Cell>& cells) const {
    const auto image = [&](const Cell& cell, std::size_t a) {
      const Axis& axis = space_.axes[a];
      const Index place = cell[a] + node.offset[a];
      return node.index < 0 ? place : custom::image_of(place, axis.grid.cells, axis.periodic);
    };
    std::vector<double> values(cells.size());
    // The cells of each material, by the shape that gives it, or -1 for their layer.
    std::map<int, std::pair<PointList, std::vector<std::size_t>>> groups;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Cell own{image(cells[i], 0), image(cells[i], 1), image(cells[i], 2)};
      const std::array<double, 3> point = space_.coordinates(own, 0);
      if (node.index < 0) {
        values[i] = point[ColumnGraph::axis_of(node.index)];
        continue;
      }
      int shape = space_.shape_in(own);
      if (shape >= 0 &&
          !space_.problem->shapes[to_size(shape)].layer.material->coefficients.contains(
              name(node.index)))
        shape = -1;
      auto& group = groups.try_emplace(shape, PointList(space_.dimensions), 0).first->second;
      group.first.add(point);
      group.second.push_back(i);
    }
    const Domain& domain = space_.domain;
    for (const auto& [shape, group] : groups) {
      const Material& material =
          owner(shape < 0 ? domain.segment_at(real(image(cells.front(), 0)) + 0.5)
                          : domain.shapes[to_size(shape)],
                node.index);
      const std::vector<double> own =
          group.first.sample(material.coefficients.at(name(node.index)));
      for (std::size_t k = 0; k < own.size(); ++k) {
        values[group.second[k]] = own[k];
        if (std::isfinite(own[k])) continue;
        throw space_.problem->error(
            material.key + "." + name(node.index),
            fmt::format("must be finite, but is {:g} at {}", own[k], describe(group.first, k)));
      }
    }
    return values;
  }

  Space space_;
  ColumnGraph graph_;
  std::vector<UpdateFormulas::Column> columns_;
  Index wall_reach_ = 0;
};

}  // namespace

Lowered lower_custom(const ProblemPtr& problem, const LowerOptions& options) {
  const Space space(problem);
  Lowered lowered;
  lowered.stability = custom::unknown_stability();
  lowered.clock = custom::choose_custom_clock(*problem, options);
  const custom::SplitFormulas split =
      custom::split_formulas(*problem, lay_out_axes(*problem, space.domain), lowered.clock.dt);
  lowered.signals = split.signals();

  const ColumnPlanes planes(space, split);
  std::vector<NodeStart> starts;
  for (const std::string& name : problem->custom.fields)
    starts.emplace_back(space, name, static_cast<int>(starts.size()), 0);
  const auto fill = [space, starts](const StateRows& state) {
    for (int f = 0; f < std::ssize(starts); ++f)
      starts[to_size(f)].fill(space, state.cells, state.field(f).data());
  };
  if (options.warned) {
    Discretisation line{bare_mesh(problem), lowered.stability, lowered.clock};
    custom::check_lost_input(split, line);
    custom::check_stability(line, std::bind_front(&ColumnPlanes::survey, &planes, starts),
                            options.summarised);
    lowered.stability = line.stability;
    lowered.warnings = line.warnings;
  }
  Index longest = 0;
  for (const Axis& axis : space.axes) longest = greater(longest, axis.grid.cells);
  custom::plan_stops(*problem, longest, lowered.clock.dt, lowered.recording.until,
                     lowered.cadences);
  assemble({std::make_shared<UserFields>(space, lowered.signals),
            std::make_shared<RowTable>(planes.cuts(), planes.width(), planes), split.update,
            [width = planes.width()](const double* row, double* c) { std::copy_n(row, width, c); },
            fill, planes.maps()},
           lowered);
  return lowered;
}

}  // namespace lockstep::multidim
