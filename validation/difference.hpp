// How far two sequences of values are apart.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/range.hpp"

namespace lockstep {

// Values agree if |value - expected| <= atol + rtol |expected|.
struct Tolerance {
  double atol = 0;
  double rtol = 0;
};

// Gathered over any number of calls to add, so that long sequences need little memory.
struct Difference {
  Index compared = 0;
  Index differing = 0;
  Index first = -1;          // the position of the first value that differs
  double max_abs_error = 0;  // infinite if a NaN met anything but its own bits
  std::uint64_t max_ulp = 0;

  bool agrees() const { return differing == 0; }

  // Without a tolerance, only equal bits agree. Equal bits always do.
  void add(std::span<const double> expected, std::span<const double> values,
           std::optional<Tolerance> tolerance = std::nullopt);
  void add(std::span<const float> expected, std::span<const float> values,
           std::optional<Tolerance> tolerance = std::nullopt);
};

}  // namespace lockstep
