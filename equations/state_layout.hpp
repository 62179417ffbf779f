// Where the values of a state lie in a block of memory.
#pragma once

#include "equations/scheme.hpp"

namespace lockstep {

// One field follows the other. A confined field has only the cells of its zone.
struct StateLayout {
  Range cells;
  int fields = 0;
  int dense = 0;         // the first so many fields have all cells
  Index plane = 1;       // the values of such a field for each of `cells`
  Index cell_bytes = 0;  // and their bytes

  StateLayout() = default;
  // The scheme must outlive this.
  StateLayout(const Scheme& scheme, Range held) : StateLayout(scheme, held, scheme.plane()) {}
  // Holds only so many values of each plane of a dense field.
  StateLayout(const Scheme& scheme, Range held, Index values_a_plane);

  // These count values.
  Index count(int field, Range part) const {
    return field < dense ? part.size() * plane : confined_count(field, part);
  }
  Index position(int field, Index cell) const {
    return field < dense ? (field * cells.size() + cell - cells.begin) * plane
                         : confined_position(field, cell);
  }
  Index values() const { return confined_position(fields, cells.begin); }

  // These count bytes.
  Index bytes() const { return values() * value_bytes_; }
  Index bytes(int field, Range part) const { return count(field, part) * value_bytes_; }
  Index at(int field, Index cell) const { return position(field, cell) * value_bytes_; }
  std::span<std::byte> span(std::byte* memory, int field, Range part) const {
    return {memory + at(field, part.begin), to_size(bytes(field, part))};
  }

 private:
  Index confined_count(int field, Range part) const;
  Index confined_position(int field, Index cell) const;

  const Scheme* scheme_ = nullptr;
  Index value_bytes_ = 0;
};

// The most bytes that the state of so many consecutive cells or planes takes, wherever they lie.
double most_state_bytes(const Scheme& scheme, Index cells);

}  // namespace lockstep
