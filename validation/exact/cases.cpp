#include "validation/exact/cases.hpp"

#include <fmt/format.h>

#include <cmath>

namespace lockstep {
namespace exact {

void Trial::bound(const std::string& quantity, double error, double limit) {
  findings.push_back({example, quantity, std::abs(error), limit, std::abs(error) <= limit});
}

void Trial::order(const std::string& quantity, int expected, double coarse, double fine) {
  const double found = std::log2(std::abs(coarse / fine));
  bound(fmt::format("order of {} ({:.2f}), off {} by", quantity, found, expected), found - expected,
        0.2);
}

double largest_error(std::size_t count, const std::function<double(std::size_t)>& error) {
  double largest = count > 0 ? 0 : NAN;
  for (std::size_t i = 0; i < count; ++i) {
    const double size = std::abs(error(i));
    if (std::isnan(size) || size > largest) largest = size;
  }
  return largest;
}

double spread(std::span<const double> values) {
  const auto lowest = std::min_element(values.begin(), values.end());
  return largest_error(values.size(), [&](std::size_t i) { return values[i] - *lowest; });
}

const std::vector<double>& probe_series(const ExampleRun& run, const Probe& probe) {
  return run.datasets.at("/probes/" + probe.name);
}

std::span<const double> last_frame(const ExampleRun& run, const std::string& path) {
  return std::span(run.datasets.at(path)).last(to_size(run.model->grid.cells));
}

double end_time(const ExampleRun& run) { return run.datasets.at("/t").back(); }

std::string scaled_spacing(const ExampleRun& run, double factor) {
  return fmt::format("grid.spacing={}", run.model->grid.spacing * factor);
}

}  // namespace exact

std::vector<Finding> check_physics(const ExampleRunner& runner) {
  std::vector<Finding> findings;
  for (const auto& group :
       {exact::heat_cases(), exact::enthalpy_cases(), exact::wave_cases(), exact::quantum_cases(),
        exact::custom_cases(), exact::multidim_cases(), exact::open_space_cases()}) {
    for (const exact::CaseEntry& entry : group) {
      exact::Trial trial{runner, entry.example, findings};
      entry.check(trial);
    }
  }
  return findings;
}

}  // namespace lockstep
