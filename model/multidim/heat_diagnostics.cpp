// Temperatures, fluxes and the total heat in two and three dimensions.
#include <algorithm>
#include <cmath>

#include "model/multidim/heat.hpp"

namespace lockstep::multidim {
namespace {

// The field u, and then the flux along each axis.
class HeatFields final : public NodeDiagnostics {
 public:
  HeatFields(const Space& own_space, std::shared_ptr<const RowTable> table, const HeatWalls& walls,
             std::optional<RoundedStep> rounded_step)
      : NodeDiagnostics(own_space),
        table_(std::move(table)),
        walls_(walls),
        rounded_step_(std::move(rounded_step)) {
    fields = {{"u", heat::temperature_unit(*space.problem), ""}};
    for (std::size_t a = 0; a < space.dimensions; ++a)
      fields.push_back({std::string("flux_") + axis_names[a], "W/m2", "", 1U << a, false});
    totals = {{"heat", space.dimensions == 2 ? "J/m" : "J",
               [](const Totals& sums) { return sums.heat; }}};
  }

  void add_totals(const StateView& view, Range planes, Totals& sums) const override {
    const Box cells = space.cells(planes);
    const double volume =
        space.axes[0].grid.spacing * space.axes[1].grid.spacing * space.axes[2].grid.spacing;
    std::vector<double> u;
    table_->for_each(cells, [&](const Box& equal, const double* row) {
      u.resize(to_size(size_of(equal)));
      read_nodes(0, view, equal, u.data());
      const double weight = row[heat_capacity] * volume;
      sums.heat += weight * sum_terms(size_of(equal), [&](Index i) { return u[to_size(i)]; });
      if (space.problem->time.decayed) sums.energy += weight * sum_of_squares(0, view, equal);
    });
  }

  // What the next step would add to each cell, were it not rounded.
  void add_extremes(const StateView& view, Range planes, Totals& sums) const override {
    if (!rounded_step_) return;
    const Box cells = space.cells(planes);
    std::vector<double> added(to_size(size_of(cells)));
    read_nodes(0, view, cells, added.data());
    const auto [lowest, highest] = std::ranges::minmax(added);
    sums.lowest = lesser(sums.lowest, lowest);
    sums.highest = greater(sums.highest, highest);
    // Once some cell is known to change by many units in the last place, the rest do not matter.
    if (sums.largest_rise > 0x1p-18 * greater(-sums.lowest, sums.highest)) return;
    std::ranges::fill(added, 0.0);
    for (const BoxSource& source : rounded_step_->sources) {
      const double value = view.value_of({{source.signal, Term::signal}});
      for_each_driven(space, source, cells, [&](const Cell& cell, double weight) {
        added[to_size(place_in(cells, cell))] += weight * value;
      });
    }
    // The cells of a line along the last axis find their neighbours alike, but for its two ends.
    const std::size_t last = space.dimensions - 1;
    const Range all = space.axes[last].cells, inner = all.widened(-1);
    table_->for_each(cells, [&](const Box& equal, const double* row) {
      for (const Range part : {Range{all.begin, all.begin + 1}, inner, Range{inner.end, all.end}}) {
        const Range line = equal[last].within(part);
        if (line.empty()) continue;
        Box starts = equal;
        starts[last] = {line.begin, line.begin + 1};
        for_each_cell(starts, [&](const Cell& first) {
          const std::span<const double> driven(&added[to_size(place_in(cells, first))],
                                               to_size(line.size()));
          sums.largest_rise = greater(sums.largest_rise, largest_change(view, row, first, driven));
        });
      }
    });
  }

  std::vector<std::string> warnings(const RunSummary& run) const override {
    if (!rounded_step_) return {};
    return heat::check_stalling(*space.problem, run,
                                rounded_step_->slowest_time / rounded_step_->dt);
  }

