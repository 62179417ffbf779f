// `spectrum` and `scattering` in two and three dimensions.
//
// The grid and a few cells round it hold the total field, and the rest only what is scattered.
// Sources on the surface between them add the incident wave and take it away again. A spectrum's
// surface is one plane before the grid.
#pragma once

#include "model/monitors/lattice.hpp"
#include "model/multidim/incident_line.hpp"
#include "model/waveforms.hpp"

namespace lockstep::multidim {

// How many cells outside the grid the total field ends. Flux is taken one cell to either side.
constexpr Index total_field_margin = 2;

// These throw InputError if the problem has walls, or anything else, that its plane wave rules out.
void check_walls_of_plane_wave(const Space& space);
void check_plane_wave(const Laws& laws);

// The lowest and the highest angular frequency of its band.
Function::Interval omegas_of_plane_wave(const Problem& problem);
Pulse pulse_of_plane_wave(const Problem& problem);

// Adds its sources, its flux surfaces and its stop on decay. A wave crosses in `transit_time`.
void add_plane_wave(const StaggeredGrid& grid, const monitors::Lattice& lattice,
                    double transit_time, Parts& parts, Lowered& lowered);
// The part of that which fills the recording's latest group of sums.
void plan_plane_wave_results(const StaggeredGrid& grid, const monitors::Lattice& lattice,
                             const std::shared_ptr<const IncidentLine>& line,
                             RecordingPlan& recording);

}  // namespace lockstep::multidim
