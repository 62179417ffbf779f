#include "model/monitors/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace lockstep::monitors {
namespace {

// The sum of every `stride`-th value, each turned by `angle` more than the last, by Horner's rule.
Complex turned_sum(std::span<const double> values, Index stride, double angle) {
  const Complex turn = rotation(angle);
  Complex sum;
  for (Index i = (std::ssize(values) - 1) / stride * stride; i >= 0; i -= stride)
    sum = sum * turn + values[to_size(i)];
  return sum;
}

std::vector<double> finite_samples(const Signals& signals, Signal signal, Index first, Index stride,
                                   Index count) {
  signal.must_be_finite = false;
  std::vector<double> values =
      Signals{signals.problem, signals.dt, {signal}}.sample(0, first, stride, count);
  std::ranges::replace_if(
      values, [](double value) { return !std::isfinite(value); }, 0);
  return values;
}

}  // namespace

std::vector<Complex> spectrum_of(const Signals& signals, const Signal& signal, Index steps,
                                 Index stride, std::span<const double> angles) {
  constexpr Index block = 4096;
  std::vector<Complex> sums(angles.size());
  for (Index first = 0; first < steps; first += block * stride) {
    const std::vector<double> values = finite_samples(
        signals, signal, first, stride, lesser(block, ceil_div(steps - first, stride)));
    if (std::ranges::all_of(values, [](double value) { return value == 0; })) continue;
    parallel_for(std::ssize(angles), [&](Index k) {
      const double angle = angles[to_size(k)];
      sums[to_size(k)] += turned_sum(values, 1, angle * real(stride)) *
                          rotation(angle * (real(first) + signal.lead));
    });
  }
  return sums;
}

// The second half fades out, so that a signal which goes on shows no edge.
SignalStart::SignalStart(const Signals& signals, const Signal& signal,
                         std::span<const double> angles) {
  constexpr double periods = 400;
  constexpr Index most_angles = 32;
  const Index count = lesser(std::ssize(angles), most_angles);
  // The lowest and the highest are always among those that are looked at.
  std::vector<double> sorted(angles.begin(), angles.end());
  std::ranges::sort(sorted);
  for (Index k = 0; k < count; ++k)
    angles_.push_back(sorted[to_size(k * (std::ssize(angles) - 1) / greater<Index>(count - 1, 1))]);
  const Index steps =
      ceil_index(std::clamp(periods * 2 * pi / std::ranges::min(angles), 0x1p12, 0x1p20));
  values_ = finite_samples(signals, signal, 0, 1, steps);
  for (Index n = steps / 2; n < steps; ++n) {
    double& value = values_[to_size(n)];
    if (value != 0) value *= square(square(portable::sin(pi * real(n) / real(steps))));
  }
  while (values_.size() > 1 && values_.back() == 0) values_.pop_back();
  for (const double value : values_) area_ += std::abs(value);
  spectrum_ = transform(1);
}

std::vector<Complex> SignalStart::transform(Index stride) const {
  std::vector<Complex> sums;
  for (const double angle : angles_)
    sums.push_back(real(stride) * turned_sum(values_, stride, angle * real(stride)));
  return sums;
}

bool SignalStart::allows(Index stride) const {
  const std::vector<Complex> sums = transform(stride);
  for (std::size_t k = 0; k < sums.size(); ++k) {
    if (!(std::norm(sums[k] - spectrum_[k]) <
          1e-10 * std::norm(spectrum_[k]) + square(3e-7 * area_)))
      return false;
  }
  return true;
}

std::optional<double> SignalStart::silent_angle() const {
  for (std::size_t k = 0; k < angles_.size(); ++k) {
    if (std::norm(spectrum_[k]) <= square(1e-3 * area_)) return angles_[k];
  }
  return std::nullopt;
}

Index SignalStart::peak_step() const {
  double rest = 0;
  for (const double value : values_) rest += 0.6 * square(value);
  Index step = 0;
  for (; rest > 0 && step < std::ssize(values_); ++step) rest -= square(values_[to_size(step)]);
  return step;
}

// Passes end at each sample, and most of their depths divide 12.
Index longest_stride(std::span<const SignalStart> starts, double largest_angle) {
  const Index most = floor_index(lesser(2 * pi / (2.2 * largest_angle), 1e6));
  const auto shorter = [](Index stride) {
    return stride > 12    ? greater<Index>(stride * 4 / 5 / 12, 1) * 12
           : stride == 12 ? 8
                          : stride / 2;
  };
  Index stride = greater<Index>(most / 12, 1) * 12;
  const auto is_allowed = [&](const SignalStart& start) { return start.allows(stride); };
  while (stride > 1 && (stride > most || !std::ranges::all_of(starts, is_allowed)))
    stride = shorter(stride);
  return stride;
}

}  // namespace lockstep::monitors
