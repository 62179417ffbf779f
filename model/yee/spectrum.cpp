#include "model/yee/spectrum.hpp"

#include <fmt/format.h>

#include <cmath>
#include <complex>

#include "model/math.hpp"

namespace lockstep {
namespace {

using Complex = std::complex<double>;

// The library's division and root are free to round differently from one machine to the next.
double squared(Complex z) { return square(z.real()) + square(z.imag()); }
Complex inverse(Complex z) { return std::conj(z) / squared(z); }
Complex root(Complex z) {
  const double larger = std::sqrt((std::sqrt(squared(z)) + std::abs(z.real())) / 2);
  if (larger == 0) return 0;
  const double smaller = z.imag() / (2 * larger);
  return z.real() >= 0 ? Complex(larger, smaller)
                       : Complex(std::abs(smaller), std::copysign(larger, z.imag()));
}

// exp(-i angle): what time does to a wave.
Complex turn(double angle) { return {portable::cos(angle), -portable::sin(angle)}; }

// What a cell's width does to a wave that travels right, if a step multiplies it by q.
Complex cell_factor(const yee::Cell& cell, Complex q) {
  const Complex back = std::conj(q);
  const Complex response = e_response(cell, q);
  // 4 sin^2(k dx / 2)
  const Complex bend = -response * (1.0 - cell.h_kept * back) / (cell.e_gain * cell.h_gain);
  const Complex cosine = 1.0 - bend / 2.0;
  const Complex i_sine = Complex(0, 1) * root(bend * (1.0 - bend / 4.0));
  // The two roots multiply to 1. Unless both lie on the unit circle, the smaller is the one.
  const Complex forward = cosine + i_sine;
  const Complex backward = cosine - i_sine;
  if (std::abs(squared(forward) - 1) < 1e-9) return forward;
  return inverse(squared(forward) > squared(backward) ? forward : backward);
}

Band checked_band(const Problem& problem) {
  const SpectrumRequest request = problem.spectrum.value_or(SpectrumRequest{});
  if (!(request.from > 0)) throw problem.error("spectrum.from", "must be positive");
  if (!(request.to > 0)) throw problem.error("spectrum.to", "must be positive");
  if (request.points < 1 || request.points > limits::wavelengths) {
    throw problem.error("spectrum.points",
                        fmt::format("must be from 1 to {}", limits::wavelengths));
  }
  const auto refuse = [&](bool given, const std::string& key) {
    if (given) throw problem.error(key, "`spectrum` sets this up itself; leave it out");
  };
  refuse(problem.boundary.has_value(), "boundary");
  refuse(!problem.sources.empty(), "sources");
  refuse(!problem.initial.empty(), "initial");
  for (const Layer& layer : problem.layers) {
    if (layer.initial) refuse(!layer.initial->empty(), layer.key + ".initial");
  }
  return static_cast<const Band&>(request);
}

}  // namespace

Complex e_response(const yee::Cell& cell, Complex q) {
  const Complex back = std::conj(q);
  Complex response = q - cell.e_kept;
  for (int k = 0; k < cell.pole_count; ++k) {
    const yee::Cell::Pole& pole = cell.poles[to_size(k)];
    response += pole.drive * inverse(1.0 - pole.kept * back + pole.restoring * inverse(q - 1.0));
  }
  return response;
}

SpectrumPlan::SpectrumPlan(const Problem& problem)
    : band_(checked_band(problem)),
      light_speed_(constants_of(problem.units).c),
      pulse_(lesser(omega_of(band_.from), omega_of(band_.to)), highest_omega()),
      incident_(yee::bulk_of(problem, incident_of(problem))),
      substrate_(yee::bulk_of(problem, substrate_of(problem))) {
  if (!yee::Medium(incident_.row.data(), incident_.slots).is_transparent()) {
    throw problem.error(key_of(incident_of(problem)),
                        "the incident medium must not absorb, or R and T have no meaning; make it "
                        "a layer, and give a lossless `spectrum.incident`");
  }
}

double SpectrumPlan::omega_of(double point) const {
  return band_.in_hertz ? 2 * pi * point : 2 * pi * light_speed_ / point;
}

double SpectrumPlan::highest_omega() const {
  return greater(omega_of(band_.from), omega_of(band_.to));
}

double SpectrumPlan::wavelength(Index i) const {
  return band_.in_hertz ? light_speed_ / band_.at(i) : band_.at(i);
}

// A matched layer damps a wave in proportion to its real index. In a metal, which has little of
// that, the wave must fade by itself.
double SpectrumPlan::substrate_depth(double absorption) const {
  constexpr double wanted = 12;  // the logarithm of the damping there and back
  if (substrate_.slots == 0) return 0;
  const yee::Medium medium(substrate_.row.data(), substrate_.slots);
  double depth = 0;
  for (Index i = 0; i < band_.points; ++i) {
    const auto [re, im] = medium.permittivity_at(omega(i));
    const Complex index = root(Complex(re, im) / medium[yee::permittivity]);
    const double shortfall = wanted - absorption * index.real();
    if (!(shortfall > 0)) continue;
    const double fading = 2 * index.imag() * omega(i) / medium.speed();
    depth = greater(depth, lesser(shortfall / fading, 2 * wavelength(i)));
  }
  return depth;
}

yee::Cell SpectrumPlan::cell_of(const yee::Bulk& bulk) const {
  return {yee::Medium(bulk.row.data(), bulk.slots), dt_, dx_};
}

void SpectrumPlan::discretise(const Problem& problem, double dt, double dx, double depth) {
  dt_ = dt;
  dx_ = dx;
  depth_ = depth;
  const yee::Cell cell = cell_of(incident_);
  const Index stride = cell.pole_count > 0 ? 1 : greater(Index{1}, band_.points - 1);
  for (Index i = 0; i < band_.points; i += stride) {
    const double angle = omega(i) * dt;
    if (angle < pi && std::abs(squared(cell_factor(cell, turn(angle))) - 1) < 1e-9) continue;
    throw problem.error("spectrum", fmt::format("a wavelength of {:g} does not travel in the "
                                                "incident medium on a grid of spacing {:g}; check "
                                                "the units, or refine the grid",
                                                wavelength(i), dx));
  }
}

// A sheet in one cell sends a wave each way, and the two together make the step in H that it needs.
Complex SpectrumPlan::response(double angle, double cells) const {
  const yee::Cell cell = cell_of(incident_);
  const Complex q = turn(angle);
  const Complex z = cell_factor(cell, q);
  const Complex amplitude =
      turn(angle / 2) * (1.0 - std::conj(q)) * inverse(cell.h_gain * (inverse(z) - z));
  return amplitude * turn(-cells * portable::atan2(z.imag(), z.real()));
}

Index SpectrumPlan::longest_stride() const {
  return floor_index(std::clamp(pulse_.longest_sampling() / dt_, 1.0, real(limits::steps)));
}

std::vector<double> SpectrumPlan::rotations(Index stride) const {
  std::vector<double> parts(to_size(2 * band_.points));
  for (Index i = 0; i < band_.points; ++i) {
    const Complex rotation = turn(omega(i) * real(stride) * dt_);
    parts[to_size(i)] = rotation.real();
    parts[to_size(band_.points + i)] = rotation.imag();
  }
  return parts;
}

// Horner's rule. It leaves a phase on each wavelength's sums that is the same for all taps.
void SpectrumPlan::add_sample(std::span<const double> rotations,
                              const std::array<double, taps>& values,
                              std::span<double> sums) const {
  const std::size_t points = to_size(band_.points);
  double* re = sums.data();
  for (const double value : values) {
    double* im = re + points;
    for (std::size_t i = 0; i < points; ++i) {
      const double turned = re[i] * rotations[i] - im[i] * rotations[points + i];
      im[i] = re[i] * rotations[points + i] + im[i] * rotations[i];
      re[i] = turned + value;
    }
    re += 2 * points;
  }
}

std::array<double, 2> SpectrumPlan::powers(std::span<const double> sums, Index i) const {
  const auto at_tap = [&](Index tap) {
    const Index re = 2 * tap * band_.points + i;
    return Complex(sums[to_size(re)], sums[to_size(re + band_.points)]);
  };
  const yee::Cell incident = cell_of(incident_);
  const yee::Cell substrate = cell_of(substrate_);
  const Complex q = turn(omega(i) * dt_);
  const Complex z = cell_factor(incident, q);
  const Complex beyond = cell_factor(substrate, q);

  // H gives E one cell earlier. A tap of that E would do, but on a fine grid the two would differ
  // by less than their errors.
  const Complex later = at_tap(0);
  const Complex earlier = later + at_tap(1) * (q - incident.h_kept) / incident.h_gain;
  // They are a z + b / z and a + b. A wave's flux goes as |E|^2 Im z / mu.
  const double split = square(2 * z.imag());
  const double forward = squared(later - earlier * std::conj(z)) / split;
  const double backward = squared(earlier * z - later) / split;
  const double lost_on_the_way = portable::exp(-depth_ * portable::log(squared(beyond)));
  const double passed = squared(at_tap(2)) * beyond.imag() * substrate.h_gain * lost_on_the_way;
  return {backward / forward, passed / (forward * z.imag() * incident.h_gain)};
}

}  // namespace lockstep
