// Frames and probes in two or three dimensions, from the values at each field's own nodes.
#pragma once

#include "model/multidim/sources.hpp"
#include "model/recording/diagnostics.hpp"

namespace lockstep::multidim {

// Each equation has one subclass. Its first fields are those of the state.
class NodeDiagnostics : public Diagnostics {
 public:
  explicit NodeDiagnostics(Space own_space) : space(std::move(own_space)) {}

  Observable observable(int field, const Position& position) const final;
  void at_centres(int field, const StateView& view, const Box& cells,
                  std::span<double> values) const final;
  StatePart part_read_for(std::span<const int> stored, const Box& cells) const final;

  // What each node takes of a source or gives to an integral.
  NodeWeights weights(int field, const Positions& positions) const;
  // The share of an integral that some planes hold.
  double integrate(int field, const Positions& positions, const StateView& view,
                   Range planes) const;

  const Space space;

 protected:
  unsigned faces_of(int field) const { return fields[to_size(field)].faces; }
  // A field of the state in any cell.
  LinearForm state_at(int field, const Cell& cell, double weight = 1) const;
  // The sum of the squares of a field of the state over some cells.
  double sum_of_squares(int field, const StateView& view, const Box& cells) const;

  // The field at a node, at the step's own time.
  virtual LinearForm node(int field, const Cell& cell) const { return state_at(field, cell); }
  // The same for a box of nodes. Along a periodic x, its last may be an image.
  virtual void read_nodes(int field, const StateView& view, const Box& nodes, double* values) const;
  // The fields of the state that `read_nodes` reads for a stored field.
  virtual std::vector<int> inputs_of(int field) const { return {field}; }
  // Beyond a wall, a field at the centres continues as its mirror image times this.
  virtual double parity(int field, std::size_t axis, int side) const = 0;
  // The value a `share` of the way from the node `low` to the next. Of the two values, one that
  // lies beyond a wall is empty.
  virtual LinearForm between(int field, std::size_t axis, const Cell& low, double share,
                             const std::array<LinearForm, 2>& values) const;
  // Whether `between` is the one of this class, so that `weights` interpolate as it does.
  virtual bool is_linear(int /*field*/) const { return true; }
  // The side of the wall that lies between the centre `low` and the next, or -1.
  int wall_after(int field, std::size_t axis, const Cell& low) const;

 private:
  LinearForm interpolate(int field, const Position& position, std::size_t axes, Cell cell,
                         bool wraps_x) const;
  double integrate_by_points(int field, const Positions& positions, const StateView& view,
                             Range planes) const;
};

}  // namespace lockstep::multidim
