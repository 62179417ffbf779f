// One copy of a shape on the grid.
#pragma once

#include "model/shapes/outline.hpp"

namespace lockstep {

// What lies within its bounds, within an ellipse or an ellipsoid if it has round axes, and within
// an outline if it has one. Cells need not be cubes, so a sphere has a radius for each axis.
struct Solid {
  Region bounds{};
  unsigned round_axes = 0;  // as bits
  Point centre{};           // or how far the outline is moved
  Point radii{};
  std::shared_ptr<const Outline> outline = {};
  int shape = 0;  // its place among Problem::shapes

  Solid moved(std::size_t axis, double by) const;
  // Whether its cross-section is the same all along its bounds.
  bool is_flat(std::size_t axis) const {
    return !has_bit(round_axes, axis) && !(outline && axis < 2);
  }
  bool is_slanted() const { return round_axes != 0 || (outline && outline->is_slanted()); }

  // The share of a region that it fills. That is exactly 0 or 1 if its surface lies elsewhere, and
  // otherwise changes smoothly as the solid grows or moves.
  // If it is asked for `roughly`, only 0 and 1 are exact.
  double share_of(const Region& region, bool roughly = false) const;
  bool contains(const Point& point) const;
};

}  // namespace lockstep
