// Chooses the time step, the number of steps and the cadences of a run.
#pragma once

#include <optional>
#include <string>

#include "model/model.hpp"

namespace lockstep {

struct Stability {
  double limit = 0;
  std::string cause;
};

struct Clock {
  double dt = 0;
  Index steps = 0;
};

// `duration` is the cap of a problem that may leave out both `steps` and `end`.
Clock choose_clock(const Problem& problem, const Stability& stability, const LowerOptions& options,
                   std::optional<double> duration);

// What the physics asks of the cadences.
struct CadenceNeeds {
  Index check_every = 0;
  Index spectrum_every = 0;  // the widest spacing of taps that a spectrum allows; 0 without one
};

Timeline make_timeline(const Problem& problem, Clock clock, CadenceNeeds needs,
                       const LowerOptions& options);

}  // namespace lockstep
