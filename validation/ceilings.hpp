// What a device can do at best, measured on it.
#pragma once

#include "backends/backend.hpp"

namespace lockstep {

struct Ceilings {
  double bytes_per_s = 0;       // read plus written, in a large copy
  double operations_per_s = 0;  // 0 if the backend cannot measure it
};
// Uses at most `memory` bytes of it.
Ceilings measure_ceilings(Device& device, Index memory, Precision precision);

}  // namespace lockstep
