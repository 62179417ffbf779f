// How a run is carried out. None of it changes a bit of the result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/range.hpp"

namespace lockstep {

// The config's `run:`.
struct RunOptions {
  std::string backend = "auto";
  std::vector<int> devices;           // empty: one device, picked by local rank
  int streams = 1;                    // for each device
  int threads = 0;                    // 0: this process's share of the cores
  Index fuse = 0;                     // steps per pass through memory; 0: the backend's choice
  std::optional<Index> memory_limit;  // bytes on each device
};

// The config's `checkpoint:`.
struct CheckpointOptions {
  std::optional<Index> every;
  std::optional<double> wall_time;

  bool wanted() const { return every || wall_time; }
};

}  // namespace lockstep
