// Out of core: several devices made to look like one whose memory is the host's.
#pragma once

#include "engine/split/placement.hpp"

namespace lockstep {

// An advance sends slabs of its region through the machine's devices, and may work in place.
std::shared_ptr<Device> make_streamed_device(const Machine& machine, const Placement& placement);

}  // namespace lockstep
