// Puts a problem's shapes on its grid.
#pragma once

#include "model/grid/grid.hpp"
#include "model/shapes/solid.hpp"

namespace lockstep {

// What lies beyond the ends of an axis.
enum class Beyond {
  images,   // it is periodic
  nothing,  // a wall or an absorber, into which whatever touches it continues
  medium,   // that of a plane wave, with no shapes
};

struct SceneAxis {
  Grid grid{1, 0, 1};
  Beyond beyond = Beyond::images;
};

// The solids in the order of the shapes, with those of lattices and the periodic images that reach
// into the grid. Throws InputError for a shape that makes no sense, and warns of one that the grid
// cannot show.
std::vector<Solid> place_shapes(const Problem& problem, const std::array<SceneAxis, 3>& axes,
                                std::vector<std::string>& warnings);

}  // namespace lockstep
