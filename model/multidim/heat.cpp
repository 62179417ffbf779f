// Heat conduction in two and three dimensions, by finite volumes and forward Euler.
#include "model/multidim/heat.hpp"

#include <algorithm>
#include <cmath>

#include "equations/physics.hpp"
#include "model/multidim/materials.hpp"
#include "model/multidim/start.hpp"

namespace lockstep::multidim {
namespace {

constexpr int conductivity_quantity = HeatNetwork::quantities;
constexpr Admittance conduction{conductivity_quantity, HeatNetwork::resistivity};

// A link runs from a cell's centre to its neighbour's, and `is_whole` unless a wall ends it half
// way. If shapes lie on it, this replaces its resistance within the cell, `own`, and that of the
// rest, `beyond`. A shape bridges the layers' contacts where it lies.
void cut_link(const Space& space, const Surroundings& near, std::size_t axis, int side,
              bool is_whole, double& own, double& beyond) {
  Mixture& mixture = near.mixture;
  const Region link = near.around(1U << axis, moved({}, axis, side));
  if (!mixture.has_shapes(link)) return;
  const double spacing = space.axes[axis].grid.spacing;
  const double uncovered = axis == 0 ? 1 - mixture.filled_share(link) : 0;
  const Region half = side == 0 ? link.with(axis, link.middle(axis), link.high[axis])
                                : link.with(axis, link.low[axis], link.middle(axis));
  own =
      spacing / 2 * (mixture.link_inverse(half, axis, conduction) + uncovered * near.contact(side));
  const double contacts = (near.contact(side) + near.contact(3 * side - 1)) / 2;
  if (is_whole)
    beyond = spacing * (mixture.link_inverse(link, axis, conduction) + uncovered * contacts) - own;
}

// Layers lie in series along x, and side by side along the other axes.
void make_heat_row(const Space& space, const HeatWalls& walls, const Surroundings& near,
                   double* row) {
  for (std::size_t a = 0; a < 3; ++a) {
    if (!space.axes[a].grid.all().contains(near.cell[a])) return;
  }
  row[heat_capacity] = near.along_x(HeatNetwork::capacity, false);
  row[heat_gain] = near.along_x(HeatNetwork::heating, false);
  if (near.mixture.has_shapes(near.around(0))) {
    const std::vector<double> means = near.mixture.means(near.around(0));
    row[heat_capacity] = means[HeatNetwork::capacity];
    row[heat_gain] = means[HeatNetwork::heating];
  }
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    const double half_cell = space.axes[a].grid.spacing / 2;
    const auto half_resistance = [&](int side, Index by) {
      if (a == 0)
        return half_cell * near.half(HeatNetwork::resistivity, side + static_cast<int>(by));
      return half_cell /
             near.along_x(conductivity_quantity, false, a == 1 ? by : 0, a == 2 ? by : 0);
    };
    for (const int side : {0, 1}) {
      const heat::WallCondition& outside = walls[a][to_size(side)];
      const bool inner = space.axes[a].wall_on(near.cell[a] + side) != side;
      const bool is_whole = inner || outside.type == Wall::Type::padding;
      double own = half_resistance(side, 0);
      double beyond = is_whole ? half_resistance(side, 2 * side - 1) : outside.film;
      cut_link(space, near, a, side, is_whole, own, beyond);
      row[first_resistance + 2 * a + to_size(side)] = own;
      row[first_conductance + 2 * a + to_size(side)] = 1 / (own + beyond);
    }
  }
}

// The limit follows from Gershgorin's circles, in which a wall counts once and a neighbour twice.
double heat_limit(const Space& space, const Box& cells, const double* row) {
  double sum = 0;
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    const Axis& axis = space.axes[a];
    for (const int side : {0, 1}) {
      const double count = axis.wall_on(cells[a].begin + side) == side ? 1
                           : axis.grid.cells > 1                       ? 2
                                                                       : 0;
      sum += count * conductance(row, a, side) / axis.grid.spacing;
    }
  }
  return 2 * row[heat_capacity] / sum;
}

// A rough bound on the time in which the slowest mode decays: that of moving all of the capacity
// through the grid's mean resistance, and that of draining it through the walls.
double slowest_decay(const Space& space, const RowTable& table) {
  double capacity = 0;
  double drain = 0;
  std::array<double, 3> resistances{};
  table.for_each(space.cells(), [&](const Box& cells, const double* row) {
    const double count = real(size_of(cells));
    capacity += count * row[heat_capacity];
    for (std::size_t a = 0; a < space.dimensions; ++a) {
      const Axis& axis = space.axes[a];
      resistances[a] += count * (resistance(row, a, 0) + resistance(row, a, 1)) *
                        square(real(axis.grid.cells)) * axis.grid.spacing;
      for (const int side : {0, 1}) {
        if (axis.wall_on(cells[a].begin + side) == side)
          drain += count * conductance(row, a, side) / axis.grid.spacing;
      }
    }
  });
  const double crossing = std::ranges::max(resistances) / square(real(size_of(space.cells()))) / 2;
  return capacity * (crossing + (drain > 0 ? 1 / drain : 0));
}

