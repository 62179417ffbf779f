// What a point update is made of.
//
// An update is a struct with
//   fields, coefficients    how many values of each kind a cell has
//   stages, stage(s)        the ordered stages of one step, and what each reads of its neighbours
//   apply<s>(cell, near, c) stage s for one cell
// `cell` holds the cell's fields and is changed in place. near[k] is field stage(s).reads of the
// cell k places to the right, as it was before the stage. `c` holds the cell's coefficients.
//
// apply is branch-free and uses only + - * and mul_add, so that its value type may be a scalar, a
// SIMD vector or a symbol. A cell whose fields and coefficients are all +0 must stay +0: that is
// how kernels treat cells beyond a wall.
#pragma once

#include "base/range.hpp"

namespace lockstep {

struct Stage {
  int reads;  // the one field whose neighbours it needs
  int left;   // how many of them on each side
  int right;
};

// a * b + c, rounded once.
LOCKSTEP_INLINE double mul_add(double a, double b, double c) { return __builtin_fma(a, b, c); }
LOCKSTEP_INLINE float mul_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

// How many cells to either side one step of U reads.
template <class U>
LOCKSTEP_INLINE constexpr int reach_of() {
  int left = 0;
  int right = 0;
  for (int s = 0; s < U::stages; ++s) {
    left += U::stage(s).left;
    right += U::stage(s).right;
  }
  return greater(left, right);
}

// Sources and taps touch only the first fields of a cell.
template <class U>
constexpr int open_fields = U::fields < 2 ? U::fields : 2;

}  // namespace lockstep
