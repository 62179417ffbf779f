// The time step, the start and the sources of sound and light in two and three dimensions.
#include <fmt/format.h>

#include <algorithm>

#include "model/dropped_properties.hpp"
#include "model/monitors/monitors.hpp"
#include "model/multidim/absorbers.hpp"
#include "model/multidim/plane_wave.hpp"
#include "model/multidim/start.hpp"

namespace lockstep::multidim {
namespace {

bool is_coupled(const StaggeredGrid& grid, const double* row) {
  return std::ranges::any_of(grid.off_diagonal(row), [](double weight) { return weight != 0; });
}

void write_wave_coefficients(const StaggeredGrid& grid, const YeeLayout& layout, const double* row,
                             double* c) {
  double* gains = c;
  for (int f = 0; f < std::ssize(grid.components); ++f) {
    const NodeStep step = grid.step(row, to_size(f));
    gains = std::copy_n(step.gains.begin(), grid.components[to_size(f)].couplings.size(), gains);
    if (grid.physics.lossy) c[layout.kept + f] = step.kept;
    for (int k = 0; k < step.cell.pole_count; ++k) {
      const yee::Cell::Pole& pole = step.cell.poles[to_size(k)];
      std::ranges::copy(std::array{pole.kept, pole.drive, pole.restoring},
                        c + layout.pole_coefficients + 3 * (f * layout.poles + k));
    }
  }
  if (!grid.physics.tensor) return;
  c += layout.cut;
  *c++ = real(!is_coupled(grid, row));
  if (!is_coupled(grid, row)) return;
  const double dx = grid.space.axes[0].grid.spacing;
  for (std::size_t a = 0; a < grid.space.dimensions; ++a)
    *c++ = dx / grid.space.axes[a].grid.spacing;
  for (const double weight : grid.off_diagonal(row))
    *c++ = weight * grid.dt * grid.gain_factor / dx;
}

// What one look at all cells finds, besides the grid's own physics and poles.
struct CellSurvey {
  Stability stability;
  double longest_limit = 0;
  Zone cut_cells;
  AbsorberSpeeds speeds{};
};

CellSurvey survey_cells(StaggeredGrid& grid) {
  const Space& space = grid.space;
  CellSurvey survey;
  std::optional<Box> poles, cut;
  const auto extend = [](std::optional<Box>& all, const Box& cells) {
    Box both = all.value_or(cells);
    for (std::size_t a = 0; a < 3; ++a)
      both[a] = {lesser(both[a].begin, cells[a].begin), greater(both[a].end, cells[a].end)};
    all = both;
  };
  Physics& physics = grid.physics;
  survey.stability = least_limit(
      space, *grid.table, space.scheme_cells(), [&](const Box& cells, const double* row) {
        for (std::size_t f = 0; f < grid.components.size(); ++f) {
          const yee::Medium medium = grid.medium(row, f);
          physics.lossy |= medium.is_lossy();
          physics.poles = greater(physics.poles, medium.pole_count());
          if (medium.pole_count() > 0) extend(poles, cells);
        }
        if (is_coupled(grid, row)) extend(cut, cells);
        note_speed(space, cells, grid.speed(row), survey.speeds);
        survey.longest_limit = greater(survey.longest_limit, grid.limit(row));
        return grid.limit(row);
      });
  physics.tensor = cut.has_value();
  physics.absorbing = physics.tensor || std::ranges::any_of(space.axes, [](const Axis& axis) {
                        return axis.grid.absorbers > 0;
                      });
  if (poles) grid.poles = space.zone_of(*poles);
  if (cut) survey.cut_cells = space.zone_of(*cut);
  return survey;
}

monitors::Lattice lattice_of(const StaggeredGrid& grid, const Diagnostics& diagnostics) {
  const Space& space = grid.space;
  monitors::Lattice lattice{space.problem,      space.axes, grid.components,
                            diagnostics.fields, {},         grid.dt};
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    if (!space.axes[a].periodic) lattice.parities[a] = {grid.parity(a, 0), grid.parity(a, 1)};
  }
  return lattice;
}

// The lagging components and the poles' currents go half a step back, such that their means over
// the first step are the values at t = 0. The poles start at rest and unpolarised.
void fill_wave_start(const StaggeredGrid& grid, const std::vector<NodeStart>& starts,
                     const StateRows& state) {
  const Space& space = grid.space;
  if (given_starts(*space.problem).empty()) return;
  const Range held = state.cells.widened(chunk_margin(space.plane()));
  std::vector<double> given(starts.size() * to_size(held.size() * space.plane()));
  const auto value = [&](std::size_t f, const Cell& cell) -> double& {
    return given[to_size(
        space.number(moved(cell, 0, static_cast<Index>(f) * held.size() - held.begin)))];
  };
  for (std::size_t f = 0; f < starts.size(); ++f) {
    const Range planes = grid.components[f].leads ? state.cells.widened(1) : state.cells;
    starts[f].fill(space, planes,
                   &value(f, {planes.begin, space.axes[1].cells.begin, space.axes[2].cells.begin}));
    for (const Coupling& coupling : grid.components[f].couplings) {
      const auto a = to_size(coupling.axis);
      for (int side = 0;
           side < 2 && grid.components[f].is_on_face(coupling.axis) && !space.axes[a].periodic;
           ++side) {
        Box wall = space.scheme_cells();
        wall[a] = Range{0, 1}.shifted(side * space.axes[a].grid.cells);
        wall[0] = a == 0 ? wall[0].within(planes) : planes;
        if (grid.holds(a, side)) for_each_cell(wall, [&](const Cell& cell) { value(f, cell) = 0; });
      }
    }
  }

  const YeeLayout layout(grid.physics);
  const StateChunk chunk{state.cells, given, space.plane()};
  const Signals none;
  const StateView view{chunk, 0, 0, none};
  Box cells = space.scheme_cells();
  cells[0] = state.cells;
  grid.table->for_each(cells, [&](const Box& equal, const double* row) {
    for (std::size_t f = 0; f < starts.size(); ++f) {
      const NodeStep step = grid.step(row, f);
      if (step.inertia == 0) continue;
      const bool leads = grid.components[f].leads;
      for_each_line(space, equal, [&](const Cell& first, Index count) {
        const Index at = space.number(moved(first, 0, -state.cells.begin));
        const double* own = &value(f, first);
        double* to = state.field(static_cast<int>(f)).data() + at;
        std::copy_n(own, count, to);
        if (!leads) {
          const std::vector<double> terms = grid.coupling_terms(step, f, view, first, count);
          for (Index i = 0; i < count; ++i)
            to[i] = (2 * own[i] - terms[to_size(i)]) / (1 + step.kept);
        }
        for (int k = 0; k < step.cell.pole_count; ++k) {
          const yee::Cell::Pole& pole = step.cell.poles[to_size(k)];
          to = state.field(layout.pole_field(static_cast<int>(f), k) + int{pole.first_order})
                   .data() +
               grid.pole_place(state.cells.begin, first);
          for (Index i = 0; i < count; ++i) to[i] -= own[i] * pole.start_per_e();
        }
      });
    }
  });
}

void add_wave_sources(const StaggeredGrid& grid, Parts& parts, Lowered& lowered) {
  const Problem& problem = *grid.space.problem;
  for (const Excitation& source : problem.sources) {
    const int field =
        problem.equation == Equation::wave
            ? 0
            : field_number(problem, parts.diagnostics->fields, source.key, source.field);
    const Component& component = grid.components[to_size(field)];
    const auto response = [&](const double* row) {
      return grid.step(row, to_size(field)).response;
    };
    const std::size_t before = parts.sources.size();
    add_source(grid.space, *grid.table,
               parts.diagnostics->weights(field, grid.space.locate(source.key, source.place)),
               {field, static_cast<int>(lowered.signals.size()), component.on_faces, response},
               &source, parts.sources);
    // A source is taken half way between the two times of its field.
    lowered.signals.push_back({source.value, source.key + ".value", component.leads ? 0.5 : 0});
    if (parts.sources.size() > before) continue;
    lowered.warnings.push_back(
        problem.about(source.key, fmt::format("it has no effect, since a wall or a conductor holds "
                                              "{} at 0 there or its `profile` is 0; move it",
                                              component.name)));
  }
}

}  // namespace

