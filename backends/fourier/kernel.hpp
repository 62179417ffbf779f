// The kernel of Fourier sums as a C++ template.
#pragma once

#include "backends/backend.hpp"
#include "equations/stage.hpp"

namespace lockstep {

#define GLOBAL
template <class real>
struct FourierKernel {
#include "backends/fourier/skeleton.hpp"
};
#undef GLOBAL

}  // namespace lockstep
