// The convolutional perfectly matched layers at the open ends of a grid of sound or light.
#pragma once

#include "model/multidim/staggered.hpp"

namespace lockstep::multidim {

// A matched layer amplifies a wave whose energy runs against its phase, and a thin film of metal
// guides such waves. So the poles are damped in those absorbers into which an interface runs.
void choose_damping_ends(Space& space, const std::vector<MaterialLaw>& laws);
// Damps the poles of a node's yee::Medium, if it lies in such an absorber.
void damp_poles(const Space& space, const Point& node, int slots, double* medium);

// What a step keeps of a node's memory, and takes up of its difference.
struct Absorption {
  double kept, taken;
};

// At a depth within an absorber, both in cells. `crossing` is the cells that a wave goes in a step,
// and `shift` the angle of a step below which it absorbs less.
Absorption absorption_at(double depth, Index thickness, double crossing, double shift);

// The speed of the fastest wave in the absorber at each end of each axis.
using AbsorberSpeeds = std::array<std::array<double, 2>, 3>;
void note_speed(const Space& space, const Box& cells, double speed, AbsorberSpeeds& fastest);

// Sets the absorbers' zones and profiles, once the step is known.
void add_absorbers(const StaggeredGrid& grid, const AbsorberSpeeds& fastest, Parts& parts);

}  // namespace lockstep::multidim
