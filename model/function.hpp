// A number that may vary with position or time.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>

namespace lockstep {

// Cheap to copy and safe to sample from several threads at once. A value depends on its argument
// alone, and is the same on every machine. It may be non-finite: whoever samples it checks.
class Function {
 public:
  using Sampler = std::function<void(std::span<const double> at, std::span<double> values)>;
  using Interval = std::pair<double, double>;

  Function(double constant = 0) : constant_(constant) {}
  // `measured` is the interval that a table covers; beyond it the table's end values hold.
  explicit Function(Sampler sampler, std::optional<Interval> measured = std::nullopt)
      : varying_(std::make_shared<const Varying>(Varying{std::move(sampler), measured})) {}

  std::optional<double> constant() const {
    return varying_ ? std::nullopt : std::optional(constant_);
  }
  std::optional<Interval> measured() const { return varying_ ? varying_->measured : std::nullopt; }

  // A call has a fixed cost of microseconds, so pass many points.
  void sample(std::span<const double> at, std::span<double> values) const {
    if (varying_) {
      varying_->sampler(at, values);
    } else {
      std::fill(values.begin(), values.end(), constant_);
    }
  }
  double operator()(double at) const {
    double value = 0;
    sample({&at, 1}, {&value, 1});
    return value;
  }

 private:
  struct Varying {
    Sampler sampler;
    std::optional<Interval> measured;
  };
  double constant_ = 0;
  std::shared_ptr<const Varying> varying_;
};

}  // namespace lockstep