void add_heat_sources(const HeatWalls& walls, const NodeStart& start, Parts& parts,
                      Lowered& lowered) {
  const Space& space = parts.diagnostics->space;
  const double dt = lowered.clock.dt;
  const auto heating = [dt](const double* row) { return dt / row[heat_capacity]; };
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    for (const int side : {0, 1}) {
      const heat::WallCondition& outside = walls[a][to_size(side)];
      if (outside.signal < 0) continue;
      Signal& signal = lowered.signals[to_size(outside.signal)];
      const bool is_flux = outside.type == Wall::Type::flux;
      const Index cell =
          place_in(space.cells(), moved({}, a, side * (space.axes[a].grid.cells - 1)));
      signal.average_where_needed(dt, is_flux ? 0 : start.values(space, {cell, cell + 1})[0]);
      if (!is_flux) signal.gain = 1;
      NodeWeights weights;
      for (std::size_t b = 0; b < 3; ++b)
        weights[b] = {{space.cells()[b], space.axes[b].grid.spacing}};
      weights[a] = {{Range{0, 1}.shifted(side * (space.axes[a].grid.cells - 1)), 1}};
      const auto response = [&](const double* row) {
        return heating(row) * (is_flux ? 1 : conductance(row, a, side));
      };
      add_source(space, *parts.table, weights, {0, outside.signal, 0, response}, nullptr,
                 parts.sources);
    }
  }
  for (const Excitation& source : space.problem->sources) {
    const NodeWeights weights =
        parts.diagnostics->weights(0, space.locate(source.key, source.place));
    add_source(space, *parts.table, weights,
               {0, static_cast<int>(lowered.signals.size()), 0, heating}, &source, parts.sources);
    lowered.signals.push_back({source.value, source.key + ".value"});
    lowered.signals.back().average_where_needed(dt, 0);
  }
}

// A cut cell starts with the heat that its parts have.
NodeStart::Weights capacity_weights(const std::shared_ptr<const Laws>& laws, const Cell& cell) {
  Mixture mixture(*laws);
  mixture.move_to(cell);
  NodeStart::Weights weights;
  double total = 0;
  mixture.for_each_part(region_around(position_of(cell, 0), 0.5, 0.5, laws->space.dimensions),
                        [&](int shape, const double* quantities, double share) {
                          weights.emplace_back(shape, share * quantities[HeatNetwork::capacity]);
                          total += weights.back().second;
                        });
  for (auto& weight : weights) weight.second /= total;
  return weights;
}

MaterialMaps heat_maps(const Materials& materials, bool heated) {
  std::vector<Materials::Property> properties{
      {{"conductivity", "W/(m K)"},
       [](const double* means) { return means[conductivity_quantity]; }},
      {{"volumetric_heat_capacity", "J/(m3 K)"},
       [](const double* means) { return means[HeatNetwork::capacity]; }}};
  if (heated)
    properties.push_back(
        {{"heating", "W/m3"}, [](const double* means) { return means[HeatNetwork::heating]; }});
  return materials.maps(properties);
}

void fill_heat_start(const Space& space, const NodeStart& start, const HeatWalls& walls,
                     const StateRows& state) {
  double* u = state.field(0).data();
  start.fill(space, state.cells, u);
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    for (const int side : {0, 1}) {
      const std::optional<double> ghost = walls[a][to_size(side)].ghost;
      if (!ghost) continue;
      Box cells = space.scheme_cells();
      cells[a] = Range{0, 1}.shifted(side == 0 ? -1 : space.axes[a].grid.cells);
      cells[0] = cells[0].within(state.cells);
      for_each_cell(cells, [&](const Cell& cell) {
        u[space.number(moved(cell, 0, -state.cells.begin))] = *ghost;
      });
    }
  }
}

}  // namespace

Lowered lower_heat(const ProblemPtr& problem, const LowerOptions& options) {
  Lowered lowered;
  Space space(problem);
  HeatWalls walls;
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    for (int side = 0; side < 2 && !space.axes[a].periodic; ++side) {
      heat::WallCondition& outside = walls[a][to_size(side)];
      outside = heat::condition_of(*problem, *space.axes[a].walls[to_size(side)], lowered.signals);
      if (outside.ghost) space.add_ghost_cells(a, side);
    }
  }
  std::vector<MaterialLaw> laws = heat::make_laws(*problem, space.domain, lowered.warnings);
  add_inverse(laws, HeatNetwork::resistivity, conductivity_quantity);
  const Materials materials(space, std::move(laws), conductivity_quantity + 1);
  const auto table = materials.tabulate(heat_columns, std::bind_front(make_heat_row, space, walls));

  bool heated = false;
  lowered.stability =
      least_limit(space, *table, space.cells(), [&](const Box& cells, const double* row) {
        heated = heated || row[heat_gain] != 0;
        return heat_limit(space, cells, row);
      });
  lowered.clock = choose_clock(*problem, lowered.stability, options.resumed);
  const auto coefficients = [space, heated, dt = lowered.clock.dt](const double* row, double* c) {
    if (row[heat_capacity] == 0) return;
    for (std::size_t a = 0; a < space.dimensions; ++a) {
      for (const int side : {1, 0})
        *c++ = conductance(row, a, side) * dt / (row[heat_capacity] * space.axes[a].grid.spacing);
    }
    if (heated) *c = row[heat_gain] * dt / row[heat_capacity];
  };
  const NodeStart start(space, "u", 0, 0, std::bind_front(capacity_weights, materials.laws()));
  Parts parts{make_heat_diagnostics(space, table, walls),
              table,
              make_update({Physics::Kind::heat, static_cast<int>(space.dimensions), heated}),
              coefficients,
              std::bind_front(fill_heat_start, space, start, walls),
              heat_maps(materials, heated)};
  add_heat_sources(walls, start, parts, lowered);
  const double slowest = slowest_decay(space, *table);
  // Placing the sources took diagnostics, and those of f32 need the sources in turn.
  if (problem->precision == Precision::f32) {
    parts.diagnostics = make_heat_diagnostics(
        space, table, walls, RoundedStep{lowered.clock.dt, slowest, parts.sources});
  }
  lowered.recording.until.slowest_time = slowest;
  lowered.cadences.check_every = check_interval(slowest / lowered.clock.dt / 64);
  assemble(std::move(parts), lowered);
  return lowered;
}

}  // namespace lockstep::multidim
