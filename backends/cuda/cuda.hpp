// The backend of raw CUDA kernels.
#pragma once

#include "backends/backend.hpp"

namespace lockstep {

std::unique_ptr<Backend> make_cuda_backend();

}  // namespace lockstep
