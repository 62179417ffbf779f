// The open ends of a grid of sound or light, and their convolutional perfectly matched layers.
#pragma once

#include "model/multidim/staggered.hpp"

namespace lockstep::multidim {

// Adds the cells beyond each wall. Throws InputError if a plane wave has the wrong walls.
void add_ends(Space& space);

// What a step keeps of a node's memory, and takes up of its difference.
struct Absorption {
  double kept, taken;
};

// At a depth within an absorber, both in cells. `crossing` is the cells that a wave goes in a step,
// and `shift` the angle of a step below which it absorbs less.
Absorption absorption_at(double depth, Index thickness, double crossing, double shift);

// Sets the absorbers' zones and profiles, once the step is known.
void add_absorbers(const StaggeredGrid& grid, Parts& parts);

}  // namespace lockstep::multidim
