// Visscher's staggered scheme for the Schrödinger equation.
#pragma once

#include "equations/stage.hpp"

namespace lockstep {

// Fields: the real part at step n and the imaginary part at step n - 1/2.
//
// Coefficients: the cell's row of H dt / hbar, as minus its right entry, minus its left entry and
// its diagonal; if Absorbing, then the share of either part that a step keeps.
template <bool Absorbing>
struct VisscherUpdate {
  static constexpr int fields = 2;
  static constexpr int coefficients = Absorbing ? 4 : 3;
  static constexpr int stages = 2;
  LOCKSTEP_INLINE static constexpr Stage stage(int s) { return {s, 1, 1}; }

  template <int S, class V>
  LOCKSTEP_INLINE static void apply(V* cell, const V* near, const V* c) {
    V& part = cell[1 - S];
    if constexpr (Absorbing) part = c[3] * part;
    if constexpr (S == 0) {
      part = mul_add(-c[2], near[0], mul_add(c[0], near[1], mul_add(c[1], near[-1], part)));
    } else {
      part = mul_add(c[2], near[0], mul_add(-c[0], near[1], mul_add(-c[1], near[-1], part)));
    }
  }
};

}  // namespace lockstep
