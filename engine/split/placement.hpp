// Decides whether a scheme stays on the devices or streams through them.
#pragma once

#include <optional>

#include "engine/machine.hpp"
#include "engine/split/partition.hpp"

namespace lockstep {

// Out of core, the host holds the state, and slabs of it visit the devices' queues in turn.
struct Streaming {
  int lanes = 0;         // the queues of each device
  Index slab_cells = 0;  // without halos
  Index depth = 0;       // steps a visit
  Index kept_bytes = 0;  // what a device may spend on keeping slabs' programs between visits
};

struct Placement {
  Partition partition;
  Index window = 1;  // the most steps whose signals and samples are held at once
  std::optional<Streaming> streaming;
  // Whether each part has a third buffer, so that stepping goes on while a frame is downloaded.
  bool spare = false;
};

// About what `cells` of a scheme need on a device: two buffers, the program's tables and the sums.
double device_bytes(const Scheme& scheme, Index cells);

// All ranks call it, and get the same but for `spare`. Throws RunError, with the sizes, if the
// scheme fits nowhere. `stops` says whether the run reads its state on the way.
Placement place(const Scheme& scheme, Index steps, const Machine& machine, bool stops = false);

// Out of core, the machine's devices are made to look like one whose memory is the host's. A pass
// on it sends slabs of its region through them, and may work in place.
std::shared_ptr<Device> make_streamed_device(const Machine& machine, const Placement& placement);

}  // namespace lockstep
