// A result file that is laid out once and then filled without HDF5.
//
// No metadata moves while values are written, so a kill leaves nothing torn, and threads write side
// by side at the speed of the disk.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "app/output/disk.hpp"
#include "app/output/file_builder.hpp"

namespace lockstep {

// The offset of a write may run on into later variants.
class FlatFile final : public Sink {
 public:
  // Drafts `destination` at `draft`, with the root attribute `frames` added to the plan. What is
  // never written is NaN if `padded` or in a short, fixed dataset; otherwise it is zero and takes
  // no disk space.
  FlatFile(std::filesystem::path draft, std::filesystem::path destination, FilePlan plan,
           bool padded);

  void write(int dataset, Index variant, Index offset, std::span<const double> values) override;
  // One aligned write of eight bytes, which happens wholly or not at all.
  void set_frames(Index frames);

  const std::vector<Array>& arrays() const { return plan_.arrays; }
  Draft& draft() { return draft_; }

 private:
  void pad(int dataset);

  Draft draft_;
  FilePlan plan_;
  std::vector<Index> addresses_;
  Index frames_address_ = 0;
};

}  // namespace lockstep
