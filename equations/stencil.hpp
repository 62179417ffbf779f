// A weighted sum of neighbours.
#pragma once

#include "equations/stage.hpp"

namespace lockstep {

// Field: u. Coefficients: the weights, leftmost first.
template <int Radius>
struct StencilUpdate {
  static constexpr int fields = 1;
  static constexpr int coefficients = 2 * Radius + 1;
  static constexpr int stages = 1;
  LOCKSTEP_INLINE static constexpr Stage stage(int /*s*/) { return {0, Radius, Radius}; }

  template <int S, class V>
  LOCKSTEP_INLINE static void apply(V* cell, const V* near, const V* c) {
    cell[0] = sum_to<2 * Radius>(near - Radius, c);
  }

 private:
  template <int Last, class V>
  LOCKSTEP_INLINE static V sum_to(const V* values, const V* weights) {
    if constexpr (Last == 0) {
      return weights[0] * values[0];
    } else {
      return mul_add(weights[Last], values[Last], sum_to<Last - 1>(values, weights));
    }
  }
};

}  // namespace lockstep
