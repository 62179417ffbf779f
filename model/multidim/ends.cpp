// The cells beyond the walls of a grid of sound or light: margins, absorbers and ghost cells.
#include "model/multidim/plane_wave.hpp"
#include "model/yee/materials.hpp"

namespace lockstep::multidim {
namespace {

constexpr Index least_margin = total_field_margin + 2;

// An absorber does not hasten a wave that only fades, so a metal substrate needs the depth in which
// that falls to a hundredth. This is in cells.
double fading_depth(const Space& space) {
  const Problem& problem = *space.problem;
  if (problem.equation != Equation::maxwell) return 0;
  const yee::Bulk bulk = yee::bulk_of(problem, space.domain.beyond.back().material);
  const yee::Medium medium(bulk.row.data(), bulk.slots);
  const auto [lowest, highest] = omegas_of_plane_wave(problem);
  double depth = 0;
  for (const double omega : {lowest, (lowest + highest) / 2, highest}) {
    if (medium.permittivity_at(omega)[0] < 0)
      depth = greater(depth, 4.6 / medium.wavenumber(omega));
  }
  return depth / space.axes[0].grid.spacing;
}

// The cells between the grid and an absorber; 0 without a plane wave. The near field of a grating
// falls off over its period, or a wavelength, and must not reach the absorber.
Index margin_at(const Space& space, int side) {
  const Problem& problem = *space.problem;
  if (!problem.spectrum) return problem.scattering ? least_margin : 0;
  double period = 0;
  for (std::size_t a = 1; a < space.dimensions; ++a)
    period = greater(period, real(space.axes[a].grid.cells - 1) * space.axes[a].grid.spacing);
  const double near_field = lesser(period / space.axes[0].grid.spacing, 100.0);
  return least_margin +
         floor_index(greater(near_field, side == 1 ? lesser(fading_depth(space), 400.0) : 0));
}

}  // namespace

void add_ends(Space& space) {
  const Problem& problem = *space.problem;
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    const Axis& axis = space.axes[a];
    if (axis.periodic) continue;
    for (const int side : {0, 1}) {
      const Wall& wall = *axis.walls[to_size(side)];
      if (wall.type == Wall::Type::absorbing) {
        // A grating's orders may leave at a grazing angle, at which less is absorbed.
        space.add_open_end(a, side, margin_at(space, side),
                           wall.cells.value_or(problem.spectrum ? 32 : 12));
      } else if (side == 1) {
        space.add_ghost_cells(a, 1);  // they carry the last face
      }
    }
    // A long line is padded to whole sectors of memory, so that each begins on one.
    const Index sector = sector_bytes / value_bytes(problem.precision);
    if (a + 1 == space.dimensions && axis.cells.size() > 12 * sector)
      space.add_ghost_cells(a, 1, wrap(-axis.cells.size(), sector));
  }
  if (real(space.axes[1].cells.size()) * real(space.axes[2].cells.size()) >
      1.5 * real(limits::plane_cells))
    throw problem.error(
        "boundary", "with its absorbers, a plane across x has too many cells; make them thinner");
}

}  // namespace lockstep::multidim
