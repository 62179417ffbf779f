// Finds the sources and starts of sound and light whose waves the grid does not resolve.
#include <algorithm>
#include <cmath>

#include "model/multidim/plane_wave.hpp"
#include "model/multidim/start.hpp"
#include "model/yee/yee.hpp"

namespace lockstep::multidim {
namespace {

// Advises the spacing that a wave of this wavenumber needs along an axis.
void check_along(const Space& space, std::size_t axis, const std::string& key, double wavenumber,
                 const std::string& where, std::vector<std::string>& warnings) {
  Mesh line = bare_mesh(space.problem);
  line.grid = space.axes[axis].grid;
  line.check_resolution(key, 2 * pi / (wavenumber * line.dx()),
                        std::string(" along ") + axis_names[axis] + where, warnings);
}

// The coarsest axis along which a source's waves may travel. They do not travel across x if the
// source, which is null for a plane wave, and the materials are the same all along that axis.
std::size_t coarsest_axis(const StaggeredGrid& grid, const Excitation* source) {
  const Space& space = grid.space;
  constexpr std::size_t breaks_at_walls = 5;
  std::size_t coarsest = 0;
  for (std::size_t a = 1; a < space.dimensions; ++a) {
    const Grid& own = space.axes[a].grid;
    const bool is_uniform =
        (!source ||
         (space.locate(source->key, source->place)[a] == Function::Interval(0, real(own.cells)) &&
          !has_bit(source->profile.axes(), a))) &&
        grid.table->cuts().breaks(a).size() <= breaks_at_walls && space.scene->empty();
    if (own.cells > 1 && !is_uniform && own.spacing > space.axes[coarsest].grid.spacing)
      coarsest = a;
  }
  return coarsest;
}

// Damping does not shorten a sound wave, and light does not travel in a metal.
double wavenumber_in(const Problem& problem, const yee::Medium& leading, double inertia,
                     double omega) {
  if (leading[yee::permittivity] == 0) return 0;
  if (problem.equation == Equation::wave)
    return omega * std::sqrt(inertia * leading[yee::permittivity]);
  return leading.is_opaque(omega) ? 0
                                  : omega * std::sqrt(inertia * leading.permittivity_at(omega)[0]);
}

// A cut cell may have the compliance of a gas and the density of a liquid, or a resonance of its
// own, but no wave travels there. There is no bound if some material varies.
double largest_wavenumber(const Laws& laws, double omega) {
  double largest = 0;
  for (const std::vector<double>& own : laws.constants) {
    if (own.empty()) return infinity;
    const yee::Medium medium(own.data(), yee::slots_in(laws.quantities - 1));
    largest =
        greater(largest, wavenumber_in(*laws.space.problem, medium, own[yee::permeability], omega));
  }
  return largest;
}

// Only the fastest source is checked.
void check_sources(const StaggeredGrid& grid, Lowered& lowered) {
  const Space& space = grid.space;
  const Excitation* fastest = nullptr;
  double omega = 0;
  // The first few steps alone would not tell a signal's frequency.
  const Index steps = greater<Index>(lowered.clock.steps, 1000);
  for (const Excitation& source : space.problem->sources) {
    const double own = Survey::thinning(source.value, 0, grid.dt, steps).phase_step() / grid.dt;
    if (own > omega) fastest = &source;
    omega = greater(omega, own);
  }
  const Problem& problem = *space.problem;
  if (problem.plane_wave()) omega = omegas_of_plane_wave(problem).second;
  if (omega == 0) return;
  const std::string key = fastest ? fastest->key : problem.plane_wave();
  const std::array omegas{fastest ? omega : omegas_of_plane_wave(problem).first, omega};
  yee::check_presets(problem, space.domain, key, omegas, lowered.warnings);

  const auto first_lagging = to_size(std::ranges::count(grid.components, true, &Component::leads));
  const double bound = largest_wavenumber(*grid.laws, omega);
  double largest = 0;
  Cell where{};
  const Box planes = space.cells(space.axes[0].grid.all().widened(problem.spectrum ? 2 : 0));
  grid.table->for_each(planes, [&](const Box& cells, const double* row) {
    const double inertia = grid.medium(row, first_lagging)[yee::permeability];
    const double k = lesser(bound, wavenumber_in(problem, grid.medium(row, 0), inertia, omega));
    if (k > largest * (1 + 1e-9)) where = corner(cells);
    largest = greater(largest, k);
  });
  check_along(space, coarsest_axis(grid, fastest), key, largest, " in " + space.describe(where),
              lowered.warnings);
}

// Compares a formula's differences between neighbours with its values, at a selection of cells.
void check_start(const Space& space, const std::string& key, const Function& formula,
                 Index surveyed, std::vector<std::string>& warnings) {
  const std::vector<Cell> cells = spread_over(space.cells(), surveyed);
  std::size_t worst_axis = 0;
  double worst_phase = 0;
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    PointList pairs(space.dimensions);
    for (const Cell& cell : cells) {
      if (cell[a] + 1 == space.axes[a].grid.cells) continue;
      for (const Index next : {0, 1}) pairs.add(space.coordinates(moved(cell, a, next), 0));
    }
    const std::vector<double> values = pairs.sample(formula);
    double changes = 0;
    double squares = 0;
    for (std::size_t i = 0; i < values.size(); i += 2) {
      changes += square(values[i + 1] - values[i]);
      squares += (square(values[i]) + square(values[i + 1])) / 2;
    }
    if (!(squares > 0) || std::isinf(squares)) continue;
    const double phase = 2 * std::asin(lesser(1.0, std::sqrt(changes / squares) / 2));
    if (phase > worst_phase) worst_axis = a;
    worst_phase = greater(worst_phase, phase);
  }
  check_along(space, worst_axis, key, worst_phase / space.axes[worst_axis].grid.spacing, "",
              warnings);
}

}  // namespace

void check_wavelengths(const StaggeredGrid& grid, Lowered& lowered) {
  check_sources(grid, lowered);
  const auto starts = given_starts(*grid.space.problem);
  for (const auto& [name, start] : starts) {
    const auto* formula = std::get_if<Function>(&start->form);
    if (!formula || formula->constant()) continue;
    check_start(grid.space, start->key, *formula, 64 + 16'384 / std::ssize(starts),
                lowered.warnings);
  }
}

}  // namespace lockstep::multidim
