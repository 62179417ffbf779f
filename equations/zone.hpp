// A part of a grid in which some fields exist, or some stages act.
#pragma once

#include <algorithm>
#include <array>

#include "base/range.hpp"

namespace lockstep {

// A range of cells along each of x, y and z.
using Box = std::array<Range, 3>;

// The cells of a range, less those of a gap within it. That describes the absorbers at both ends of
// an axis, or two opposite faces of a box.
struct GappedRange {
  Range all;
  Range gap = {};

  Index size() const { return all.size() - gap.size(); }
  bool contains(Index cell) const { return all.contains(cell) && !gap.contains(cell); }
  // How many of its cells lie before this one.
  Index rank_of(Index cell) const {
    return std::clamp<Index>(cell - all.begin, 0, all.size()) -
           std::clamp<Index>(cell - gap.begin, 0, gap.size());
  }
  Index cell_at(Index rank) const {
    return all.begin + rank + (all.begin + rank >= gap.begin ? gap.size() : 0);
  }
  Index count_in(Range cells) const { return rank_of(cells.end) - rank_of(cells.begin); }
};

// The cells that lie in such a range along each axis. Their values are stored as [x][y][z].
struct Zone {
  std::array<GappedRange, 3> axes{};

  Index plane() const { return axes[1].size() * axes[2].size(); }
  Index size() const { return axes[0].size() * plane(); }
  Index count_in(Range planes) const { return axes[0].count_in(planes) * plane(); }
  bool contains(const std::array<Index, 3>& cell) const {
    return axes[0].contains(cell[0]) && axes[1].contains(cell[1]) && axes[2].contains(cell[2]);
  }
  // A cell's place among the zone's in its plane.
  Index place_of(Index y, Index z) const {
    return axes[1].rank_of(y) * axes[2].size() + axes[2].rank_of(z);
  }
};

inline Zone zone_of(const Box& box) { return {{{{box[0]}, {box[1]}, {box[2]}}}}; }

}  // namespace lockstep
