// The spectra of signals, and how seldom Fourier sums may take their samples.
#pragma once

#include "model/monitors/lattice.hpp"

namespace lockstep::monitors {

// For each angle of a step, the sum of the signal times exp(i angle t / dt), over every
// `stride`-th of so many steps.
std::vector<Complex> spectrum_of(const Signals& signals, const Signal& signal, Index steps,
                                 Index stride, std::span<const double> angles);

// The start of a signal, long enough to tell its spectrum at some angles. It does not depend on the
// length of the run, which a resumed run may change.
class SignalStart {
 public:
  SignalStart(const Signals& signals, const Signal& signal, std::span<const double> angles);

  // Whether samples so far apart give the same spectrum as all steps do.
  bool allows(Index stride) const;
  // An angle at which the signal has almost nothing, if there is one.
  std::optional<double> silent_angle() const;
  // The step by which it has given most of its energy.
  Index peak_step() const;

 private:
  std::vector<Complex> transform(Index stride) const;

  std::vector<double> angles_, values_;
  std::vector<Complex> spectrum_;
  double area_ = 0;  // under its magnitude
};

// The largest stride that all signals allow.
Index longest_stride(std::span<const SignalStart> starts, double largest_angle);

}  // namespace lockstep::monitors
