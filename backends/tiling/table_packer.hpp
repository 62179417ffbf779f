// Puts a program's tables into one buffer on a device.
#pragma once

#include <utility>

#include "backends/backend.hpp"

namespace lockstep {

class TablePacker {
 public:
  // Returns where the table will lie, in bytes. It must last until the upload.
  template <class Table>
  Index place(const Table& table) {
    const auto bytes = std::as_bytes(std::span(table));
    parts_.emplace_back(reserve(std::ssize(bytes)), bytes);
    return parts_.back().first;
  }
  // The same for the one table of reals.
  Index place(const std::vector<double>& values, Precision precision) {
    if (precision == Precision::f64) return place(values);
    rounded_.assign(values.begin(), values.end());
    return place(rounded_);
  }
  // Leaves room that is filled later.
  Index reserve(Index bytes) { return std::exchange(bytes_, bytes_ + ceil_div(bytes, 64) * 64); }

  Index bytes() const { return bytes_; }
  std::unique_ptr<Buffer> upload(Device& device, Queue& queue) const {
    std::unique_ptr<Buffer> buffer = device.allocate(bytes_);
    for (const auto& [at, bytes] : parts_) {
      if (!bytes.empty()) queue.upload(*buffer, at, bytes);
    }
    queue.finish();
    return buffer;
  }

 private:
  std::vector<std::pair<Index, std::span<const std::byte>>> parts_;
  std::vector<float> rounded_;
  Index bytes_ = 0;
};

}  // namespace lockstep
