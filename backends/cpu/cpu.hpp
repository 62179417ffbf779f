// The backend of SIMD kernels and threads.
#pragma once

#include "backends/backend.hpp"

namespace lockstep {

// The instruction sets that this build and this processor share, the best first.
std::vector<std::string> cpu_targets();

// Uses `target`, one of cpu_targets(), or else the best.
std::unique_ptr<Backend> make_cpu_backend(const std::string& target = "");

}  // namespace lockstep
