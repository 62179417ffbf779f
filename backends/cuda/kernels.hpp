// The addresses of the kernels, for cudaLaunchKernel.
#pragma once

#include "equations/scheme.hpp"

namespace lockstep {

// Each of these kernels takes one KernelArguments.
const void* cuda_tiled_kernel(BuiltIn update, Precision precision);
const void* cuda_plain_kernel(BuiltIn update, Precision precision);
// This one takes a PlaneArguments. `number` is a PlaneProgram::compiled_number.
const void* cuda_plane_kernel(std::size_t number, bool streaming);
// This one takes a FourierLaunch, and pointers to the state, the phases and the sums.
const void* cuda_fourier_kernel(Precision precision);
// This one takes a double, and a pointer to one value of its precision.
const void* cuda_peak_flops_kernel(Precision precision);

}  // namespace lockstep
