#include "model/signal.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/parallel.hpp"
#include "model/math.hpp"

namespace lockstep {

std::vector<double> Signals::sample(Index signal, Index first, Index stride, Index count) const {
  const auto& [function, key, lead, scale, gain, means, must_be_finite] = list[to_size(signal)];
  std::vector<double> times(to_size(count));
  for (Index i = 0; i < count; ++i) times[to_size(i)] = (real(first + i * stride) + lead) * dt;
  const auto early = to_size(std::lower_bound(times.begin(), times.end(), 0.0) - times.begin());
  std::vector<double> values(times.size());
  function.sample(std::span(times).subspan(early), std::span(values).subspan(early));
  for (Index i = 0; must_be_finite && i < count; ++i) {
    if (std::isfinite(values[to_size(i)])) continue;
    throw RunError(problem->about(
        key, fmt::format("is {} at step {} (t = {:g}), but must be finite throughout the run",
                         values[to_size(i)], first + i * stride, times[to_size(i)])));
  }
  if (means) means->correct(first, stride, values);
  for (double& value : values) value *= scale;
  return values;
}

std::vector<double> Signals::sample(Range steps) const {
  constexpr Index block_steps = 8192;
  const Index count = std::ssize(list) + generated.count;
  std::vector<double> values(to_size(steps.size() * count));
  if (generated.count > 0) generated.fill(steps, values.data() + list.size(), count);
  parallel_for(list.empty() ? 0 : ceil_div(steps.size(), block_steps), [&](Index block) {
    const Index skipped = block * block_steps;
    const Index size = lesser(block_steps, steps.size() - skipped);
    for (Index signal = 0; signal < std::ssize(list); ++signal) {
      Index at = skipped * count + signal;
      for (const double value : sample(signal, steps.begin + skipped, 1, size)) {
        values[to_size(at)] = value;
        at += count;
      }
    }
  });
  return values;
}

void Signals::check_tables(Index steps, std::vector<std::string>& warnings) const {
  const double end = real(steps) * dt;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto table = list[i].function.measured();
    if (!table || (table->first <= dt && table->second >= end - dt)) continue;
    if (i > 0 && list[i - 1].key == list[i].key) continue;
    warnings.push_back(problem->about(
        list[i].key, fmt::format("the table covers t = {:g} to {:g}, but the run spans 0 to "
                                 "{:g}; beyond the table its end values hold. Lengthen it, or "
                                 "check the unit and the start of its times with `lockstep check`",
                                 table->first, table->second, end)));
  }
}

Survey::Survey(const Function& function, double first, double spacing, std::vector<Index> points)
    : points_(std::move(points)), values_(2 * (points_.size() - 1)) {
  std::vector<double> at(values_.size());
  for (std::size_t i = 0; i < at.size(); ++i) {
    at[i] = first + real(points_[i / 2] + static_cast<Index>(i % 2)) * spacing;
  }
  function.sample(at, values_);
  // Whoever uses these values reports the ones that are not finite.
  for (double& value : values_) {
    if (!std::isfinite(value)) value = 0;
  }
}

Survey Survey::thinning(const Function& function, double first, double spacing, Index count) {
  std::vector<Index> points;
  for (Index point = 0; point < count; point += 1 + point / 2048) points.push_back(point);
  points.push_back(count);
  return {function, first, spacing, std::move(points)};
}

Survey Survey::even(const Function& function, double first, double spacing, Index count) {
  std::vector<Index> points;
  for (Index point = 0; point < count; point += 1 + count / 65536) points.push_back(point);
  points.push_back(count);
  return {function, first, spacing, std::move(points)};
}

double Survey::phase_step() const {
  double changes = 0;
  double squares = 0;
  for (std::size_t i = 0; i + 1 < points_.size(); ++i) {
    const double weight = real(points_[i + 1] - points_[i]);
    changes += weight * square(values_[2 * i + 1] - values_[2 * i]);
    squares += weight * (square(values_[2 * i]) + square(values_[2 * i + 1])) / 2;
  }
  return squares > 0 ? 2 * std::asin(lesser(1.0, std::sqrt(changes / squares) / 2)) : 0;
}

}  // namespace lockstep
