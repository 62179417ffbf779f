// The staggered leapfrog scheme of acoustics and of Maxwell's equations.
#pragma once

#include "equations/stage.hpp"

namespace lockstep {

// Fields: E (or p) at the cell's centre at step n; H (or v) on its left face at step n - 1/2; then
// for each pole its current J at n - 1/2 and its polarisation P at n, both scaled to units of E.
//
// Coefficients:
//   0, 1  what the difference of the other field takes from E, and from H
//   2, 3  if Lossy: the share of E, and of H, that a step keeps
//   4     with poles: what an absorber takes from E per unit of polarisation
//   then for each pole: the share of J that a step keeps, its drive by E, its restoring by P
template <bool Lossy, int Poles>
struct YeeUpdate {
  static_assert(Lossy || Poles == 0);
  static constexpr int fields = 2 + 2 * Poles;
  static constexpr int coefficients = Poles > 0 ? 5 + 3 * Poles : Lossy ? 4 : 2;
  static constexpr int stages = 2;
  LOCKSTEP_INLINE static constexpr Stage stage(int s) {
    return s == 0 ? Stage{0, 1, 0} : Stage{1, 0, 1};
  }

  template <int S, class V>
  LOCKSTEP_INLINE static void apply(V* cell, const V* near, const V* c) {
    if constexpr (S == 0) {
      cell[1] = mul_add(-c[1], near[0] - near[-1], kept<3>(cell[1], c));
    } else {
      V next = mul_add(-c[0], near[1] - near[0], kept<2>(cell[0], c));
      if constexpr (Poles > 0) polarise<0>(next, cell, c);
      cell[0] = next;
    }
  }

 private:
  template <int Share, class V>
  LOCKSTEP_INLINE static V kept(const V& value, const V* c) {
    if constexpr (Lossy) {
      return c[Share] * value;
    } else {
      return value;
    }
  }

  template <int Pole, class V>
  LOCKSTEP_INLINE static void polarise(V& next, V* cell, const V* c) {
    V& current = cell[2 + 2 * Pole];
    V& polarisation = cell[3 + 2 * Pole];
    const V* pole = c + 5 + 3 * Pole;
    current = mul_add(pole[0], current, mul_add(-pole[2], polarisation, pole[1] * cell[0]));
    next = next - mul_add(c[4], polarisation, current);
    polarisation = polarisation + current;
    if constexpr (Pole + 1 < Poles) polarise<Pole + 1>(next, cell, c);
  }
};

}  // namespace lockstep
