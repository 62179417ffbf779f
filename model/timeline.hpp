// The steps at which a run stores frames, samples probes and checks `until`.
#pragma once

#include "model/results.hpp"

namespace lockstep {

// What a resumed run keeps of the run that it continues. None of it depends on how a run is split.
struct Cadence {
  double dt = 0;
  double frame_stride = 0;  // frame k is at the step nearest k * frame_stride; 0: none in between
  Index probe_every = 1;
  Index tap_every = 1;
  Index check_every = 0;  // 0 without `until`

  friend bool operator==(const Cadence&, const Cadence&) = default;
};

struct Timeline {
  Cadence cadence;
  Index steps = 0;  // with `until`, the cap
  bool has_probes = false;
  bool has_integral_probes = false;  // these need the state, not just taps
  // One more check, at which the energy is near its peak, for monitors to judge its decay by; or 0.
  Index peak_step = 0;

  // The first step after `step` at which a Recorder must see the state; at most `steps`.
  Index next_stop(Index step) const;
  bool stops_on_the_way() const { return next_stop(0) < steps; }
  // Whether `until` is checked at this step.
  bool is_check(Index step) const;
  // The frames and samples of all steps before `step`, in a run that goes on.
  Extent before(Index step) const;
  // The frames and samples of a run whose last step is `step`.
  Extent ending_at(Index step) const;
  // Whether a run that goes on stores a frame at this step.
  bool is_frame(Index step) const;
  // Whether a stop is for neither `until` nor a probe.
  bool is_only_frame(Index stop) const;

  friend bool operator==(const Timeline&, const Timeline&) = default;
};

}  // namespace lockstep
