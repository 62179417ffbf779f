#include "model/multidim/absorbers.hpp"

#include <cmath>

namespace lockstep::multidim {
namespace {

// The rate by which the coordinate is stretched at a depth, per time that a wave takes for a cell.
double rate_at(double depth, Index thickness) {
  return std::sqrt(real(thickness) / 12) * yee::layer_rate(depth, real(thickness));
}

}  // namespace

void choose_damping_ends(Space& space, const std::vector<MaterialLaw>& laws) {
  // Beyond the grid of a plane wave, the media are uniform.
  if (space.problem->plane_wave()) return;
  const auto varying_in = [&](const std::vector<Segment>& segments) {
    unsigned axes = 0;
    for (const Segment& segment : segments) axes |= laws[to_size(segment.medium)].axes();
    return axes;
  };
  const unsigned in_layers =
      varying_in(space.domain.segments) | unsigned{space.domain.segments.size() > 1};
  Region grid{};
  for (std::size_t a = 0; a < 3; ++a) grid.high[a] = real(space.axes[a].grid.cells);
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    for (const std::size_t side : {0U, 1U}) {
      if (!space.axes[a].is_open(side)) continue;
      const double wall = side == 0 ? 0 : grid.high[a];
      const Region face = grid.with(a, wall - 0.5, wall + 0.5);
      const Scene::Nearby shapes = space.scene->near(face);
      const unsigned varying =
          in_layers | (shapes.solids.empty() ? 0 : varying_in(space.domain.shapes));
      for (std::size_t b = 0; b < space.dimensions; ++b) {
        space.axes[a].damps_poles[side] |=
            b != a && (has_bit(varying, b) || space.scene->varies_along(shapes, face, b));
      }
    }
  }
}

// The waves that a layer amplifies grow at less than half its rate, and at less than the width of
// the band in which the pole makes the permittivity negative.
void damp_poles(const Space& space, const Point& node, int slots, double* medium) {
  double rate = 0;
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    const Axis& axis = space.axes[a];
    for (const std::size_t side : {0U, 1U}) {
      if (axis.damps_poles[side])
        rate += rate_at(axis.depth_in(side, node[a]), axis.absorbers[side]) / axis.grid.spacing;
    }
  }
  if (rate == 0) return;
  rate *= constants_of(space.problem->units).c / 2;
  for (double* pole = medium + yee::first_pole; pole < medium + yee::columns(slots);
       pole += yee::pole_columns) {
    const double strength = pole[yee::strength];
    if (strength == 0 || pole[yee::weighted_resonance] < 0) continue;
    const double squared = pole[yee::weighted_resonance] / strength;
    const double band =
        std::sqrt(squared + strength / medium[yee::permittivity]) - std::sqrt(squared);
    pole[yee::weighted_rate] = greater(pole[yee::weighted_rate], strength * lesser(rate, band));
  }
}

// The coordinate is stretched by 1 + rate / (shift - i omega), and the memory takes a step of
// backward Euler. That keeps the stretch in proportion to the rate, whose exact means reflect
// least.
Absorption absorption_at(double depth, Index thickness, double crossing, double shift) {
  if (depth <= 0) return {0, 0};
  const double rate = crossing * rate_at(depth, thickness);
  const double kept = 1 / (1 + rate + shift * (1 - depth / real(thickness)));
  return {kept, -rate * kept};
}

void note_speed(const Space& space, const Box& cells, double speed, AbsorberSpeeds& fastest) {
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    for (const std::size_t side : {0U, 1U}) {
      if (!cells[a].within(space.axes[a].absorber(side)).empty())
        fastest[a][side] = greater(fastest[a][side], speed);
    }
  }
}

void add_absorbers(const StaggeredGrid& grid, const AbsorberSpeeds& fastest, Parts& parts) {
  const Space& space = grid.space;
  double longest = 0;
  for (std::size_t a = 0; a < space.dimensions; ++a)
    longest = greater(longest, real(space.axes[a].cells.size()) * space.axes[a].grid.spacing);
  for (std::size_t a = 0; grid.physics.absorbing && a < space.dimensions; ++a) {
    const Axis& axis = space.axes[a];
    const std::array layers{axis.absorber(0), axis.absorber(1)};
    std::array<std::vector<double>, 4> profiles;
    for (const std::size_t side : {0U, 1U}) {
      const double step_length = fastest[a][side] * grid.dt;
      const double shift = 0.05 * step_length / longest;
      for (Index cell = layers[side].begin; cell < layers[side].end; ++cell) {
        for (const std::size_t on_face : {0U, 1U}) {
          const double depth = axis.depth_in(side, real(cell) + (on_face != 0 ? 0 : 0.5));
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
