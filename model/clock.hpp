// Chooses the time step, the number of steps and the cadences of a run.
#pragma once

#include <optional>
#include <string>

#include "model/problem.hpp"
#include "model/timeline.hpp"

namespace lockstep {

// The largest stable dt, and what sets it.
struct Stability {
  double limit = 0;
  std::string cause;  // the layer, wall or pole, in words
  Index cell = 0;
  // A custom equation's limit moves with its fields. That of its start is shown, but not enforced.
  std::optional<double> estimate = {};
};

struct Clock {
  double dt = 0;
  Index steps = 0;
};

// A resumed run keeps its dt. `duration` is the cap of a problem that may leave out both `steps`
// and `end`.
Clock choose_clock(const Problem& problem, const Stability& stability,
                   const std::optional<Cadence>& resumed,
                   std::optional<double> duration = std::nullopt);

// What the physics asks of the cadences.
struct CadenceNeeds {
  Index check_every = 0;     // the steps between checks of `until`
  Index spectrum_every = 0;  // the widest spacing of taps that a spectrum allows; 0 without one
  Index summary_samples = Index{1} << 16;  // about how many samples the summary's sums need
  Index peak_step = 0;                     // as in Timeline
};

// About `steps` between checks of `until`, but even, and enough for a check to cost little.
Index check_interval(double steps);

Timeline make_timeline(const Problem& problem, Clock clock, CadenceNeeds needs,
                       const std::optional<Cadence>& resumed);

}  // namespace lockstep
