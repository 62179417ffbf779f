// Problems with exact answers, and how close a run of each must come.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/model.hpp"

namespace lockstep {

// One error of one case. It passes if `value` is at most `limit`.
struct Finding {
  std::string name, quantity;
  double value = 0;
  double limit = 0;
  bool passed = false;
};

struct ExampleRun {
  std::shared_ptr<const Model> model;
  // By path, flattened, and cut to what was written.
  std::map<std::string, std::vector<double>> datasets;
};

// Runs configs/<example>.yaml with overrides of the form "key.path=value".
using ExampleRunner = std::function<ExampleRun(const std::string& example,
                                               const std::vector<std::string>& overrides)>;

// Runs every case.
std::vector<Finding> check_physics(const ExampleRunner& runner);

// The rest is what the files of cases share.
namespace exact {

// What a case is given: it runs its example, and bounds the errors of the result.
struct Trial {
  const ExampleRunner& runner;
  std::string example;
  std::vector<Finding>& findings;

  ExampleRun run(const std::vector<std::string>& overrides = {}) const {
    return runner(example, overrides);
  }
  // A NaN fails.
  void bound(const std::string& quantity, double error, double limit);
  // From the errors with a spacing or a step, and with half of it.
  void order(const std::string& quantity, int expected, double coarse, double fine);
  void second_order(const std::string& quantity, double coarse, double fine) {
    order(quantity, 2, coarse, fine);
  }
};

struct CaseEntry {
  const char* example;
  void (*check)(Trial&);
};
std::vector<CaseEntry> heat_cases();
std::vector<CaseEntry> enthalpy_cases();
std::vector<CaseEntry> wave_cases();
std::vector<CaseEntry> quantum_cases();
std::vector<CaseEntry> custom_cases();
std::vector<CaseEntry> multidim_cases();
std::vector<CaseEntry> open_space_cases();

// The largest magnitude of error(i) over [0, count); NaN if any is, or if there are none.
double largest_error(std::size_t count, const std::function<double(std::size_t)>& error);
// The largest minus the smallest.
double spread(std::span<const double> values);

const std::vector<double>& probe_series(const ExampleRun& run, const Probe& probe);
// The last frame of a field at cell centres.
std::span<const double> last_frame(const ExampleRun& run, const std::string& path);
double end_time(const ExampleRun& run);
// The override that scales the spacing of a run whose config gives `grid.spacing`.
std::string scaled_spacing(const ExampleRun& run, double factor);

}  // namespace exact
}  // namespace lockstep
