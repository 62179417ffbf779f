// One step of each scheme, written out apart from equations/: a slip in a shared formula would
// agree with itself on every backend.
#pragma once

#include <vector>

#include "equations/program.hpp"
#include "equations/scheme.hpp"

namespace lockstep {

// A stretch of cells, or of planes of cells, with its neighbours.
template <class T>
struct Stretch {
  std::vector<std::vector<T>> fields;  // a confined one has all cells too
  std::vector<const T*> coefficients;  // for each cell; null beyond a wall
  Index first_cell = 0;
  const T* signals = nullptr;  // of the step
  Index cells = 0;             // of the scheme, along x
  std::array<Index, 2> across{1, 1};
  std::array<bool, 2> periodic_across{};
  const Scheme* scheme = nullptr;  // for its zones and profiles
  // Is called with each field as soon as the step has changed it for the last time.
  std::function<void(int field)> on_complete = [](int) {};
};

// Advances all but the `reach` cells at either end.
void step_stretch(BuiltIn update, Stretch<double>& stretch);
void step_stretch(BuiltIn update, Stretch<float>& stretch);
// The same in two and three dimensions.
void step_planes(const Physics& physics, Stretch<double>& stretch);
void step_planes(const Physics& physics, Stretch<float>& stretch);
// The same for a user's update.
template <class T>
void step_formulas(const UpdateFormulas& formulas, Stretch<T>& stretch);
// The same for any other, in 1D. Its scratch fields are left after its own.
template <class T>
void step_graphs(const UpdateProgram& program, Stretch<T>& stretch);

}  // namespace lockstep
