// What the host machine offers this process.
#pragma once

#include <string>

#include "base/range.hpp"

namespace lockstep {

// Cores within the process's affinity mask and its control group's quota.
int usable_cores();

// Bytes that can still be allocated, within the control group's and the process's limits.
Index free_host_memory();

std::string processor_name();

// Seconds on a monotonic clock.
double clock_seconds();

}  // namespace lockstep
