#include "validation/difference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace lockstep {
namespace {

// Maps values to unsigned integers in the same order, so that neighbours differ by one.
template <class Bits, class T>
std::uint64_t ordinal(T value) {
  constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  const auto bits = std::bit_cast<Bits>(value);
  return bits & sign ? Bits(~bits) : bits | sign;
}

template <class Bits, class T>
void accumulate(Difference& total, std::span<const T> expected, std::span<const T> values,
                std::optional<Tolerance> tolerance) {
  const Index start = total.compared;
  total.compared += std::ssize(expected);
  if (expected.empty() || std::memcmp(expected.data(), values.data(), expected.size_bytes()) == 0) {
    return;
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const std::uint64_t a = ordinal<Bits>(expected[i]);
    const std::uint64_t b = ordinal<Bits>(values[i]);
    if (a == b) continue;
    double error = std::abs(double{values[i]} - double{expected[i]});
    if (std::isnan(error)) error = std::numeric_limits<double>::infinity();
    total.max_abs_error = std::max(total.max_abs_error, error);
    total.max_ulp = std::max(total.max_ulp, a > b ? a - b : b - a);
    if (tolerance && std::isfinite(error) &&
        error <= tolerance->atol + tolerance->rtol * std::abs(double{expected[i]})) {
      continue;
    }
    if (total.differing++ == 0) total.first = start + static_cast<Index>(i);
  }
}

}  // namespace

void Difference::add(std::span<const double> expected, std::span<const double> values,
                     std::optional<Tolerance> tolerance) {
  accumulate<std::uint64_t>(*this, expected, values, tolerance);
}

void Difference::add(std::span<const float> expected, std::span<const float> values,
                     std::optional<Tolerance> tolerance) {
  accumulate<std::uint32_t>(*this, expected, values, tolerance);
}

}  // namespace lockstep
