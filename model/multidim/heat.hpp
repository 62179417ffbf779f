// What the files of heat conduction in two and three dimensions share.
#pragma once

#include "model/heat/heat.hpp"
#include "model/multidim/multidim.hpp"

namespace lockstep::multidim {

// The columns of the table. For each axis and side there is the resistance from the cell's centre
// to that face, and the conductance through the face to the next centre or to what lies outside.
enum HeatColumn {
  heat_capacity,
  heat_gain,
  first_resistance,
  first_conductance = 8,
  heat_columns = 14
};
inline double resistance(const double* row, std::size_t axis, int side) {
  return row[first_resistance + 2 * axis + to_size(side)];
}
inline double conductance(const double* row, std::size_t axis, int side) {
  return row[first_conductance + 2 * axis + to_size(side)];
}

using HeatWalls = std::array<std::array<heat::WallCondition, 2>, 3>;  // by axis and side

// In f32, what it takes to tell whether a step is too small to register.
struct RoundedStep {
  double dt, slowest_time;
  std::vector<BoxSource> sources;
};

std::shared_ptr<const NodeDiagnostics> make_heat_diagnostics(
    const Space& space, std::shared_ptr<const RowTable> table, const HeatWalls& walls,
    std::optional<RoundedStep> rounded_step = {});

}  // namespace lockstep::multidim
