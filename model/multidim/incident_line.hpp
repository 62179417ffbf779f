// A plane wave along x, as the grid itself would carry it through an empty medium.
#pragma once

#include <complex>
#include <mutex>

#include "model/multidim/absorbers.hpp"

namespace lockstep::multidim {

// The scheme's steps on one line of nodes. Its first leading node follows the pulse, and it ends in
// an absorber of its own. It is thread-safe.
class IncidentLine {
 public:
  // `row` is that of the medium, and `cells` are those whose values are wanted.
  IncidentLine(const StaggeredGrid& grid, const double* row, Range cells, Function pulse);

  int leading() const { return leading_; }
  int lagging() const { return lagging_; }
  // The number of a component's value in a cell, among those that `generate` gives.
  int signal_of(int component, Index cell) const;
  int signals() const { return static_cast<int>(2 * cells_.size()); }
  // For each step, the leading values before it and the lagging ones half way through it.
  void generate(Range steps, double* first_row, Index row_size);

  // These take the phase by which the wave advances in a step, omega dt.
  bool travels(double angle) const;
  // The wave at x = 0, over the pulse.
  std::complex<double> response(double angle) const;
  // The mean power through a unit of area, for an amplitude of 1.
  double intensity(double angle) const;

 private:
  double half_sine(double angle) const;
  void reset();
  void advance_lagging();
  void advance_leading();

  Range cells_;
  Function pulse_;
  double dt_;
  int leading_, lagging_;
  bool leads_on_faces_;
  yee::Cell cell_;
  double leading_gain_, lagging_gain_;
  // Cell 0 of these lies one before `cells_`.
  std::vector<std::array<Absorption, 2>> absorption_;  // for the leading and the lagging node
  std::mutex mutex_;
  Index step_ = 0;
  std::vector<std::array<double, 2>> values_, memories_;
  std::vector<std::array<double, 2>> poles_;  // the currents and polarisations, as [cell][pole]
};

}  // namespace lockstep::multidim
