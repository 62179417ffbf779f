#include "model/multidim/absorbers.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/multidim/plane_wave.hpp"

namespace lockstep::multidim {
namespace {

void check_walls(const Space& space) {
  const Problem& problem = *space.problem;
  for (std::size_t a = 0; problem.plane_wave() && a < space.dimensions; ++a) {
    const Axis& axis = space.axes[a];
    const bool wants_periodic = problem.spectrum && a > 0;
    const auto absorbs = [](const Wall* wall) {
      return wall && wall->type == Wall::Type::absorbing;
    };
    if (wants_periodic ? axis.periodic : std::ranges::all_of(axis.walls, absorbs)) continue;
    throw problem.error(
        "boundary",
        fmt::format("`{}` needs {} walls along {}; leave them out", problem.plane_wave(),
                    wants_periodic ? "periodic" : "absorbing", axis_names[a]));
  }
}

// That of the fastest wave in some cells.
double fastest_speed(const StaggeredGrid& grid, const Box& cells) {
  double fastest = 0;
  grid.table->for_each(
      cells, [&](const Box&, const double* row) { fastest = greater(fastest, grid.speed(row)); });
  return fastest;
}

}  // namespace

void add_ends(Space& space) {
  check_walls(space);
  const Problem& problem = *space.problem;
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    const Axis& axis = space.axes[a];
    if (axis.periodic) continue;
    for (const int side : {0, 1}) {
      const Wall& wall = *axis.walls[to_size(side)];
      if (wall.type == Wall::Type::absorbing) {
        // A grating's orders may leave at a grazing angle, at which less is absorbed.
        space.add_open_end(a, side, margin_of_plane_wave(space),
                           wall.cells.value_or(problem.spectrum ? 32 : 12));
      } else if (side == 1) {
        space.add_ghost_cells(a, 1);  // they carry the last face
      }
    }
    const Index sector = sector_bytes / value_bytes(problem.precision);
    if (a + 1 == space.dimensions && axis.cells.size() > 12 * sector)
      space.add_ghost_cells(a, 1, wrap(-axis.cells.size(), sector));
  }
  if (real(space.axes[1].cells.size()) * real(space.axes[2].cells.size()) >
      1.5 * real(limits::plane_cells))
    throw problem.error(
        "boundary", "with its absorbers, a plane across x has too many cells; make them thinner");
}

// The coordinate is stretched by 1 + rate / (shift - i omega), and the memory takes a step of
// backward Euler. That keeps the stretch in proportion to the rate, whose exact means reflect
// least.
Absorption absorption_at(double depth, Index thickness, double crossing, double shift) {
  if (depth <= 0) return {0, 0};
  const double rate =
      crossing * std::sqrt(real(thickness) / 12) * yee::layer_rate(depth, real(thickness));
  const double kept = 1 / (1 + rate + shift * (1 - depth / real(thickness)));
  return {kept, -rate * kept};
}

void add_absorbers(const StaggeredGrid& grid, Parts& parts) {
  const Space& space = grid.space;
  double longest = 0;
  for (std::size_t a = 0; a < space.dimensions; ++a)
    longest = greater(longest, real(space.axes[a].cells.size()) * space.axes[a].grid.spacing);
  for (std::size_t a = 0; grid.physics.absorbing && a < space.dimensions; ++a) {
    const Axis& axis = space.axes[a];
    const std::array<Range, 2> layers{{{axis.cells.begin, axis.cells.begin + axis.absorbers[0]},
                                       {axis.live_end() - axis.absorbers[1], axis.live_end()}}};
    std::array<std::vector<double>, 4> profiles;
    for (const std::size_t side : {0U, 1U}) {
      Box cells = space.scheme_cells();
      cells[a] = layers[side];
      const double step_length = fastest_speed(grid, cells) * grid.dt;
      double shift = 0.05 * step_length / longest;
      if (getenv("ALPHA")) shift = atof(getenv("ALPHA")) * step_length / longest;
      for (Index cell = layers[side].begin; cell < layers[side].end; ++cell) {
        for (const std::size_t on_face : {0U, 1U}) {
          const double position = real(cell) + (on_face != 0 ? 0 : 0.5);
          const double depth =
              side == 0 ? real(layers[0].end) - position : position - real(layers[1].begin);
          const auto [kept, taken] =
              absorption_at(depth, axis.absorbers[side], step_length / axis.grid.spacing, shift);
          profiles[2 * on_face].push_back(kept);
          profiles[2 * on_face + 1].push_back(taken);
        }
      }
    }
    parts.profiles.insert(parts.profiles.end(), profiles.begin(), profiles.end());
    if (profiles[0].empty()) continue;
    parts.zones[a] = space.zone_of(space.scheme_cells());
    parts.zones[a].axes[a] = {Range{layers[0].begin, layers[1].end}.shifted(axis.grid.offset),
                              Range{layers[0].end, layers[1].begin}.shifted(axis.grid.offset)};
  }
}

}  // namespace lockstep::multidim
