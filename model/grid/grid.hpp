// One axis of the uniform grid of cells that the config states.
#pragma once

#include <span>
#include <vector>

#include "base/range.hpp"

namespace lockstep {

struct Grid {
  Index cells = 0;
  double origin = 0;
  double spacing = 0;
  Index offset = 0;     // cell i is the scheme's cell i + offset, after ghost cells and absorbers
  Index absorbers = 0;  // in two and three dimensions: the cells beyond its open ends

  Range all() const { return {0, cells}; }
  double centre(Index i) const { return origin + (real(i) + 0.5) * spacing; }
  double face(Index i) const { return origin + real(i) * spacing; }
  friend bool operator==(const Grid&, const Grid&) = default;
};

inline std::vector<Index> shape_of(std::span<const Grid> axes) {
  std::vector<Index> shape;
  for (const Grid& axis : axes) shape.push_back(axis.cells);
  return shape;
}

inline Index cells_in(std::span<const Grid> axes) {
  Index cells = 1;
  for (const Grid& axis : axes) cells *= axis.cells;
  return cells;
}

// Those that count towards the updates of a step.
inline Index updated_cells(std::span<const Grid> axes) {
  Index cells = 1;
  for (const Grid& axis : axes) cells *= axis.cells + axis.absorbers;
  return cells;
}

}  // namespace lockstep
