// What the kernel of Fourier sums is given. This file is both C++ and OpenCL C.

// Along each axis there are `count` cells, with a gap of so many after the first `before_gap`.
// Positions and strides count values.
typedef struct FourierLaunch {
  Index cells;  // in all
  Index count[3], before_gap[3], gap[3];
  Index state_at, stride[3];  // of the first cell, and to the next along each axis
  Index phases_at, phases;
  Index sums_at;  // of [phase][cell]
} FourierLaunch;
