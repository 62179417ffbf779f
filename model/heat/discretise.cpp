// Heat conduction by finite volumes in space and forward Euler in time.
#include <cmath>

#include "model/grid/start.hpp"
#include "model/heat/heat.hpp"

namespace lockstep::heat {
namespace {

// How a wall enters the chain of resistances.
struct End {
  Side side = Side::left;
  Index cell = 0;  // the one at the wall
  HeatNetwork::Outside outside{infinity, {}};
  bool padded = false;
  std::optional<double> ghost = {};
  std::optional<int> signal = {};
};

End make_end(const MaterialProfile& materials, Side side, Forcing& forcing) {
  const Wall& wall = wall_at(materials.problem(), side);
  const Grid& grid = materials.domain().grid;
  End end{side, side == Side::left ? 0 : grid.cells - 1};
  if (materials.domain().periodic || wall.type == Wall::Type::insulated) return end;
  if (wall.type == Wall::Type::padding) {
    const double from = side == Side::left ? -0.5 : real(grid.cells);
    end.outside.film =
        materials.integral(HeatNetwork::resistivity, from, from + 0.5) * grid.spacing;
    end.padded = true;
    return end;
  }
  const WallCondition condition = condition_of(materials.problem(), wall, forcing.signals);
  end.outside.film = condition.film;
  end.ghost = condition.ghost;
  if (end.ghost) end.outside.temperature = {{side == Side::left ? -1 : grid.cells}};
  if (condition.signal < 0) return end;
  end.signal = condition.signal;
  if (wall.type != Wall::Type::flux) end.outside.temperature = {{condition.signal, Term::signal}};
  return end;
}

Mesh make_mesh(const std::shared_ptr<const MaterialProfile>& materials, const End& left_end,
               const End& right_end) {
  const Domain& domain = materials->domain();
  const Index cells = domain.grid.cells;
  // Padding conducts like any other face, so that all rows of a uniform grid are equal.
  const auto wall_film = [&](const End& end) {
    return domain.periodic || end.padded ? std::nullopt
                                         : std::optional(end.outside.film / domain.grid.spacing);
  };
  const auto make_row = [cells, left = wall_film(left_end), right = wall_film(right_end)](
                            Index cell, const HalfCells& halves, double* row) {
    constexpr int r = HeatNetwork::resistivity;
    row[capacity] = halves.cell(HeatNetwork::capacity);
    if (cell < 0 || (cell >= cells && right)) return;
    row[heating] = halves.cell(HeatNetwork::heating);
    row[left_conductivity] =
        1 / (cell == 0 && left ? *left + halves.left[r] / 2 : halves.left_face(r));
    row[right_conductivity] =
        1 / (cell == cells - 1 && right ? *right + halves.right[r] / 2 : halves.right_face(r));
  };
  return {
      materials, {left_end.ghost ? -1 : 0, cells + (right_end.ghost ? 1 : 0)}, columns, make_row};
}

// What one pass over all cells finds.
struct Overview {
  Stability stability;
  double slowest_time = 0;
  Budget budget;
  bool heated = false;
};

// The stability limit follows from Gershgorin's circles.
Overview overview_of(const Mesh& mesh) {
  const Index cells = mesh.grid.cells;
  const double dx = mesh.dx();
  Overview found;
  Budget& budget = found.budget;
  double resistance = 0;
  found.stability = mesh.stability({0, cells}, [&](Range run, const double* row, double) {
    budget.capacity += real(run.size()) * row[capacity] * dx;
    budget.heating += real(run.size()) * row[heating] * dx;
    budget.gross_heating += real(run.size()) * std::abs(row[heating]) * dx;
    found.heated = found.heated || row[heating] != 0;
    const Index inner_faces = run.within({1, cells}).size();
    if (inner_faces > 0) resistance += real(inner_faces) * dx / row[left_conductivity];
    // A wall counts once and a neighbour twice, unless the run has cells away from the wall.
    const bool alone = !mesh.periodic() && run.size() == 1;
    const double sum = (alone && run.begin == 0 ? 1 : 2) * row[left_conductivity] +
                       (alone && run.end == cells ? 1 : 2) * row[right_conductivity];
    return 2 * row[capacity] * square(dx) / sum;
  });

  // No mode is slower than it would be with all of the capacity gathered at the worst place.
  const std::vector<double> first = mesh.table->row(0);
  const double left = dx / first[left_conductivity];
  const double right = dx / mesh.table->row(cells - 1)[right_conductivity];
  const double worst = lesser((left + resistance + right) / 4, resistance + lesser(left, right));
  if (!mesh.periodic()) budget.wall_conductance = 1 / left + 1 / right;
  found.slowest_time = budget.capacity * (std::isinf(worst) ? resistance / 4 : worst);
  if (std::isinf(found.stability.limit) && !mesh.problem().time.dt) {
    // A lone insulated cell is stable at any dt; its material still suggests one.
    found.stability.limit =
        first[capacity] * square(dx) * mesh.materials->integral(HeatNetwork::resistivity, 0, 1) / 2;
  }
  return found;
}

void add_point_source(Discretisation& parts, HeatNetwork& network, double position, int signal,
                      bool in_wall) {
  const Mesh& mesh = parts.mesh;
  for (const auto [near, share] : network.add_source(position, signal, in_wall)) {
    const Index cell = mesh.wrapped(near);
    if (cell < 0 || cell >= mesh.grid.cells) continue;
    parts.forcing.add_source(
        {cell, cell + 1}, 0, signal,
        share * parts.clock.dt / (mesh.table->row(cell)[capacity] * mesh.dx()));
  }
}

void add_wall_source(Discretisation& parts, HeatNetwork& network, const End& end,
                     const FieldStart& start, Budget& budget) {
  if (!end.signal) return;
  const bool left = end.side == Side::left;
  Signal& signal = parts.forcing.signals[to_size(*end.signal)];
  if (wall_at(parts.mesh.problem(), end.side).type == Wall::Type::flux) {
    signal.average_where_needed(parts.clock.dt, 0);
    budget.gross_power.push_back({*end.signal, Term::signal, 1});
    const double position = left ? 0 : real(parts.mesh.grid.cells);
    return add_point_source(parts, network, position, *end.signal, true);
  }
  signal.average_where_needed(parts.clock.dt, start.values({end.cell, end.cell + 1})[0]);
  signal.gain = 1;
  std::array<double, 3> c{};
  parts.coefficients(parts.mesh.table->row(end.cell).data(), c.data());
  parts.forcing.add_source({end.cell, end.cell + 1}, 0, *end.signal, c[left ? 1 : 0]);
}

// Returns the sources' power per area.
LinearForm add_heat_sources(Discretisation& parts, HeatNetwork& network, Budget& budget) {
  const Mesh& mesh = parts.mesh;
  LinearForm power;
  for (const Excitation& source : mesh.problem().sources) {
    if (source.direction) {
      throw mesh.problem().error(source.key + ".direction", "only a wave can be sent one way");
    }
    const auto stretch = locate(mesh.problem(), mesh.domain(), source.key, source.place);
    const int signal = parts.forcing.add_signal(signal_of(mesh.problem(), source));
    parts.forcing.signals.back().average_where_needed(parts.clock.dt, 0);
    Forcing::Coverage coverage{1, 1};
    if (source.place.x) {
      add_point_source(parts, network, stretch.first, signal, false);
    } else {
      coverage = parts.forcing.add_volume_source(
          mesh, source, stretch, signal,
          [&](const double* row) { return parts.clock.dt / row[capacity]; });
    }
    const double width = source.place.x ? 1 : mesh.dx();
    power.push_back({signal, Term::signal, coverage.net * width});
    budget.gross_power.push_back({signal, Term::signal, coverage.gross * width});
  }
  return power;
}

}  // namespace

WallCondition condition_of(const Problem& problem, const Wall& wall, std::vector<Signal>& signals) {
  WallCondition outside{wall.type};
  if (wall.type == Wall::Type::insulated || wall.type == Wall::Type::padding) return outside;
  const bool convective = wall.type == Wall::Type::convective;
  if (convective && wall.h(0) < 0) throw problem.error(wall.key + ".h", "is negative");
  if (wall.type != Wall::Type::flux) outside.film = convective ? 1 / wall.h(0) : 0;
  if (wall.value.constant() == 0) return outside;
  if (wall.value.constant() && wall.type != Wall::Type::flux) {
    outside.ghost = wall.value.constant();
  } else {
    outside.signal = static_cast<int>(signals.size());
    signals.push_back({wall.value, wall.key + (convective ? ".ambient" : ".value")});
  }
  return outside;
}

Discretisation discretise(const ProblemPtr& problem, const LowerOptions& options) {
  std::vector<std::string> warnings;
  Domain domain = lay_out(*problem);
  std::vector<MaterialLaw> laws = make_laws(*problem, domain, warnings);
  const auto materials = std::make_shared<const MaterialProfile>(
      problem, std::move(domain), std::move(laws), HeatNetwork::quantities);
  const FieldStart start(materials, problem->initial, "u", false, HeatNetwork::capacity);
  Forcing forcing;
  const End left = make_end(*materials, Side::left, forcing);
  const End right = make_end(*materials, Side::right, forcing);
  Discretisation parts{
      .mesh = make_mesh(materials, left, right), .forcing = forcing, .warnings = warnings};
  const Index cells = parts.mesh.grid.cells;

  const Overview overview = overview_of(parts.mesh);
  parts.stability = overview.stability;
  for (const End* end : {&left, &right}) {
    if (parts.stability.cell == end->cell && std::isfinite(end->outside.film)) {
      parts.stability.cause += " at " + wall_at(*problem, end->side).key;
    }
  }
  parts.clock = choose_clock(*problem, parts.stability, options.resumed);
  parts.update = overview.heated ? Update::heat_heated : Update::heat;
  parts.coefficients = [dt = parts.clock.dt, area = square(parts.mesh.dx()),
                        heated = overview.heated](const double* row, double* c) {
    c[0] = row[right_conductivity] * dt / (row[capacity] * area);
    c[1] = row[left_conductivity] * dt / (row[capacity] * area);
    if (heated) c[2] = row[heating] * dt / row[capacity];
  };
  parts.initial = [start, cells, left = left.ghost, right = right.ghost](const StateRows& state) {
    const std::span<double> u = state.field(0);
    start.fill(state.cells, u);
    if (left && state.cells.contains(-1)) u.front() = *left;
    if (right && state.cells.contains(cells)) u.back() = *right;
  };

  HeatNetwork network(materials, left.outside, right.outside);
  Budget budget = overview.budget;
  add_wall_source(parts, network, left, start, budget);
  add_wall_source(parts, network, right, start, budget);
  const LinearForm power = add_heat_sources(parts, network, budget);
  const auto flow = [&](double wall) {
    return Observable{parts.mesh.periodic() ? LinearForm() : network.flux(wall)};
  };
  Balance balance(parts, options, std::move(budget), overview.slowest_time,
                  {flow(0), flow(real(cells)), Observable{power}});
  parts.diagnostics = make_diagnostics(parts, std::move(network), std::move(balance));
  return parts;
}

}  // namespace lockstep::heat
