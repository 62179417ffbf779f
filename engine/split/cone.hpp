// Takes a region through many steps with no exchange.
#pragma once

#include <utility>

#include "engine/split/values.hpp"

namespace lockstep {

// `pass.in` holds the cone of `leg.region` for all of `leg.steps`; each pass writes what later ones
// need of it. Afterwards `pass.in` is the buffer that holds the result.
inline void advance_cone(Queue& queue, const Scheme& scheme, Pass& pass, const Leg& leg,
                         bool whole = false) {
  const Index reach = whole ? 0 : shape_of(scheme.update).reach;
  for (Range left = leg.steps; !left.empty();) {
    const Range steps{left.begin, left.begin + even_pass(left.size(), pass.program->depth())};
    left.begin = steps.end;
    Leg next = leg_of(scheme, steps, leg.steps.begin, leg.signals_at, leg.samples_at);
    next.region = reach_out(scheme, leg.region, left.size() * reach);
    next.origin = leg.origin;
    pass.legs = {&next, 1};
    queue.advance(pass);
    pass.in = std::exchange(pass.out, const_cast<Buffer*>(pass.in));
  }
  pass.legs = {};
}

}  // namespace lockstep
