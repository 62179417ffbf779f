// The cone of a region is all the cells that it depends on over some number of steps.
#pragma once

#include <utility>

#include "engine/split/passes.hpp"
#include "engine/split/values.hpp"

namespace lockstep {

// Takes `advance.region` through all of `advance.steps` with no exchange. `pass.in` must hold its
// cone, and is afterwards the buffer that holds the result.
inline void advance_cone(Queue& queue, const Scheme& scheme, Pass& pass, const Advance& advance,
                         bool whole = false) {
  const Index reach = whole ? 0 : shape_of(scheme.update).reach;
  for (Range left = advance.steps; !left.empty();) {
    const Range steps{left.begin,
                      left.begin + next_pass(scheme, left.size(), pass.program->depth())};
    left.begin = steps.end;
    Advance next =
        advance_of(scheme, steps, advance.steps.begin, advance.signals_at, advance.samples_at);
    next.region = reach_out(scheme, advance.region, left.size() * reach);
    next.origin = advance.origin;
    pass.advances = {&next, 1};
    queue.advance(pass);
    pass.in = std::exchange(pass.out, const_cast<Buffer*>(pass.in));
  }
  pass.advances = {};
}

}  // namespace lockstep
