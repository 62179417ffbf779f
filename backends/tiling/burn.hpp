// Arithmetic with no memory traffic, to measure a device's ceiling.
#pragma once

#include "backends/tiling/work.hpp"
#include "equations/stage.hpp"

namespace lockstep {

// Independent chains, with an addition for every two fused multiply-adds as in the heat update:
// some processors run additions on units of their own.
constexpr int burn_chains = 14;
constexpr int burn_fused_chains = 10;
constexpr int burn_rounds = 4096;
constexpr double burn_operations = double{burn_chains} * burn_rounds;
constexpr int burn_gpu_threads = 1 << 21;

template <class V>
LOCKSTEP_INLINE V burn_chain(V seed, V factor) {
  V chain[burn_chains];
  LOCKSTEP_UNROLL
  for (V& value : chain) value = seed = seed + factor;
  for (int round = 0; round < burn_rounds; ++round) {
    LOCKSTEP_UNROLL
    for (int k = 0; k < burn_chains; ++k) {
      chain[k] = k < burn_fused_chains ? mul_add(chain[k], factor, factor) : chain[k] + factor;
    }
  }
  LOCKSTEP_UNROLL
  for (const V& value : chain) seed = seed + value;
  return seed;
}

// The result is never negative, but the compiler cannot know that.
template <class T>
LOCKSTEP_INLINE void burn_thread(int thread, T factor, T* sink) {
  const T result = burn_chain(static_cast<T>(thread), factor);
  if (result < 0) *sink = result;
}

}  // namespace lockstep
