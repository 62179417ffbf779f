// The kernel of Fourier sums, with a thread for each cell. This file is both C++ and OpenCL C.

// Where one of the cells lies in the state.
LOCKSTEP_INLINE Index sampled_position(const FourierLaunch* launch, Index cell) {
  Index position = launch->state_at;
  for (int axis = 2; axis >= 0; --axis) {
    const Index rank = cell % launch->count[axis];
    position +=
        (rank + (rank < launch->before_gap[axis] ? 0 : launch->gap[axis])) * launch->stride[axis];
    cell /= launch->count[axis];
  }
  return position;
}

// Several sums are loaded before any is stored, so that they wait for memory together.
LOCKSTEP_INLINE void add_to_sums(const FourierLaunch* launch, Index cell, GLOBAL const real* state,
                                 GLOBAL const real* phases, GLOBAL real* sums) {
  enum { TOGETHER = 8 };
  if (cell >= launch->cells) return;
  const real value = state[sampled_position(launch, cell)];
  for (Index first = 0; first < launch->phases; first += TOGETHER) {
    GLOBAL real* own = sums + launch->sums_at + first * launch->cells + cell;
    real next[TOGETHER] = {0};
    for (int k = 0; k < TOGETHER; ++k) {
      if (first + k < launch->phases)
        next[k] = mul_add(value, phases[launch->phases_at + first + k], own[k * launch->cells]);
    }
    for (int k = 0; k < TOGETHER; ++k) {
      if (first + k < launch->phases) own[k * launch->cells] = next[k];
    }
  }
}
