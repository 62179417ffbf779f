// Large blocks of host memory.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "base/range.hpp"

namespace lockstep {

// Uninitialised, aligned for any SIMD type, and on huge pages where that pays.
class HostMemory {
 public:
  HostMemory() = default;
  explicit HostMemory(Index bytes);
  std::byte* data() const { return data_.get(); }
  Index size() const { return size_; }

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };
  std::unique_ptr<std::byte, Free> data_;
  Index size_ = 0;
};

// memcpy, on all threads if it is large: one core cannot fill a memory bus.
void parallel_copy(std::byte* to, const std::byte* from, Index bytes);

}  // namespace lockstep
