// One step of each scheme, written out apart from equations/: a slip in a shared formula would
// agree with itself on every backend.
#pragma once

#include <vector>

#include "equations/scheme.hpp"

namespace lockstep {

// A stretch of cells with its neighbours.
template <class T>
struct Stretch {
  std::vector<std::vector<T>> fields;
  std::vector<const T*> coefficients;  // for each cell; null beyond a wall
};

// Advances all but the `reach` cells at either end.
void step_stretch(Update update, Stretch<double>& stretch);
void step_stretch(Update update, Stretch<float>& stretch);

}  // namespace lockstep
