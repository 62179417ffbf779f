// Cuts a plane into patches, and a pass into tiles.
#pragma once

#include "backends/backend.hpp"
#include "backends/planes/schedule.hpp"
#include "backends/planes/streaming.hpp"

namespace lockstep::planes {

constexpr int wavefront_threads = 256;

// How a backend runs blocks on a device.
struct Target {
  int processors = 1;                         // a host's threads, or a GPU's multiprocessors
  bool serial = true;                         // whether a block is one thread
  bool interprets = false;                    // whether the kernel is to be given instructions
  int threads = wavefront_threads;            // of a GPU's block in the wavefront kernel
  std::optional<StreamingShape> streaming{};  // if there is none, it is the wavefront kernel

  // Whether a stage may overwrite what it reads. A block's other threads may still be storing that,
  // and the interpreter may still need it for another result.
  bool in_place() const { return serial && !interprets; }
};

// A GPU takes the streaming kernel, unless the update is too large for it or `fuse` is 1.
Target gpu_target(const Scheme& scheme, Index fuse, int multiprocessors,
                  const BlockLimits& limits = {});

// The planes of each tile, and of one of a slow patch, and the number of all tiles.
struct Chunks {
  Index fast, slow, tiles;
};

struct PlaneLayout {
  // `fuse` is as for Device::load.
  PlaneLayout(const Subdomain& subdomain, Index fuse, const Target& target);

  // Cuts a pass that writes so many planes.
  Chunks chunks(Index planes, Index steps, Index slow_patches) const;

  const Scheme& scheme;
  int rows, columns;  // of the plane
  std::array<bool, 3> periodic;
  int depth;
  Schedule schedule;
  int held_rows = 0, held_columns = 0;  // by a block, with the halos
  int concurrent_blocks = 1;
  bool drifts = false;         // whether blocks that start together go at very different speeds
  std::vector<Patch> patches;  // with no sources and taps yet
};

}  // namespace lockstep::planes
