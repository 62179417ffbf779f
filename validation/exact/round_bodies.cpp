#include "validation/exact/round_bodies.hpp"

#include <array>
#include <cmath>

#include "model/math.hpp"

namespace lockstep::exact {
namespace {

// The square of the amplitude with which one partial wave is scattered, where x is k times the
// radius. Its radial part is r^power times a Bessel function of this order.
double partial_wave(double order, double power, double x, double index, double contrast) {
  const auto regular = [](double n, double z) { return std::cyl_bessel_j(n, z); };
  const auto singular = [](double n, double z) { return std::cyl_neumann(n, z); };
  const auto slope = [&](const auto& bessel, double z) {
    return (order + power) / z * bessel(order, z) - bessel(order + 1, z);
  };
  const auto mismatch = [&](const auto& outside) {
    return slope(outside, x) * regular(order, index * x) -
           index / contrast * outside(order, x) * slope(regular, index * x);
  };
  return square(mismatch(regular)) / (square(mismatch(regular)) + square(mismatch(singular)));
}

// Waves of a higher order pass the body by.
int highest_order(double x) { return static_cast<int>(x + 4 * std::cbrt(x)) + 6; }

constexpr std::size_t multipoles = 12;

// Entry k is the sum of z^(-2k) over the points z of the unit square lattice, but for 0. The first
// depends on the order of its terms, and is Rayleigh's. The others are the coefficients of
// Weierstrass's elliptic function over 2k - 1, and follow from its recurrence.
std::array<double, 2 * multipoles> lattice_sums() {
  std::array<double, 2 * multipoles> sums{0, pi, std::pow(std::tgamma(0.25), 8) / (960 * pi * pi)};
  const auto odd = [](std::size_t k) { return static_cast<double>(2 * k - 1); };
  for (std::size_t k = 4; k < sums.size(); ++k) {
    for (std::size_t m = 2; m + 2 <= k; ++m) sums[k] += odd(m) * sums[m] * odd(k - m) * sums[k - m];
    sums[k] *= 3 / (odd(k + 1) * odd(k) * static_cast<double>(k - 3));
  }
  return sums;
}

double binomial(std::size_t n, std::size_t k) {
  double product = 1;
  for (std::size_t i = 0; i < k; ++i)
    product *= static_cast<double>(n - i) / static_cast<double>(i + 1);
  return product;
}

}  // namespace

double sphere_cross_section(double radius, double k, double index) {
  const double x = k * radius;
  double sum = 0;
  for (int n = 1; n <= highest_order(x); ++n) {
    const double electric = partial_wave(n + 0.5, 0.5, x, index, square(index));
    const double magnetic = partial_wave(n + 0.5, 0.5, x, index, 1);
    sum += (2 * n + 1) * (electric + magnetic);
  }
  return 2 * pi / square(k) * sum;
}

double cylinder_cross_section(double radius, double k, double index, double contrast) {
  const double x = k * radius;
  double sum = 0;
  for (int n = 0; n <= highest_order(x); ++n)
    sum += (n == 0 ? 1 : 2) * partial_wave(n, 0, x, index, contrast);
  return 4 / k * sum;
}

// A rod answers the applied gradient, and the multipoles of all other rods, with multipoles of its
// own. Only odd orders arise, and repeated substitution finds them unless the rods nearly touch.
double rod_array_conductivity(double radius, double conductivity) {
  const auto sums = lattice_sums();
  const double response = (1 - conductivity) / (1 + conductivity);
  std::array<double, multipoles> moments{};
  for (int sweep = 0; sweep < 200; ++sweep) {
    for (std::size_t n = 0; n < multipoles; ++n) {
      double field = n == 0 ? 1 : 0;
      for (std::size_t m = 0; m < multipoles; ++m)
        field -= binomial(2 * (n + m) + 1, 2 * n + 1) * sums[n + m + 1] * moments[m];
      moments[n] = response * std::pow(radius, static_cast<double>(4 * n + 2)) * field;
    }
  }
  return 1 - 2 * pi * moments[0];
}

}  // namespace lockstep::exact
