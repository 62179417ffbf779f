// Named signals of time, for sources and walls.
#pragma once

#include "model/function.hpp"

namespace lockstep {

// The second derivative of a Gaussian. Its spectrum peaks at `frequency`, in hertz, and the signal
// itself at t = 1.5 / frequency, which is late enough for it to start from 1e-8 of its peak.
Function ricker_wavelet(double frequency, double amplitude);

// A Pulse over a band in hertz, whose largest value is `amplitude`.
Function band_pulse(double lowest, double highest, double amplitude);

// A pulse whose spectrum is flat over the band and falls steeply outside it. A resonance beyond the
// band, perhaps lossless, is then left alone and cannot keep the run from decaying.
class Pulse {
 public:
  // The frequencies are angular. A steeper edge takes a longer pulse.
  Pulse(double lowest, double highest, double steepness = 6);

  // `amplitude` is that of the envelope, which the signal itself stays below.
  Function scaled(double amplitude) const;
  // The largest value of scaled(1).
  double peak() const;
  double duration() const;
  // About the integral of its square.
  double energy() const;
  // The longest time between samples that folds nothing into the band.
  double longest_sampling() const;

 private:
  double centre_, half_width_, edge_;
};

}  // namespace lockstep