Lowered lower_waves(const ProblemPtr& problem, const LowerOptions& options) {
  const auto grid = std::make_shared<StaggeredGrid>(problem);
  const Space& space = grid->space;
  Lowered lowered;
  const CellSurvey survey = survey_cells(*grid);
  lowered.stability = survey.stability;
  // A wave takes about a limit of dt for each cell along each axis.
  double transit_time = 0;
  for (std::size_t a = 0; a < space.dimensions; ++a)
    transit_time +=
        real(space.axes[a].grid.cells + space.axes[a].grid.absorbers) * survey.longest_limit;
  // A plane wave stops on decay, so its length may be left out. It is then capped generously.
  std::optional<double> cap;
  if (problem->plane_wave())
    cap = (problem->spectrum ? 10 : 40) * pulse_of_plane_wave(*problem).duration() +
          100 * transit_time;
  lowered.clock = choose_clock(*problem, lowered.stability, options.resumed, cap);
  grid->dt = lowered.clock.dt;
  const double rounding = problem->precision == Precision::f64 ? 0x1p-48 : 0x1p-22;
  grid->gain_factor = lesser(1.0, (1 - rounding) * lowered.stability.limit / grid->dt);

  const std::shared_ptr<const NodeDiagnostics> diagnostics = make_wave_diagnostics(grid);
  std::vector<NodeStart> starts;
  for (const Component& component : grid->components)
    starts.emplace_back(space, component.name, static_cast<int>(starts.size()), component.on_faces);
  for (const auto& [name, start] : given_starts(*problem))
    field_number(*problem, diagnostics->fields, start->key, name);
  Parts parts{diagnostics,
              grid->table,
              make_update(grid->physics),
              [grid, layout = YeeLayout(grid->physics)](const double* row, double* c) {
                write_wave_coefficients(*grid, layout, row, c);
              },
              [grid, starts](const StateRows& state) { fill_wave_start(*grid, starts, state); },
              grid->maps};
  parts.zones[pole_zone] = grid->poles;
  parts.zones[cut_zone] = survey.cut_cells;
  add_absorbers(*grid, survey.speeds, parts);
  add_wave_sources(*grid, parts, lowered);
  std::ranges::copy_if(
      parts.sources, std::back_inserter(grid->lagging_sources),
      [&](const BoxSource& source) { return !grid->components[to_size(source.field)].leads; });
  lowered.recording.until.slowest_time = 4 * transit_time;
  lowered.cadences.check_every = wave_check_interval(transit_time / grid->dt / 4);
  const monitors::Lattice lattice = lattice_of(*grid, *diagnostics);
  if (problem->plane_wave()) add_plane_wave(*grid, lattice, transit_time, parts, lowered);
  monitors::add_monitors(lattice, lowered.recording, lowered.cadences, lowered.warnings);
  if (options.warned) {
    check_dropped_properties(bare_mesh(problem), lowered.warnings);
    check_wavelengths(*grid, lowered);
  }
  assemble(std::move(parts), lowered);
  return lowered;
}

}  // namespace lockstep::multidim
