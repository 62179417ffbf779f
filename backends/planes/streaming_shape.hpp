// How the streaming kernel shares cells and steps out among a block's threads.
#pragma once

#include <optional>

#include "equations/update.hpp"

namespace lockstep::planes {

// What a GPU offers a block.
struct BlockLimits {
  bool shuffles = true;  // whether 32 threads can read each other's registers
  int threads = 512;
  int shared_bytes = 48'000;
  int depth = 12;
  int cells = 12;  // of a thread
};

// A block has `warps` rows of 32 threads, and each thread has `rows` rows of `columns` cells.
struct StreamingShape {
  int warps, rows, columns;
  int depth;  // the steps of a pass
  bool shuffles;
  int blocks = 1;  // that a multiprocessor holds at a time, which limits their registers
  // With two buffers for the cells that threads exchange, a plane needs one barrier fewer.
  int buffers = 1;
  int shared_values = 0;  // for the block

  int threads() const { return 32 * warps; }
};

// The fastest shape by a rough model of an H100. Nothing, if the update is too large for any.
std::optional<StreamingShape> streaming_shape(const Update& update, Precision precision,
                                              const BlockLimits& limits = {});

}  // namespace lockstep::planes
