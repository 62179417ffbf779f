// The Program of every backend that tiles.
#pragma once

#include "backends/tiling/planner.hpp"

namespace lockstep {

class TiledProgram : public Program {
 public:
  // Plans the tiles and puts their tables on the device.
  TiledProgram(Device& device, Queue& queue, std::span<const Subdomain> subdomains, Index fuse,
               const TileShape& shape);

  Index depth() const override { return depth_; }
  Index bytes() const override { return bytes_; }
  std::vector<Index> tile_widths() const override;
  const Update& update() const { return subdomains_.front().scheme->update; }
  Precision precision() const { return subdomains_.front().scheme->precision; }
  bool plain() const { return plain_; }
  const Buffer& tables() const { return *tables_; }
  // If the tiles are resident or narrow, the widest span; otherwise 0.
  Index fitted_width() const { return fitted_width_; }

  // The parameters for the launch of a pass, which may turn out to have no tiles. For a batch, this
  // also uploads the table of advances through `queue`.
  LaunchParameters prepare(const Pass& pass, Queue& queue) const;
  // The same with the buffers' addresses, on a device that has pointers. `address` maps null to
  // null.
  KernelArguments arguments(const Pass& pass, Queue& queue, Byte* (*address)(const Buffer*)) const {
    return {prepare(pass, queue), address(tables_.get()), address(pass.in),
            address(pass.out),    address(pass.signals),  address(pass.samples)};
  }

 private:
  std::vector<Subdomain> subdomains_;
  TileShape shape_;
  Index depth_ = 0;
  Index bytes_ = 0;
  Index fitted_width_ = 0;
  bool plain_ = false;
  std::vector<Range> general_, uniform_;  // the cells of each tile
  LaunchParameters layout_{};
  std::unique_ptr<Buffer> tables_;
};

}  // namespace lockstep
