// The largest problems that are lowered. Anything beyond is refused at once.
#pragma once

#include "base/range.hpp"

namespace lockstep::limits {

// Positions are doubles in units of a cell, and must resolve a small part of one.
constexpr Index cells = 1'000'000'000'000;
// Each of these is visited to find the stability limit.
constexpr Index formula_cells = 10'000'000'000;
// Step numbers stay exact as doubles.
constexpr Index steps = 1'000'000'000'000'000;
constexpr Index frames = 1'000'000;
constexpr Index absorber_cells = 1'000'000;
constexpr Index wavelengths = 1'000'000;
// A stretch of one material under a source is one piece; a cell of a formula material is one too.
constexpr Index source_pieces = 1'000'000;
constexpr int poles_in_a_cell = 16;

// Of two and three dimensions. Kernels number a plane's cells in 32 bits, halos included.
constexpr Index plane_cells = 1'000'000'000;
constexpr Index varying_cells = 100'000'000;  // along one axis, each with a material of its own
constexpr Index source_weights = 100'000'000;
constexpr Index shapes = 2'000'000;  // with their repeats and periodic images
constexpr Index polygon_points = 10'000;

constexpr Index monitors = 1000;
constexpr Index monitor_points = 10'000;  // also of `spectrum` and `scattering` in 2D and 3D

// Of heat that depends on the temperature. The pieces are those on each side of the coldest start.
constexpr int substances = 64;
constexpr int curve_pieces = 256;
constexpr Index enthalpy_runs = 1'000'000;     // cells that differ from their neighbours
constexpr Index enthalpy_values = 50'000'000;  // their coefficients

// Of a custom equation.
constexpr int fields = 32;
constexpr int coefficients = 256;
constexpr int stages = 16;
constexpr int stage_reach = 8;
constexpr int step_reach = 32;
constexpr int operations = 10'000;

}  // namespace lockstep::limits
