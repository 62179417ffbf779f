// Heat conduction with properties that depend on the temperature, latent heat, radiation, or a
// curved grid. It is lowered to an update program, as a user's equation is.
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "model/enthalpy/enthalpy.hpp"
#include "model/enthalpy/stability.hpp"
#include "model/grid/property_names.hpp"
#include "model/grid/start.hpp"
#include "model/limits.hpp"

namespace lockstep::enthalpy {
namespace {

// Makes the curves. They go well beyond what is expected, since part of that is an estimate.
void tabulate(Setup& setup) {
  const auto& [low, high] = setup.reach.given;
  auto& [least, most] = setup.reach.expected;
  const double margin = (most - least) / 8;
  const Interval covered =
      setup.body.tabulate({low - 4 * (low - least) - margin, high + 4 * (most - high) + margin});
  for (const Run& run : setup.body.runs()) {
    const Interval own = setup.body.span(run.cell);
    const double rounding = 1e-6 * (high - low);
    if (own.first <= low + rounding && high - rounding <= own.second) continue;
    const int side = own.first > low + rounding ? 0 : 1;
    throw InputError(
        fmt::format("{}, near x = {:g}; the start and the walls range from {:g} to {:g}",
                    why_curves_end(setup.body, run.cell, side),
                    setup.body.mesh().grid.centre(run.cells.begin), low, high));
  }
  // Where a capacity falls to 0, so does the limit of dt. It is chosen for most of the way there.
  if (least < covered.first) least = low + 0.9 * (covered.first - low);
  if (most > covered.second) most = high + 0.9 * (covered.second - high);
}

// Sets the reach and the curves, and returns the stability limit.
Stability survey(Setup& setup, Interval start, double duration) {
  setup.reach = reach_of(setup.body, setup.inputs, start, duration);
  tabulate(setup);
  // A dt that the user gives is refused only if it is unstable where the run is sure to go.
  const bool is_given = setup.body.mesh().problem().time.dt.has_value();
  return Limits(setup.body, setup.inputs, setup.reach)
      .over(is_given ? setup.reach.given : setup.reach.expected);
}

void choose_step(Setup& setup, Interval start, const LowerOptions& options, Discretisation& parts) {
  const Problem& problem = parts.mesh.problem();
  double duration = greater(problem.time.end.value_or(0), 0.0);
  if (problem.time.steps) {
    // A longer reach can only shorten dt.
    const Clock first = choose_clock(problem, survey(setup, start, 0), options.resumed);
    duration = first.dt * real(first.steps);
  }
  parts.stability = survey(setup, start, duration);
  parts.clock = choose_clock(problem, parts.stability, options.resumed);
  setup.dt = parts.clock.dt;
}

void finish_signals(Setup& setup, const FieldStart& start) {
  std::vector<Signal>& signals = setup.inputs.signals;
  const auto average_where_needed = [&](Index number, double rest) {
    signals[to_size(number)].average_where_needed(setup.dt, rest);
  };
  for (const Term& term : setup.inputs.gross_power) average_where_needed(term.index, 0);
  for (std::size_t side = 0; side < setup.inputs.walls.size(); ++side) {
    WallLaw& wall = setup.inputs.walls[side];
    if (wall.type == WallLaw::Type::closed) continue;
    const Index cell = wall_cell(setup.body, side);
    average_where_needed(wall.temperature, start.values({cell, cell + 1})[0]);
    Function& transfer = signals[to_size(wall.transfer)].function;
    if (wall.type == WallLaw::Type::convective) {
      average_where_needed(wall.transfer, transfer(0));
      continue;
    }
    const Cell& own = setup.body.cell(cell);
    const Function value = signals[to_size(wall.temperature)].function;
    wall.has_potential = value.constant() && own.parts.size() == 1 && own.contact[side] == 0;
    const std::vector<TableRow> table = setup.body.conductivity_table(own);
    const Interval span = setup.body.span(own);
    transfer = Function([=, has_potential = wall.has_potential](std::span<const double> times,
                                                                std::span<double> values) {
      value.sample(times, values);
      for (double& u : values) {
        const auto c = [&](int k) { return table[to_size(k / 4)][to_size(k % 4)]; };
        const auto [potential, conductivity] = conduction_at(std::clamp(u, span.first, span.second),
                                                             c, 0, static_cast<int>(table.size()));
        u = has_potential ? potential : conductivity;
      }
    });
    if (value.constant() || std::isinf(span.first)) transfer = transfer(0);
  }
}

// Variants of a sweep share a kernel if their tables are as long, so the lengths are rounded up.
StepLaw law_of(const Setup& setup) {
  const Body& body = setup.body;
  StepLaw law{0, 0, setup.inputs.walls, body.mesh().problem().absolute_zero.value_or(0)};
  const auto take = [](int& pieces, const std::vector<TableRow>& table) {
    pieces = greater(pieces, 4 * static_cast<int>(ceil_div(std::ssize(table), 4)));
  };
  for (const Run& run : body.runs()) {
    for (const Cell::Part& part : run.cell.parts) {
      const Substance& own = body.substances()[part.substance];
      if (own.latent_heat > 0 || !own.capacity.curve.is_constant())
        take(law.enthalpy_pieces, body.enthalpy_table(run.cell));
      if (!own.conductivity.curve.is_constant())
        take(law.conductivity_pieces, body.conductivity_table(run.cell));
    }
  }
  if (const Index most = limits::enthalpy_values / law.coefficients();
      std::ssize(body.runs()) > most) {
    throw body.mesh().problem().error(
        "grid", fmt::format("with these materials, at most {} cells may differ from their "
                            "neighbours; use a coarser grid",
                            most));
  }
  return law;
}

std::vector<double> coefficients_of(const Setup& setup, std::size_t run) {
  const Body& body = setup.body;
  const auto& [cells, cell] = body.runs()[run];
  const Problem& problem = body.mesh().problem();
  std::vector<double> c(tables);
  c[gain] = setup.dt / cell.capacity;
  c[heating] = cell.heating;
  if (body.mesh().periodic() || cells.begin + 1 < body.mesh().grid.cells) {
    const Cell& next = body.cell(cells.begin + 1);
    const bool is_one_curve = cell.parts.size() == 1 && next.parts.size() == 1 &&
                              cell.parts[0].substance == next.parts[0].substance;
    if (is_one_curve && cell.contact[1] + next.contact[0] == 0)
      c[kirchhoff] = 1 / (cell.resistance[1] + next.resistance[0]);
  }
  const auto [low, high] = setup.allowed[run];
  const auto [least, most] = setup.reach.expected;
  const double rounding =
      (problem.precision == Precision::f32 ? 1e-5 : 1e-9) * (std::abs(least) + std::abs(most));
  for (const std::size_t side : {0U, 1U}) {
    const double sign = side == 0 ? -1 : 1, u = side == 0 ? low : high;
    c[bounds + side] = std::isinf(u) ? sign * largest_finite(problem.precision)
                                     : body.state(cell, u, side == 1) + sign * rounding;
    c[resistance + side] = cell.resistance[side];
    c[contact + side] = cell.contact[side];
    c[wall_area + side] = body.areas().at(wall_position(body, side));
    c[radiance + side] = setup.inputs.radiance[side];
  }
  const auto append = [&](const std::vector<TableRow>& table, int pieces) {
    for (std::size_t k = 0; k < to_size(pieces); ++k) {
      const TableRow& row = table[lesser(k, table.size() - 1)];
      c.insert(c.end(), row.begin(), row.end());
    }
  };
  append(body.enthalpy_table(cell), setup.law.enthalpy_pieces);
  append(body.conductivity_table(cell), setup.law.conductivity_pieces);
  return c;
}

// A start at the melting point is in the phase that the heat will change: liquid if all that acts
// at t = 0 cools it, and otherwise solid.
bool starts_liquid(const Setup& setup, Interval start, double melting_point) {
  bool cools = start.first < melting_point;
  bool warms = start.second > melting_point;
  const auto note = [&](double excess) {
    cools |= excess < 0;
    warms |= excess > 0;
  };
  const auto first_value = [&](Index number) {
    const Signal& signal = setup.inputs.signals[to_size(number)];
    return signal.scale * signal.function(setup.dt / 2);
  };
  for (const WallLaw& wall : setup.inputs.walls) {
    if (wall.type != WallLaw::Type::closed) note(first_value(wall.temperature) - melting_point);
    for (const Term& term : wall.absorbed) note(first_value(term.index));
  }
  for (const Source& deposit : setup.inputs.deposits)
    note(deposit.weight * first_value(deposit.signal));
  for (const Run& run : setup.body.runs()) note(run.cell.heating);
  return cools && !warms;
}

std::function<void(const StateRows&)> start_of(const std::shared_ptr<const Setup>& setup,
                                               const FieldStart& start, Interval range) {
  std::set<double> liquid;
  for (const Substance& own : setup->body.substances()) {
    if (own.melting_point && starts_liquid(*setup, range, *own.melting_point))
      liquid.insert(*own.melting_point);
  }
  const std::function<bool(double)> is_liquid = [liquid](double u) { return liquid.contains(u); };
  return [setup, start, is_liquid](const StateRows& state) {
    const Body& body = setup->body;
    const std::span<double> values = state.field(0);
    start.fill(state.cells, values);
    for (Index cell = state.cells.begin; cell < state.cells.end; ++cell) {
      double& u = values[to_size(cell - state.cells.begin)];
      u = body.blended_start(start, cell, is_liquid)
              .value_or(body.state(body.cell(cell), u, is_liquid(u)));
    }
  };
}

heat::Budget budget_of(const Setup& setup) {
  heat::Budget budget;
  budget.gross_power = setup.inputs.gross_power;
  if (const auto [least, most] = setup.reach.expected;
      setup.law.enthalpy_pieces > 0 && least < most)
    budget.widest_range = most - least;
  for (const auto& [cells, cell] : setup.body.runs()) {
    budget.capacity += real(cells.size()) * cell.capacity;
    budget.heating += real(cells.size()) * cell.heating;
    budget.gross_heating += real(cells.size()) * std::abs(cell.heating);
  }
  for (std::size_t side = 0; side < setup.inputs.walls.size(); ++side) {
    budget.wall_conductance += 1 / (setup.body.cell(wall_cell(setup.body, side)).half(side) +
                                    least_film(setup.body, setup.inputs, setup.reach, side));
  }
  return budget;
}

}  // namespace

std::string why_curves_end(const Body& body, const Cell& cell, int side) {
  const double edge = side == 0 ? body.span(cell).first : body.span(cell).second;
  for (const Cell::Part& part : cell.parts) {
    const Substance& own = body.substances()[part.substance];
    for (const Substance::Law* law : {&own.conductivity, &own.capacity}) {
      const auto [low, high] = law->curve.span();
      if ((side == 0 ? low : high) != edge || law->curve.end(side) == Curve::End::wide_enough)
        continue;
      const std::string where = fmt::format("{} u = {:.6g}", side == 0 ? "below" : "above",
                                            std::abs(edge) < 1e-9 ? 0 : edge);
      return body.mesh().problem().about(
          law->key,
          law->curve.end(side) == Curve::End::not_positive
              ? fmt::format("is not positive {}, so keep it positive with max() or a table", where)
              : fmt::format("needs more than {} straight pieces to go {}, so give a smoother "
                            "formula or table",
                            limits::curve_pieces, where));
    }
  }
  return "";
}

std::optional<std::string> key_that_needs_it(const Problem& problem) {
  if (problem.geometry != Geometry::plane) return "grid.geometry";
  std::vector<const Material*> materials{problem.material ? &*problem.material : nullptr};
  for (const Layer* layer : problem.all_layers()) materials.push_back(layer->material.get());
  for (const Material* material : materials) {
    if (material && material->latent_heat) return material->key + ".latent_heat";
    if (material && !material->of_temperature.empty())
      return material->key + "." + name_of(material->of_temperature.begin()->first);
  }
  std::vector<Boundary> boundaries{problem.boundary.value_or(Boundary{})};
  for (const AxisRequest& axis : problem.across) boundaries.push_back(axis.boundary);
  for (const Boundary& boundary : boundaries) {
    for (const Wall* wall : {&boundary.left, &boundary.right}) {
      if (wall->emissivity != 0) return wall->key + ".emissivity";
      if (!wall->h.constant()) return wall->key + ".h";
    }
  }
  return std::nullopt;
}

Discretisation discretise(const ProblemPtr& problem, const LowerOptions& options) {
  std::vector<std::string> warnings;
  const auto setup = std::make_shared<Setup>(Setup{Body(problem, warnings)});
  const Body& body = setup->body;
  Discretisation parts{.mesh = body.mesh(), .warnings = warnings};
  const FieldStart start(parts.mesh.materials, problem->initial, "u", false, whole_capacity);
  const Interval range = range_of_start(parts.mesh, whole_capacity);
  choose_step(*setup, range, options, parts);
  finish_signals(*setup, start);

  setup->law = law_of(*setup);
  setup->rows = RunLengthRows(setup->law.coefficients(), 0);
  const Limits limits(body, setup->inputs, setup->reach);
  for (std::size_t run = 0; run < body.runs().size(); ++run) {
    Interval& allowed = setup->allowed.emplace_back(limits.allowed(run, setup->dt));
    if (setup->law.radiates()) allowed.first = greater(allowed.first, setup->law.absolute_zero);
    setup->rows.append(body.runs()[run].cells.size(), coefficients_of(*setup, run));
  }
  parts.update = make_update(setup->law, problem->precision);
  parts.rows = {[setup](Range cells) { return setup->rows.slice(cells); }, setup->rows.size()};
  parts.initial = start_of(setup, start, range);
  parts.forcing.signals = setup->inputs.signals;
  for (const Source& deposit : setup->inputs.deposits)
    parts.forcing.add_source(deposit.cells, 0, deposit.signal,
                             deposit.weight * setup->dt / body.cell(deposit.cells.begin).capacity);

  const heat::Balance balance(
      parts, options, budget_of(*setup), setup->reach.slowest_time,
      {flow_through_wall(setup, 0), flow_through_wall(setup, 1), Observable{setup->inputs.power}});
  parts.diagnostics = make_diagnostics(setup, balance);
  return parts;
}

}  // namespace lockstep::enthalpy
