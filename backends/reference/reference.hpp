// The oracle: plain loops, one step at a time, that share no formula with the other backends.
#pragma once

#include "backends/backend.hpp"

namespace lockstep {

std::unique_ptr<Backend> make_reference_backend();

}  // namespace lockstep
