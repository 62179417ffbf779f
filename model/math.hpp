// Constants, and arithmetic that gives the same bits on every machine.
#pragma once

#include <limits>

#include "base/range.hpp"
#include "model/problem.hpp"

namespace lockstep {

constexpr double pi = 3.141592653589793;
constexpr double infinity = std::numeric_limits<double>::infinity();

struct Constants {
  double c = 1, eps0 = 1, mu0 = 1, hbar = 1, electron_mass = 1;
};

constexpr Constants constants_of(Units units) {
  if (units == Units::natural) return {};
  constexpr double c = 299792458;
  constexpr double eps0 = 8.8541878128e-12;
  return {c, eps0, 1 / (eps0 * c * c), 1.054571817e-34, 9.1093837015e-31};
}

constexpr double square(double value) { return value * value; }
Index floor_index(double value);
Index ceil_index(double value);

// The integer within 1e-9 (relative) of `count` if there is one, or else `count`.
double snapped_count(double count);

// The relative error that a few dozen operations on a config's numbers may leave.
constexpr double rounding_error = 64 * std::numeric_limits<double>::epsilon();

// The size of `count` equal parts of `whole`. It is `wanted` if that differs only by rounding, so
// that a number from the config keeps its bits, and yet a small change of `whole` is never lost.
double part_of(double whole, Index count, double wanted, double tolerance = rounding_error);

// The C library's results depend on the processor; these do not.
namespace portable {
double exp(double x);
double log(double x);
double sin(double x);
double cos(double x);
double atan2(double y, double x);
}  // namespace portable

// Sums term(i) for i in [0, count), in an order that `count` alone fixes. Short blocks keep the
// rounding error small, and four partial sums keep the adder busy.
template <class Term>
double sum_terms(Index count, const Term& term) {
  constexpr Index block = 1024;
  double total = 0;
  for (Index i = 0; i < count;) {
    const Index end = lesser(count, i + block);
    double a = 0, b = 0, c = 0, d = 0;
    for (; i + 4 <= end; i += 4) {
      a += term(i);
      b += term(i + 1);
      c += term(i + 2);
      d += term(i + 3);
    }
    for (; i < end; ++i) a += term(i);
    total += (a + b) + (c + d);
  }
  return total;
}

}  // namespace lockstep
