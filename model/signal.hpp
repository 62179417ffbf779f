// A source's or a wall's value at each step.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/problem.hpp"

namespace lockstep {

struct Signal {
  Function function;  // of t; the signal is 0 before t = 0
  std::string key;
  double lead = 0;  // step n takes it at (n + lead) dt

  // Its values for the steps first, first + stride, ... Throws RunError if one is not finite.
  std::vector<double> sample(const Problem& problem, double dt, Index first, Index stride,
                             Index count) const;
};

// A function's values at `count` evenly spaced points, or at a bounded selection of them.
class Survey {
 public:
  // For time: every point at first, then ever fewer, whatever `count` is.
  static Survey thinning(const Function& function, double first, double spacing, Index count);
  // For space: points spread evenly.
  static Survey even(const Function& function, double first, double spacing, Index count);

  // The first point from which on the magnitude stays within `share` of its peak.
  Index quiet_from(double share) const;
  // The root mean square of the phase that the function advances from one point to the next.
  double phase_step() const;

 private:
  Survey(const Function& function, double first, double spacing, std::vector<Index> points);

  std::vector<Index> points_;   // ends with `count`
  std::vector<double> values_;  // at each of the other points, and at the point after it
};

}  // namespace lockstep
