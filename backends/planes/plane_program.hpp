// The Program of every backend but `reference`, in two and three dimensions.
#pragma once

#include "backends/planes/layout.hpp"
#include "backends/tiling/row_loop.hpp"

namespace lockstep::planes {

// The rings of the blocks that one queue launches. All programs on that queue share them.
struct BlockMemory {
  std::unique_ptr<Buffer> buffer;
  Index bytes = 0;
};

class PlaneProgram : public Program {
 public:
  // Plans the patches and puts their tables on the device, which must outlive this.
  PlaneProgram(Device& device, Queue& queue, const Subdomain& subdomain, Index fuse,
               const Target& target);

  Index depth() const override { return layout_.depth; }
  Index bytes() const override { return bytes_; }
  std::vector<Index> tile_widths() const override {
    return {layout_.held_rows, layout_.held_columns};
  }
  Precision precision() const { return scheme_.precision; }
  const Target& target() const { return target_; }
  // Its place among the kernels that are compiled ahead, if it has one.
  std::optional<std::size_t> compiled_number() const { return compiled_number_; }
  // For each stage, its loop away from the walls and that near them. Their bases are the cell's
  // coefficients, the signals, and then the sweep's rings.
  std::vector<RowLoop> row_loops() const;
  int threads() const;
  Index shared_bytes() const;
  const Buffer& tables() const { return *tables_; }

  // The launch of a pass, which may turn out to have no blocks.
  PlaneLaunch prepare(const Pass& pass) const;
  // Enlarges the queue's memory for a launch, and returns it; null if the blocks need none.
  Buffer* block_memory(const PlaneLaunch& launch, Queue& queue, BlockMemory& memory) const;
  // Both, with the buffers' addresses, on a device that has pointers. `address` maps null to null.
  PlaneArguments arguments(const Pass& pass, Queue& queue, BlockMemory& memory,
                           Byte* (*address)(const Buffer*)) const;

 private:
  Device& device_;
  const Scheme& scheme_;
  Target target_;
  PlaneLayout layout_;
  std::optional<std::size_t> compiled_number_;
  PlaneLaunch launch_{};  // all that is the same in every pass
  Index bytes_ = 0;
  std::unique_ptr<Buffer> tables_;
};

}  // namespace lockstep::planes
