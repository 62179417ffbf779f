// A GPU's block of warps on one thread of the host. Each of its threads has a stack of its own.
#pragma once

namespace lockstep {

// The methods are virtual so that a kernel in a module can call them. `line` tells the places in a
// kernel apart.
class EmulatedBlock {
 public:
  virtual ~EmulatedBlock() = default;
  virtual int rank() const = 0;
  virtual void barrier() = 0;
  virtual bool vote(bool holds, int line) = 0;
  virtual double from_lane(double value, int lanes, int line) = 0;
};

using EmulatedKernel = void(EmulatedBlock* block, const void* arguments, int tile, void* shared);

// Throws if the lanes of a warp part ways at a shuffle or a vote, or if warps differ in their
// barriers. One warp runs from barrier to barrier before the next does, in changing order.
void run_block(EmulatedKernel* kernel, const void* arguments, int tile, int threads, void* shared);

}  // namespace lockstep
