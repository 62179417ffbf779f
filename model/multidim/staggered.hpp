// Yee's scheme in two and three dimensions: what each component's nodes are made of.
//
// A wall lies on faces. Where it is rigid or a perfect conductor it holds the components on it at
// 0. Otherwise those have half a cell, and the field beyond it is 0. An absorber ends with no
// wall: there the fields beyond its last nodes are 0.
#pragma once

#include "equations/physics.hpp"
#include "model/multidim/mixture.hpp"
#include "model/multidim/multidim.hpp"
#include "model/yee/cell.hpp"

namespace lockstep::multidim {

// The step of one component at one node.
struct NodeStep {
  yee::Cell cell;               // with a spacing of 1
  std::array<double, 3> gains;  // for its couplings
  double kept;
  double response;  // to a unit of source in a unit volume
  double inertia;   // its permittivity or permeability, times the node's volume; 0 where it is held
  double volume;    // within the grid
};

struct StaggeredGrid {
  explicit StaggeredGrid(const ProblemPtr& problem);

  // The largest stable dt of a cell, and what else a row of the table tells.
  double limit(const double* row) const { return row[components.size() * block_]; }
  yee::Medium medium(const double* row, std::size_t component) const {
    return {row + component * block_, slots_};
  }
  // The weights by which a cut cell couples the components of E; there may be none.
  std::span<const double> off_diagonal(const double* row) const {
    return {row + components.size() * block_ + 1, weights_};
  }
  // Roughly the speed of waves of a high frequency; 0 where they are held.
  double speed(const double* row) const;
  NodeStep step(const double* row, std::size_t component) const;

  // Whether a wall holds the components on it at 0.
  bool holds(std::size_t axis, int side) const;
  // Beyond it, a field at the centres continues as its mirror image times this.
  double parity(std::size_t axis, int side) const { return holds(axis, side) ? 1 : -1; }
  // The cells whose difference a component's coupling takes, the later one first.
  std::array<Cell, 2> coupled_cells(std::size_t component, const Coupling& coupling,
                                    const Cell& cell) const {
    const auto axis = to_size(coupling.axis);
    const Cell high = components[component].is_on_face(coupling.axis) ? cell : moved(cell, axis, 1);
    return {high, moved(high, axis, -1)};
  }
  // What the couplings add to a component in a step, along a line of cells.
  std::vector<double> coupling_terms(const NodeStep& step, std::size_t component,
                                     const StateView& view, const Cell& first, Index count) const;
  // Where a cell of the poles' zone lies among a confined field's values, from the plane `first`
  // on.
  Index pole_place(Index first, const Cell& cell) const {
    const Index offset = space.axes[0].grid.offset;
    return poles.count_in(Range{first, cell[0]}.shifted(offset)) +
           poles.place_of(cell[1] + space.axes[1].grid.offset, cell[2] + space.axes[2].grid.offset);
  }

  Space space;
  Physics physics;  // all but its kind and its axes is set once the table has been read
  Zone poles;       // likewise
  MaterialMaps maps;
  std::vector<Component> components;
  std::shared_ptr<const Laws> laws;
  std::shared_ptr<const RowTable> table;
  std::vector<BoxSource> lagging_sources;  // those that drive H
  double dt = 0;
  double gain_factor = 1;  // a little less, if rounding could take the step past its limit

 private:
  int slots_ = 0;
  std::size_t block_ = 0;  // the columns of each component
  std::size_t weights_ = 0;
};

// Adds the cells beyond each wall. Throws InputError if a plane then has too many.
void add_ends(Space& space);

// A check_interval that is a multiple of 12, which most depths of a pass divide.
inline Index wave_check_interval(double steps) { return 12 * ceil_div(check_interval(steps), 12); }

// Warns of sources and starts whose waves have too few cells.
void check_wavelengths(const StaggeredGrid& grid, Lowered& lowered);

std::shared_ptr<const NodeDiagnostics> make_wave_diagnostics(
    std::shared_ptr<const StaggeredGrid> grid);

}  // namespace lockstep::multidim
