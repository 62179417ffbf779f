#include "model/waveforms.hpp"

#include <array>
#include <cmath>

#include "model/math.hpp"

namespace lockstep {
namespace {

// The pulse's Gaussian window is cut off this many standard deviations from its peak.
constexpr double window = 5;

// Limits on a waveform's magnitude and on its second derivative.
struct Envelope {
  double height, curvature;
};

// `beyond` gives the envelope of all times that are at least so far from `peak`.
Function with_envelope(const Function::Sampler& sampler, double peak,
                       const std::function<Envelope(double distance)>& beyond) {
  const auto bounds = [=](double from, double to) {
    const auto [height, curvature] = beyond(greater(0.0, greater(from - peak, peak - to)));
    std::array<double, 2> ends{};
    sampler(std::array{from, to}, ends);
    const double bulge = curvature * square(to - from) / 8;
    return Bounds{greater(-height, lesser(ends[0], ends[1]) - bulge),
                  lesser(height, greater(ends[0], ends[1]) + bulge), curvature, 0};
  };
  return Function(Function::Definition{sampler, bounds});
}

}  // namespace

Function ricker_wavelet(double frequency, double amplitude) {
  const auto exponent_at = [](double periods) {
    constexpr double underflow = 750;  // exp(-750) is 0, which must not meet an infinite factor.
    return lesser(square(pi * periods), underflow);
  };
  const auto sampler = [=](std::span<const double> at, std::span<double> values) {
    for (std::size_t i = 0; i < at.size(); ++i) {
      const double exponent = exponent_at(frequency * at[i] - 1.5);
      values[i] = amplitude * (1 - 2 * exponent) * portable::exp(-exponent);
    }
  };
  return with_envelope(sampler, 1.5 / frequency, [=](double distance) {
    const double exponent = exponent_at(frequency * distance);
    const double height =
        std::abs(amplitude) * (exponent < 1 ? 1 : (1 + 2 * exponent) * portable::exp(-exponent));
    return Envelope{height, height * square(pi * frequency) * (6 + 4 * exponent)};
  });
}

Function band_pulse(double lowest, double highest, double amplitude) {
  const Pulse pulse(2 * pi * lowest, 2 * pi * highest);
  return pulse.scaled(amplitude / pulse.peak());
}

// The lower edge ends short of zero frequency, unless so wide a band would make the pulse too long.
Pulse::Pulse(double lowest, double highest, double steepness)
    : centre_((lowest + highest) / 2),
      half_width_((highest - lowest) / 2),
      edge_(greater(lowest, highest / 20) / steepness) {}

double Pulse::duration() const { return 2 * window / edge_; }
double Pulse::energy() const { return lesser(pi / half_width_, std::sqrt(pi) / edge_) / 2; }
double Pulse::longest_sampling() const { return pi / (centre_ + half_width_ + 3.5 * edge_); }

// It is odd about its peak, so it leaves no static field behind.
Function Pulse::scaled(double amplitude) const {
  const auto sampler = [amplitude, pulse = *this](std::span<const double> at,
                                                  std::span<double> values) {
    const double peak = pulse.duration() / 2;
    for (std::size_t i = 0; i < at.size(); ++i) {
      const double t = at[i] - peak;
      const double beat = pulse.half_width_ * t;
      values[i] = std::abs(t) >= peak ? 0
                                      : amplitude * portable::sin(pulse.centre_ * t) *
                                            (beat == 0 ? 1 : portable::sin(beat) / beat) *
                                            portable::exp(-square(pulse.edge_ * t) / 2);
    }
  };
  return with_envelope(sampler, duration() / 2, [amplitude, pulse = *this](double distance) {
    if (distance >= pulse.duration() / 2) return Envelope{0, 0};
    const double height = std::abs(amplitude) * portable::exp(-square(pulse.edge_ * distance) / 2);
    const double fastest = pulse.centre_ + pulse.half_width_ + window * pulse.edge_;
    return Envelope{height, height * square(fastest)};
  });
}

// The first half period after the middle holds the largest value, and has no other maximum, so a
// ternary search finds it.
double Pulse::peak() const {
  const Function signal = scaled(1);
  double left = duration() / 2;
  double right = left + pi / centre_;
  for (int i = 0; i < 50; ++i) {
    const double third = (right - left) / 3;
    if (signal(left + third) < signal(right - third)) {
      left += third;
    } else {
      right -= third;
    }
  }
  return signal(left);
}

}  // namespace lockstep
