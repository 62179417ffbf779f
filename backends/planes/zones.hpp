// A scheme's zones, as kernels see them.
#pragma once

#include "backends/planes/arguments.hpp"

namespace lockstep::planes {

// Sets what every launch has of them, and appends the profiles to `values`. Returns the table of
// the planes' ranks.
std::vector<int> describe_zones(const Subdomain& subdomain, std::vector<double>& values,
                                PlaneLaunch& launch);

// Sets where their fields lie in the buffers of one launch.
void place_confined_fields(const Scheme& scheme, PlaneLaunch& launch);

}  // namespace lockstep::planes
