// A source's or a wall's value at each step.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/problem.hpp"
#include "model/step_means.hpp"

namespace lockstep {

struct Signal {
  Function function;  // of t; the signal is 0 before t = 0
  std::string key;
  double lead = 0;   // step n takes it at (n + lead) dt
  double scale = 1;  // multiplies the function
  // A limit on how far a lasting change of 1 can move the field, if the equation knows one.
  std::optional<double> gain = {};
  // If set, steps that do not resolve the function take its mean. `lead` must then be 0.
  std::shared_ptr<const StepMeans> means = {};
  // False for a part of a user's formula, which may lie in a branch that is not taken.
  bool must_be_finite = true;

  // Sets `means`, unless the function is constant. Heat adds up, so what a step must get right is
  // the signal's integral.
  void average_where_needed(double dt, double rest) {
    if (!function.constant()) means = std::make_shared<StepMeans>(function, dt, rest);
  }
};

// Further signals, which are made together.
struct GeneratedSignals {
  int count = 0;
  // Fills them in a row for each step. It is thread-safe, and fastest if steps come in order.
  std::function<void(Range steps, double* first_row, Index row_size)> fill = {};
};

// The signals of a scheme. Sampling throws RunError, with the step and the key, for a value that is
// not finite.
struct Signals {
  std::shared_ptr<const Problem> problem;
  double dt = 0;
  std::vector<Signal> list;
  GeneratedSignals generated = {};  // they follow the list

  // One signal's values for the steps first, first + stride, ...
  std::vector<double> sample(Index signal, Index first, Index stride = 1, Index count = 1) const;
  // All their values, as [step][signal].
  std::vector<double> sample(Range steps) const;
  // Appends a warning for each table that does not cover a run of so many steps.
  void check_tables(Index steps, std::vector<std::string>& warnings) const;
};

// A function's values at `count` evenly spaced points, or at a bounded selection of them.
class Survey {
 public:
  // For time: every point at first, then ever fewer, whatever `count` is.
  static Survey thinning(const Function& function, double first, double spacing, Index count);
  // For space: points spread evenly.
  static Survey even(const Function& function, double first, double spacing, Index count);

  // The root mean square of the phase that the function advances from one point to the next.
  double phase_step() const;

 private:
  Survey(const Function& function, double first, double spacing, std::vector<Index> points);

  std::vector<Index> points_;   // ends with `count`
  std::vector<double> values_;  // at each of the other points, and at the point after it
};

}  // namespace lockstep
