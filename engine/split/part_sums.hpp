// The Fourier sums of the planes that one part owns, on its device.
#pragma once

#include "engine/split/passes.hpp"
#include "engine/split/values.hpp"

namespace lockstep {

// The values of all of a scheme's sums in some planes, and the bytes of the phases of a window.
Index sum_values(const Scheme& scheme, Range planes);
Index phase_bytes(const Scheme& scheme, Index steps);

// For each sample that follows one of `steps`, the cosine and the sine of each angle.
std::vector<double> phases_of(const Scheme& scheme, Range steps);

// One part of one of Scheme::fourier, at one angle.
struct SumNumber {
  std::size_t group, angle, part;
};

class PartSums {
 public:
  PartSums() = default;
  // The sums start at 0. The scheme must outlive this.
  PartSums(const Scheme& scheme, Range owned, Index window, Device& device, Queue& queue);

  void upload_phases(Queue& queue, std::span<const double> phases) const;
  // `sample` counts from the first of the window.
  void add_sample(Queue& queue, const Buffer& state, const StateLayout& layout, Index sample) const;

  // These take the real parts of the owned cells and then the imaginary ones, and wait.
  void read(Queue& queue, SumNumber number, std::span<std::byte> to) const;
  void write(Queue& queue, SumNumber number, std::span<const std::byte> from) const;

 private:
  Index at(SumNumber number, std::size_t bytes) const;

  const Scheme* scheme_ = nullptr;
  Range owned_;
  std::vector<std::vector<Index>> starts_;  // in values, by the group and the part
  std::unique_ptr<Buffer> sums_;
  MirroredBuffer phases_;
};

}  // namespace lockstep
