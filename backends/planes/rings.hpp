// Gives the versions of a schedule their rings of planes, for the wavefront kernel.
#pragma once

#include "backends/planes/schedule.hpp"

namespace lockstep::planes {

// `in_place`, a version shares the ring of the one that it replaces. That halves what passes
// through the caches.
struct RingTables {
  RingTables(const UpdateProgram& program, const Schedule& schedule, bool in_place);

  int slots = 0;  // of all rings
  std::vector<Sweep> sweeps;
  std::vector<RingUse> rings;
};

}  // namespace lockstep::planes
