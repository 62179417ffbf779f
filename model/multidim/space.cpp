#include "model/multidim/space.hpp"

#include <fmt/format.h>

#include "model/limits.hpp"
#include "model/math.hpp"

namespace lockstep::multidim {

Space::Space(std::shared_ptr<const Problem> stated)
    : problem(std::move(stated)),
      domain(lay_out(*problem)),
      dimensions(1 + problem->across.size()) {
  const std::vector<Grid> grids = lay_out_axes(*problem, domain);
  for (std::size_t a = 0; a < dimensions; ++a) {
    const Boundary& boundary = a == 0 ? problem->boundary.value() : problem->across[a - 1].boundary;
    axes[a] = {grids[a], boundary.periodic, {}, grids[a].all()};
    if (!boundary.periodic) axes[a].walls = {&boundary.left, &boundary.right};
  }
  std::array<SceneAxis, 3> ends;
  for (std::size_t a = 0; a < dimensions; ++a) {
    ends[a] = {axes[a].grid, axes[a].periodic        ? Beyond::images
                             : problem->plane_wave() ? Beyond::medium
                                                     : Beyond::nothing};
  }
  scene = std::make_shared<Scene>(*problem, ends);
}

void Space::add_ghost_cells(std::size_t axis, int side, Index count) {
  Axis& own = axes[axis];
  side == 0 ? own.cells.begin -= count : own.cells.end += count;
  own.grid.offset = -own.cells.begin;
}

void Space::add_open_end(std::size_t axis, int side, Index margin, Index absorber) {
  add_ghost_cells(axis, side, margin + absorber);
  axes[axis].margins[to_size(side)] = margin;
  axes[axis].absorbers[to_size(side)] = absorber;
  axes[axis].grid.absorbers += margin + absorber;
}

Box Space::nodes(unsigned on_faces) const {
  Box box;
  for (std::size_t a = 0; a < 3; ++a) box[a] = axes[a].nodes(has_bit(on_faces, a));
  return box;
}

std::array<double, 3> Space::coordinates(const Cell& node, unsigned on_faces) const {
  std::array<double, 3> point{};
  for (std::size_t a = 0; a < 3; ++a) point[a] = axes[a].coordinate(node[a], has_bit(on_faces, a));
  return point;
}

Positions Space::locate(const std::string& key, const Place& place) const {
  return multidim::locate(*problem, axes, key, place);
}

Positions locate(const Problem& problem, const std::array<Axis, 3>& axes, const std::string& key,
                 const Place& place) {
  Positions positions{{{0, 1}, {0, 1}, {0, 1}}};
  for (std::size_t a = 0; a <= problem.across.size(); ++a) {
    const auto [from, to] = a > 0 ? place.across[a - 1]
                                  : Function::Interval(place.x.value_or(place.from.value_or(0)),
                                                       place.x.value_or(place.to.value_or(0)));
    if (to < from) {
      throw problem.error(key + ".to", fmt::format("{} = {:g} lies before `from`, {:g}; swap them",
                                                   axis_names[a], to, from));
    }
    const auto inside = [&](double coordinate, const char* name) {
      return position_on(problem, axes[a].grid,
                         fmt::format("{}.{}.{}", key, place.x ? "at" : name, a), coordinate);
    };
    positions[a] = {inside(from, "from"), inside(to, "to")};
  }
  return positions;
}

int Space::shape_in(const Cell& cell) const {
  const Point centre = position_of(cell, 0);
  return scene->shape_at(scene->near(region_around(centre, 0.5, 0.5, dimensions)), centre);
}

std::string Space::describe(const Cell& cell) const {
  const int shape = shape_in(cell);
  if (shape >= 0) return name_of(domain.shapes[to_size(shape)]);
  return domain.beyond.empty() || domain.grid.all().contains(cell[0])
             ? domain.describe(axes[0].nearest(cell[0]))
             : name_of(domain.segment_at(position_of(cell, 0)[0]));
}

// The strides are the inverse powers of the root of g^4 = g + 1, which no fractions come near.
std::vector<Cell> spread_over(const Box& box, Index most) {
  constexpr std::array strides{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
  std::vector<Cell> cells;
  if (size_of(box) <= most) {
    for_each_cell(box, [&](const Cell& cell) { cells.push_back(cell); });
    return cells;
  }
  for (Index i = 0; i < most; ++i) {
    Cell& cell = cells.emplace_back();
    for (std::size_t a = 0; a < 3; ++a) {
      const double turns = 0.5 + real(i) * strides[a];
      cell[a] = box[a].begin + floor_index((turns - std::floor(turns)) * real(box[a].size()));
    }
  }
  return cells;
}

std::vector<NodeWeight> weights_on(const Axis& axis, Function::Interval positions, bool on_faces,
                                   const std::array<double, 2>& parity) {
  std::vector<NodeWeight> weights;
  const Range nodes = axis.live_nodes(on_faces);
  const auto add = [&](Index node, double weight) {
    if (!axis.periodic && !nodes.contains(node)) weight *= parity[node < 0 ? 0 : 1];
    if (!nodes.contains(node)) node = axis.nearest(node);
    if (weight != 0) weights.push_back({{node, node + 1}, weight});
  };
  // From here on, node i stands for the stretch from i to i + 1.
  const double from = positions.first + (on_faces ? 0.5 : 0);
  const double to = positions.second + (on_faces ? 0.5 : 0);
  if (from == to) {
    const Index low = floor_index(from - 0.5);
    const double share = from - 0.5 - real(low);
    add(low, 1 - share);
    add(low + 1, share);
    return weights;
  }
  const Index first = floor_index(from);
  const Index last = ceil_index(to) - 1;
  const double spacing = axis.grid.spacing;
  add(first, (lesser(to, real(first + 1)) - from) * spacing);
  if (last > first + 1) weights.push_back({{first + 1, last}, spacing});
  if (last > first) add(last, (to - real(last)) * spacing);
  return weights;
}

}  // namespace lockstep::multidim
