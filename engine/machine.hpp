// What a rank runs on.
#pragma once

#include <string>

#include "backends/backend.hpp"
#include "engine/options.hpp"
#include "engine/ranks.hpp"

namespace lockstep {

class Trace;

struct Machine {
  Devices devices;
  Index memory = 0;       // the bytes that each of them may hold
  Index host_memory = 0;  // this rank's share
  int streams = 1;
  Index fuse = 0;
  Ranks* ranks = &solo();
  Trace* trace = nullptr;

  // `name` labels the queue in a trace.
  std::unique_ptr<Queue> make_queue(Device& device, const std::string& name) const;
  bool is_host() const { return devices.front()->info().is_host; }
  // "2 x NVIDIA H100"
  std::string description() const;
};

// Opens the devices that `options` name, or else one picked by local rank, and sets the number of
// threads. Throws if there is no such device.
Machine open_machine(Backend& backend, const RunOptions& options, Ranks& ranks);

}  // namespace lockstep
