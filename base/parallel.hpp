// Loops shared out over the host's cores.
#pragma once

#include <functional>

#include "base/range.hpp"

namespace lockstep {

// How many threads parallel_for uses when this thread calls it. The default, which 0 restores, is
// the cores that this process may run on.
int thread_count();
void set_thread_count(int threads);

// Calls body(i) for i in [0, count), in any order. A single item, or a call from inside another
// parallel_for, stays on the calling thread. If bodies throw, the exception of the lowest i is
// rethrown, so that a failure does not depend on timing.
void parallel_for(Index count, const std::function<void(Index)>& body);

// The same for [0, count) in blocks of `size`.
inline void parallel_blocks(Index count, Index size, const std::function<void(Range)>& body) {
  parallel_for(ceil_div(count, size), [&](Index k) {
    body({k * size, lesser((k + 1) * size, count)});
  });
}

}  // namespace lockstep
