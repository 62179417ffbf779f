// Devices that put their work off for as long as the events allow, so that a missing wait gives a
// wrong result without a GPU.
#pragma once

#include <cstdint>

#include "backends/backend.hpp"

namespace lockstep {

struct Delays {
  // If not 0, some queues also run ahead at random, which shows a write that overtakes a read.
  std::uint64_t seed = 0;
  bool peers = true;
  bool ignore_waits = false;  // the fault that they are there to show
};

// `count` of them, which compute on `inner`: a device whose queues work before they return.
Devices delayed_devices(const std::shared_ptr<Device>& inner, int count, const Delays& delays);

}  // namespace lockstep
