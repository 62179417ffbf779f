// Forward Euler for the heat equation.
#pragma once

#include "equations/stage.hpp"

namespace lockstep {

// Field: u. Coefficients: the Fourier numbers towards the right and the left neighbour, and, if
// Heated, the rise per step.
//
// Written in differences: neighbours share a subtraction, and a constant field stays exact.
template <bool Heated>
struct HeatUpdate {
  static constexpr int fields = 1;
  static constexpr int coefficients = Heated ? 3 : 2;
  static constexpr int stages = 1;
  LOCKSTEP_INLINE static constexpr Stage stage(int /*s*/) { return {0, 1, 1}; }

  template <int S, class V>
  LOCKSTEP_INLINE static void apply(V* cell, const V* near, const V* c) {
    cell[0] = mul_add(c[0], near[1] - near[0], mul_add(-c[1], near[0] - near[-1], near[0]));
    if constexpr (Heated) cell[0] = cell[0] + c[2];
  }
};

}  // namespace lockstep