 private:
  // Of a line of cells with one row of coefficients. `driven` is what the sources add to each.
  double largest_change(const StateView& view, const double* row, const Cell& first,
                        std::span<const double> driven) const {
    const double response = rounded_step_->dt / row[heat_capacity];
    const double* u = &view.at(0, space.number(first));
    std::array<const double*, 6> near{};
    std::array<double, 6> gains{};
    for (std::size_t n = 0; n < 2 * space.dimensions; ++n) {
      const std::size_t a = n / 2;
      const int side = static_cast<int>(n % 2);
      gains[n] = response * conductance(row, a, side) / space.axes[a].grid.spacing;
      if (const std::optional<Index> number = space.find(moved(first, a, 2 * side - 1)))
        near[n] = &view.at(0, *number);
    }
    double largest = 0;
    for (std::size_t k = 0; k < driven.size(); ++k) {
      double change = driven[k] + response * row[heat_gain];
      for (std::size_t n = 0; n < near.size(); ++n)
        change += gains[n] * ((near[n] ? near[n][k] : 0) - u[k]);
      largest = greater(largest, std::abs(change));
    }
    return largest;
  }

  std::vector<double> row_near(Cell cell) const {
    for (std::size_t a = 0; a < 3; ++a) cell[a] = space.axes[a].nearest(cell[a]);
    return table_->row(cell);
  }

  // The heat that enters through a wall, where `inside` is the temperature at the nearest centre.
  LinearForm inflow(std::size_t axis, int side, Cell cell, const LinearForm& inside) const {
    const heat::WallCondition& outside = walls_[axis][to_size(side)];
    LinearForm beyond;
    if (outside.signal >= 0) beyond = {{outside.signal, Term::signal}};
    if (outside.type == Wall::Type::flux) return beyond;
    cell[axis] = side == 0 ? -1 : space.axes[axis].grid.cells;
    if (outside.ghost) beyond = state_at(0, cell);
    const double through = conductance(row_near(cell).data(), axis, side);
    LinearForm form;
    add_to(form, beyond, through);
    add_to(form, inside, -through);
    return form;
  }

  LinearForm node(int field, const Cell& cell) const override {
    if (field == 0) return state_at(0, cell);
    const auto axis = to_size(field - 1);
    const Cell before = moved(cell, axis, -1);
    LinearForm form;
    if (const int side = space.axes[axis].wall_on(cell[axis]); side >= 0) {
      add_to(form, inflow(axis, side, cell, state_at(0, side == 0 ? cell : before)), 1 - 2 * side);
      return form;
    }
    const double through = conductance(row_near(cell).data(), axis, 0);
    add_to(form, state_at(0, before), through);
    add_to(form, state_at(0, cell), -through);
    return form;
  }

  void read_nodes(int field, const StateView& view, const Box& nodes,
                  double* values) const override {
    if (field == 0) return NodeDiagnostics::read_nodes(0, view, nodes, values);
    for_each_cell(nodes, [&](const Cell& cell) { *values++ = view.value_of(node(field, cell)); });
  }

  double parity(int /*field*/, std::size_t /*axis*/, int /*side*/) const override { return 1; }

  bool is_linear(int field) const override { return field != 0; }

  // The temperature falls in proportion to the resistance, so it is exact in a steady state.
  LinearForm between(int field, std::size_t axis, const Cell& low, double share,
                     const std::array<LinearForm, 2>& values) const override {
    if (field != 0) return NodeDiagnostics::between(field, axis, low, share, values);
    const double first = resistance(row_near(low).data(), axis, 1);
    const double second = resistance(row_near(moved(low, axis, 1)).data(), axis, 0);
    const int side = wall_after(field, axis, low);
    if (side < 0) {
      const double passed = 2 * (lesser(share, 0.5) * first + greater(share - 0.5, 0.0) * second);
      return NodeDiagnostics::between(field, axis, low, passed / (first + second), values);
    }
    LinearForm form = values[to_size(1 - side)];
    add_to(form, inflow(axis, side, low, form),
           2 * (side == 0 ? (1 - share) * second : share * first));
    return form;
  }

  std::shared_ptr<const RowTable> table_;
  HeatWalls walls_;
  std::optional<RoundedStep> rounded_step_;
};

}  // namespace

std::shared_ptr<const NodeDiagnostics> make_heat_diagnostics(
    const Space& space, std::shared_ptr<const RowTable> table, const HeatWalls& walls,
    std::optional<RoundedStep> rounded_step) {
  return std::make_shared<HeatFields>(space, std::move(table), walls, std::move(rounded_step));
}

}  // namespace lockstep::multidim
