#include "model/timeline.hpp"

#include "model/math.hpp"

namespace lockstep {
namespace {

Index frame_step(double stride, Index frame) { return floor_index(real(frame) * stride + 0.5); }

// The stride is at least 1, so no two frames share a step.
Index frames_before(double stride, Index step) {
  if (stride == 0 || step <= 0) return step > 0 ? 1 : 0;
  Index count = floor_index(real(step) / stride);
  while (count > 0 && frame_step(stride, count - 1) >= step) --count;
  while (frame_step(stride, count) < step) ++count;
  return count;
}

Index next_multiple(Index step, Index every) { return (step / every + 1) * every; }

}  // namespace

Index Timeline::next_stop(Index step) const {
  Index stop = steps;
  if (const double stride = cadence.frame_stride; stride > 0) {
    stop = lesser(stop, frame_step(stride, frames_before(stride, step + 1)));
  }
  if (has_integral_probes) stop = lesser(stop, next_multiple(step, cadence.probe_every));
  if (cadence.check_every > 0) stop = lesser(stop, next_multiple(step, cadence.check_every));
  return peak_step > step ? lesser(stop, peak_step) : stop;
}

bool Timeline::is_check(Index step) const {
  return step > 0 &&
         (step == peak_step || (cadence.check_every > 0 && step % cadence.check_every == 0));
}

Extent Timeline::before(Index step) const {
  return {frames_before(cadence.frame_stride, step),
          has_probes ? ceil_div(step, cadence.probe_every) : 0};
}

Extent Timeline::ending_at(Index step) const {
  const Extent earlier = before(step);
  return {earlier.frames + 1, has_probes ? earlier.samples + 1 : 0};
}

bool Timeline::is_frame(Index step) const { return before(step + 1).frames > before(step).frames; }

bool Timeline::is_only_frame(Index stop) const {
  return !is_check(stop) && !(has_integral_probes && stop % cadence.probe_every == 0);
}

}  // namespace lockstep
