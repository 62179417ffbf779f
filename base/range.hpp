// Indices and half-open ranges of them.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define LOCKSTEP_INLINE __host__ __device__ inline __attribute__((always_inline))
#else
#define LOCKSTEP_INLINE inline __attribute__((always_inline))
#endif

namespace lockstep {

// Counts cells, steps and bytes. Signed, because halos reach left of cell 0.
using Index = std::int64_t;

// For indexing standard containers.
constexpr std::size_t to_size(Index index) { return static_cast<std::size_t>(index); }
constexpr double real(Index count) { return static_cast<double>(count); }

// std::min and std::max, for code that also runs on devices.
template <class T>
LOCKSTEP_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
LOCKSTEP_INLINE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

// For a >= 0 and b > 0.
LOCKSTEP_INLINE constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

// The cell in [0, period) of which `cell` is a periodic image.
LOCKSTEP_INLINE constexpr Index wrap(Index cell, Index period) {
  const Index rest = cell % period;
  return rest < 0 ? rest + period : rest;
}

struct Range {
  Index begin = 0;
  Index end = 0;

  LOCKSTEP_INLINE constexpr Index size() const { return end > begin ? end - begin : 0; }
  LOCKSTEP_INLINE constexpr bool empty() const { return end <= begin; }
  LOCKSTEP_INLINE constexpr bool contains(Index i) const { return begin <= i && i < end; }
  LOCKSTEP_INLINE constexpr Range widened(Index by) const { return {begin - by, end + by}; }
  LOCKSTEP_INLINE constexpr Range shifted(Index by) const { return {begin + by, end + by}; }
  LOCKSTEP_INLINE constexpr Range within(Range other) const {
    return {greater(begin, other.begin), lesser(end, other.end)};
  }
  // The k-th of n stretches that differ in size by one at most.
  constexpr Range share(Index k, Index n) const {
    const Index each = size() / n;
    const Index extra = size() % n;
    return {begin + k * each + lesser(k, extra), begin + (k + 1) * each + lesser(k + 1, extra)};
  }
  friend bool operator==(Range, Range) = default;
};

}  // namespace lockstep
