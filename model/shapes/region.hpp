// Boxes in space. Shapes measure them in cells from the grid's first corner.
#pragma once

#include "model/problem.hpp"

namespace lockstep {

// Whether a set of axes, as bits, has this one.
inline bool has_bit(unsigned bits, std::size_t axis) { return (bits >> axis & 1) != 0; }

struct Region {
  Point low, high;

  double width(std::size_t axis) const { return high[axis] - low[axis]; }
  double middle(std::size_t axis) const { return (low[axis] + high[axis]) / 2; }
  // The same, but between these positions along one axis.
  Region with(std::size_t axis, double from, double to) const {
    Region changed = *this;
    changed.low[axis] = from;
    changed.high[axis] = to;
    return changed;
  }
  bool overlaps(const Region& other) const {
    for (std::size_t a = 0; a < 3; ++a) {
      if (high[a] <= other.low[a] || other.high[a] <= low[a]) return false;
    }
    return true;
  }
};

// From `before` a point to `after` it, along the grid's axes. Along any other, it is the one cell.
inline Region region_around(const Point& point, double before, double after, std::size_t axes) {
  Region region{{0, 0, 0}, {1, 1, 1}};
  for (std::size_t a = 0; a < axes; ++a)
    region = region.with(a, point[a] - before, point[a] + after);
  return region;
}

}  // namespace lockstep
