// `spectrum` and `scattering` in two and three dimensions.
//
// The grid and a few cells round it hold the total field, and the rest only what is scattered.
// Sources on the surface between them add the incident wave and take it away again. A spectrum's
// surface is one plane before the grid.
#pragma once

#include "model/monitors/lattice.hpp"
#include "model/multidim/mixture.hpp"
#include "model/multidim/staggered.hpp"
#include "model/waveforms.hpp"

namespace lockstep::multidim {

// Throws InputError if the problem has anything that its plane wave rules out.
void check_plane_wave(const Laws& laws);
// The cells between the grid and each absorber; 0 without a plane wave.
Index margin_of_plane_wave(const Space& space, int side);
// The lowest and the highest angular frequency of its band.
Function::Interval omegas_of_plane_wave(const Problem& problem);
Pulse pulse_of_plane_wave(const Problem& problem);

// Adds its sources, its flux surfaces and its stop on decay. A wave crosses in `transit_time`.
void add_plane_wave(const StaggeredGrid& grid, const monitors::Lattice& lattice,
                    double transit_time, Parts& parts, Lowered& lowered);

}  // namespace lockstep::multidim
