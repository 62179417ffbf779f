// The cells, walls, time step and start of Yee's scheme.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/dropped_properties.hpp"
#include "model/rounding.hpp"
#include "model/yee/opaque.hpp"
#include "model/yee/yee.hpp"

namespace lockstep::yee {
namespace {

Index layer_cells(const Problem& problem, Side side) {
  return absorber_cells(problem, side, problem.equation == Equation::maxwell ? 32 : 0);
}

// The highest frequency that the sources and the start excite. It decides the coefficients, so it
// must not depend on the length of the run, which a resumed run may change.
double excited_omega(const MaterialProfile& materials,
                     const std::array<const FieldStart*, 2>& starts) {
  const Grid& grid = materials.domain().grid;
  const std::vector<Excitation>& sources = materials.problem().sources;
  const double cell_time = grid.spacing / constants_of(materials.problem().units).c;
  double phase_step = 0;
  for (const FieldStart* start : starts) {
    if (!start->formula()) continue;
    const Survey survey =
        Survey::even(*start->formula(), grid.centre(0), grid.spacing, grid.cells - 1);
    phase_step = greater(phase_step, survey.phase_step());
  }
  for (std::size_t i = 0; i < sources.size(); i += 1 + sources.size() / 64) {
    const Survey survey = Survey::thinning(sources[i].value, 0, cell_time, Index{1} << 22);
    phase_step = greater(phase_step, survey.phase_step());
  }
  // Listed values and constant sources tell nothing, and count as waves of about 60 cells.
  return (phase_step > 0 ? phase_step : 0.1) / cell_time;
}

Mesh make_mesh(const std::shared_ptr<const MaterialProfile>& materials, int slots,
               const Mirrors& mirrors) {
  const Problem& problem = materials->problem();
  const Index cells = materials->domain().grid.cells;
  const double dx = materials->domain().grid.spacing;
  const bool maxwell = problem.equation == Equation::maxwell;
  const End left = end_at(problem, Side::left);
  const End right = end_at(problem, Side::right);
  const bool ghost = right != End::periodic && right != End::layer;  // it carries the last face
  const Range all{-layer_cells(problem, Side::left),
                  cells + (ghost ? 1 : layer_cells(problem, Side::right))};

  // A wall's face has only half a cell of material to move.
  const auto end_face = [=](End end, const double* half, double* row) {
    if (end == End::periodic || end == End::layer) return;
    row[permeability] = end == End::zero_h ? 0 : half[permeability] / 2;
    row[drag] = end == End::zero_h ? 0 : wall_drag(half, dx);
    if (end == End::impedance) row[drag] += Medium(half, slots).impedance() / dx;
  };
  const auto make_row = [=](Index cell, const HalfCells& halves, double* row) {
    if (ghost && cell >= cells) return end_face(right, halves.before, row);
    for (int q = 0; q < columns(slots); ++q) row[q] = halves.cell(q);
    row[permeability] = halves.left_face(permeability);
    row[drag] = halves.left_face(drag);
    if (maxwell) {
      mirrors.apply(cell, row);
    } else {
      match_damping(halves, dx, row);
    }
    if (cell == 0) end_face(left, halves.left, row);

    const bool in_left = left == End::layer && cell <= 0;
    if (!in_left && !(right == End::layer && cell >= cells)) return;
    const double thickness = real(in_left ? -all.begin : all.end - cells);
    const double depth = real(in_left ? -cell : cell - cells);
    const double rate = Medium(row, slots).speed() / dx;
    row[face_absorption] = rate * layer_rate(depth, thickness);
    row[cell_absorption] = rate * layer_rate(depth + (in_left ? -0.5 : 0.5), thickness);
    // Sound is damped alike in both fields, so there the two rates simply add.
    if (maxwell) return;
    row[drag] += row[permeability] * std::exchange(row[face_absorption], 0);
    row[conductivity] += row[permittivity] * std::exchange(row[cell_absorption], 0);
  };
  return {materials, all, columns(slots), make_row};
}

// Adds to the cause of the limit the pole that lowers it, if there is one.
void name_limiting_pole(const Mesh& mesh, int slots, Stability& stability) {
  const std::vector<double> row = mesh.table->row(stability.cell);
  const Medium medium(row.data(), slots);
  const std::string pole = medium.limiting_pole(stability.limit);
  if (pole.empty()) return;
  stability.cause += " and its " + pole;
  const double asked = mesh.problem().time.dt.value_or(0);
  if (const double speed = medium.fastest_speed(asked);
      asked > stability.limit && std::isfinite(speed)) {
    stability.cause += fmt::format(" (at the dt given, the Courant number may be at most {:.4f})",
                                   constants_of(mesh.problem().units).c / speed);
  }
}

// Sets the stability limit and the update, and returns the time that a wave takes to cross.
double survey_cells(int slots, Discretisation& parts) {
  const Mesh& mesh = parts.mesh;
  bool lossy = false;
  int poles = 0;
  double transit_time = 0;
  parts.stability = mesh.stability(mesh.cells, [&](Range run, const double* row, double least) {
    const Medium here(row, slots);
    lossy = lossy || here.is_lossy();
    if (here[permittivity] == 0) return infinity;
    poles = greater(poles, here.pole_count());
    transit_time += real(run.size()) * mesh.dx() / here.speed();
    return here.dt_limit(mesh.dx(), least);
  });
  if (poles > limits::poles_in_a_cell) throw too_many_poles(mesh.problem(), "material", poles);
  name_limiting_pole(mesh, slots, parts.stability);
  parts.update = choose_update(lossy, poles);
  return transit_time;
}

// H and the poles' currents go half a step back, such that their means over the first step are the
// values at t = 0. The poles start at rest and unpolarised.
void fill_start(const YeeScheme& scheme, const FieldStart& e_start, const FieldStart& h_start,
                const StateRows& state) {
  const Range cells = state.cells;
  const std::vector<double> e = e_start.values({cells.begin - 1, cells.end});
  std::copy(e.begin() + 1, e.end(), state.field(e_field).begin());
  const std::span<double> h = state.field(h_field);
  h_start.fill(cells, h);
  scheme.mesh.table->for_each(cells, [&](Range run, const double* row) {
    const Cell cell = scheme.cell_of(row);
    const std::size_t first = to_size(run.begin - cells.begin);
    const std::size_t end = first + to_size(run.size());
    for (std::size_t i = first; i < end; ++i) {
      h[i] =
          cell.h_gain == 0 ? 0 : (2 * h[i] + cell.h_gain * (e[i + 1] - e[i])) / (1 + cell.h_kept);
    }
    for (int k = 0; k < cell.pole_count; ++k) {
      const Cell::Pole& pole = cell.poles[to_size(k)];
      const std::span<double> values = state.field(2 * k + (pole.first_order ? 3 : 2));
      const double per_e = pole.start_per_e();
      for (std::size_t i = first; i < end; ++i) values[i] -= per_e * e[i + 1];
    }
  });
}

}  // namespace

std::vector<FieldInfo> fields_of(const Problem& problem) {
  if (problem.equation == Equation::maxwell)
    return {{"E", "V/m", "V"}, {"H", "A/m", "A", 1, true, -0.5}};
  return {{"p", "Pa", "Pa m"}, {"v", "m/s", "m2/s", 1, true, -0.5}};
}

End end_at(const Problem& problem, Side side) {
  if (problem.boundary && problem.boundary->periodic) return End::periodic;
  const Wall::Type type = wall_at(problem, side).type;
  if (type == Wall::Type::absorbing) {
    return layer_cells(problem, side) > 0 ? End::layer : End::impedance;
  }
  return type == Wall::Type::rigid || type == Wall::Type::pmc ? End::zero_h : End::zero_e;
}

bool absorbs(const Problem& problem, Side side) {
  const End end = end_at(problem, side);
  return end == End::impedance || end == End::layer;
}

YeeScheme scheme_of(const Discretisation& parts) {
  return {parts.mesh, slots_in(parts.mesh.materials->width()), coefficient_dt(parts)};
}

// The slope of E is proportional to the permeability.
LinearForm YeeScheme::centres_near(double position) const {
  const Index left = floor_index(position - 0.5);
  const bool at_left = left < 0;
  if (at_left || left == mesh.grid.cells - 1) {
    const End end = end_at(mesh.problem(), at_left ? Side::left : Side::right);
    const Index cell = at_left ? 0 : left;
    if (end == End::zero_h || end == End::impedance) return {{cell}};
    if (end == End::zero_e) {
      return {{cell, e_field, 2 * (at_left ? position : real(mesh.grid.cells) - position)}};
    }
  }
  const double share = mesh.materials->share(permeability, real(left) + 0.5, position);
  return {{left, e_field, 1 - share}, {left + 1, e_field, share}};
}

Discretisation discretise(const ProblemPtr& problem, const LowerOptions& options) {
  std::optional<SpectrumPlan> spectrum;
  if (problem->spectrum) spectrum.emplace(*problem);
  Domain domain = spectrum ? lay_out_spectrum(*problem, spectrum->substrate_depth(layer_absorption))
                           : lay_out(*problem);
  Media media = make_media(*problem, domain);
  const auto materials = std::make_shared<MaterialProfile>(
      problem, std::move(domain), std::move(media.laws), columns(media.slots));
  const std::vector<FieldInfo> fields = fields_of(*problem);
  const FieldStart e_start(materials, problem->initial, fields[e_field].name, false, permittivity);
  const FieldStart h_start(materials, problem->initial, fields[h_field].name, true, permeability);
  const std::array starts{&e_start, &h_start};

  Mirrors mirrors;
  if (problem->equation == Equation::maxwell && Mirrors::are_possible(*materials)) {
    mirrors = {*materials,
               spectrum ? spectrum->highest_omega() : excited_omega(*materials, starts)};
  }
  Discretisation parts{make_mesh(materials, media.slots, mirrors)};
  const double transit_time = survey_cells(media.slots, parts);
  // A spectrum stops on decay, so its length may be left out. It is then capped generously.
  constexpr double round_trips = 2000;
  std::optional<double> cap;
  if (spectrum) cap = spectrum->pulse().duration() * 20 + round_trips * 2 * transit_time;
  parts.clock = choose_clock(*problem, parts.stability, options.resumed, cap);

  const YeeScheme scheme = scheme_of(parts);
  parts.coefficients = [scheme, limit = parts.stability.limit,
                        width = to_size(shape_of(parts.update).coefficients)](const double* row,
                                                                              double* out) {
    write_coefficients(scheme, limit, row, {out, width});
  };
  parts.initial = [=](const StateRows& state) { fill_start(scheme, e_start, h_start, state); };
  parts.recording.until.slowest_time = 4 * transit_time;
  parts.cadences.check_every = check_interval(transit_time / scheme.dt / 4);
  parts.diagnostics = make_diagnostics(scheme, add_sources(scheme, parts));
  if (spectrum) add_spectrum(scheme, std::move(*spectrum), transit_time, parts);
  if (!problem->monitors.empty()) add_monitors(scheme, parts);

  if (!options.warned) return parts;
  check_dropped_properties(parts.mesh, parts.warnings);
  // The variants of a sweep are not summarised, and are too many for the slower checks.
  check_frequencies(scheme, starts, options.summarised, parts);
  check_small_rates(scheme, parts);
  check_marginal_growth(scheme, h_start, parts);
  return parts;
}

}  // namespace lockstep::yee
