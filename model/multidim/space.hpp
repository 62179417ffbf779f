// A grid of two or three dimensions: its axes, its walls, and the scheme's cells on it.
//
// Along each axis, cells are numbered from the first wall, and a position counts cells from there.
// A field's node is a cell's centre or, along an axis on which it lies on faces, its first face.
#pragma once

#include <array>

#include "model/grid/domain.hpp"
#include "model/shapes/scene.hpp"

namespace lockstep::multidim {

using Cell = std::array<Index, 3>;
// Both ends of a place along each axis. They are equal along an axis on which it has no extent.
using Positions = std::array<Function::Interval, 3>;

struct Axis {
  Grid grid{1, 0, 1};
  bool periodic = true;
  std::array<const Wall*, 2> walls{};  // null if it is periodic
  Range cells{0, 1};                   // of the scheme, with its absorbers and ghost cells
  // At an open end, the grid goes on for so many cells: a margin, and then an absorber.
  std::array<Index, 2> margins{}, absorbers{};
  std::array<bool, 2> damps_poles{};  // in the absorber at each end

  bool is_open(std::size_t side) const { return absorbers[side] > 0; }
  Range absorber(std::size_t side) const {
    return Range{0, absorbers[side]}.shifted(side == 0 ? cells.begin : live_end() - absorbers[1]);
  }
  // How far a position lies within an absorber, in cells.
  double depth_in(std::size_t side, double position) const {
    return side == 0 ? real(absorber(0).end) - position : position - real(absorber(1).begin);
  }
  // Only ghost cells lie from here on.
  Index live_end() const { return grid.cells + margins[1] + absorbers[1]; }

  // The cell of the grid whose material a cell has.
  Index nearest(Index cell) const {
    return periodic ? wrap(cell, grid.cells) : std::clamp<Index>(cell, 0, grid.cells - 1);
  }
  Range nodes(bool on_faces) const { return {0, grid.cells + Index{on_faces && !periodic}}; }
  // The same with the nodes beyond its open ends.
  Range live_nodes(bool on_faces) const {
    return {is_open(0) ? cells.begin : 0, is_open(1) ? live_end() : nodes(on_faces).end};
  }
  double coordinate(Index node, bool on_faces) const {
    return on_faces ? grid.face(node) : grid.centre(node);
  }
  // The side, 0 or 1, of the wall that a face lies on; or -1.
  int wall_on(Index face) const {
    const int side = periodic ? -1 : face == 0 ? 0 : face == grid.cells ? 1 : -1;
    return side >= 0 && is_open(to_size(side)) ? -1 : side;
  }
  // The length that a node stands for.
  double width(Index node, bool on_faces) const {
    return on_faces && wall_on(node) >= 0 ? grid.spacing / 2 : grid.spacing;
  }
};

// A grid of two dimensions has a third axis of one periodic cell, whose length is 1.
struct Space {
  // Throws InputError if the grid makes no sense.
  explicit Space(std::shared_ptr<const Problem> stated);

  void add_ghost_cells(std::size_t axis, int side, Index count = 1);
  void add_open_end(std::size_t axis, int side, Index margin, Index absorber);

  Box cells() const { return {axes[0].grid.all(), axes[1].grid.all(), axes[2].grid.all()}; }
  Box cells(Range planes) const { return {planes, axes[1].grid.all(), axes[2].grid.all()}; }
  Box scheme_cells() const { return {axes[0].cells, axes[1].cells, axes[2].cells}; }
  Box nodes(unsigned on_faces) const;
  // The same cells, as the scheme numbers them.
  Zone zone_of(Box cells) const {
    for (std::size_t a = 0; a < 3; ++a) cells[a] = cells[a].shifted(axes[a].grid.offset);
    return lockstep::zone_of(cells);
  }
  Index plane() const { return axes[1].cells.size() * axes[2].cells.size(); }
  // A cell's number, as a Term has it. Across x, the cell must be one of the scheme's.
  Index number(const Cell& cell) const {
    return cell[0] * plane() + (cell[1] - axes[1].cells.begin) * axes[2].cells.size() + cell[2] -
           axes[2].cells.begin;
  }
  // The same for any cell. There is none if it lies beyond the ghost cells across x.
  std::optional<Index> find(Cell cell) const {
    for (const std::size_t a : {1U, 2U}) {
      if (axes[a].cells.contains(cell[a])) continue;
      if (!axes[a].periodic) return std::nullopt;
      cell[a] = wrap(cell[a], axes[a].grid.cells);
    }
    return number(cell);
  }
  std::array<double, 3> coordinates(const Cell& node, unsigned on_faces) const;
  Positions locate(const std::string& key, const Place& place) const;
  // The topmost shape at a cell's centre, or -1.
  int shape_in(const Cell& cell) const;
  // That shape, or else the cell's layers, for messages.
  std::string describe(const Cell& cell) const;

  std::shared_ptr<const Problem> problem;
  Domain domain;  // the layers along x
  std::size_t dimensions;
  std::array<Axis, 3> axes;
  std::shared_ptr<const Scene> scene;
};

// The positions of a source, a probe or a monitor on the first so many axes. Throws InputError if
// it is outside.
Positions locate(const Problem& problem, const std::array<Axis, 3>& axes, const std::string& key,
                 const Place& place);

// Where a node lies, in cells. By default it is the cell's first corner.
inline Point position_of(const Cell& cell, unsigned on_faces = 0b111) {
  Point point{};
  for (std::size_t a = 0; a < 3; ++a) point[a] = real(cell[a]) + (has_bit(on_faces, a) ? 0 : 0.5);
  return point;
}
inline Cell moved(Cell cell, std::size_t axis, Index by) { return cell[axis] += by, cell; }
inline Cell corner(const Box& box) { return {box[0].begin, box[1].begin, box[2].begin}; }
inline Box box_of(const Cell& cell) {
  return {{{cell[0], cell[0] + 1}, {cell[1], cell[1] + 1}, {cell[2], cell[2] + 1}}};
}
inline Index size_of(const Box& box) { return box[0].size() * box[1].size() * box[2].size(); }
// A cell's place among those of a box.
inline Index place_in(const Box& box, const Cell& cell) {
  return ((cell[0] - box[0].begin) * box[1].size() + cell[1] - box[1].begin) * box[2].size() +
         cell[2] - box[2].begin;
}

// The cell at such a place.
inline Cell cell_in(const Box& box, Index place) {
  const Index line = place / box[2].size();
  return {box[0].begin + line / box[1].size(), box[1].begin + line % box[1].size(),
          box[2].begin + place % box[2].size()};
}

template <class Visit>
void for_each_cell(const Box& box, const Visit& visit) {
  for (Index x = box[0].begin; x < box[0].end; ++x) {
    for (Index y = box[1].begin; y < box[1].end; ++y) {
      for (Index z = box[2].begin; z < box[2].end; ++z) visit(Cell{x, y, z});
    }
  }
}

// Calls visit(first, count) for each line of a box's cells that lie next to each other in memory.
template <class Visit>
void for_each_line(const Space& space, Box box, const Visit& visit) {
  Range& along = box[space.dimensions - 1];
  const Index count = along.size();
  along.end = lesser(along.end, along.begin + 1);
  for_each_cell(box, [&](const Cell& first) { visit(first, count); });
}

// All cells of a box, or `most` that are spread evenly and keep in step with no pattern. The first
// of those lies in the middle.
std::vector<Cell> spread_over(const Box& box, Index most);

// Coordinates at which to sample functions.
class PointList {
 public:
  explicit PointList(std::size_t dimensions) : dimensions_(dimensions) {}
  void add(const std::array<double, 3>& point) {
    for (std::size_t a = 0; a < dimensions_; ++a) along_[a].push_back(point[a]);
  }
  operator Points() const { return {along_[0], along_[1], along_[2]}; }
  std::vector<double> sample(const Function& function) const {
    std::vector<double> values(along_[0].size());
    function.sample_in_space(*this, values);
    return values;
  }

 private:
  std::size_t dimensions_;
  std::array<std::vector<double>, 3> along_;
};

// Some consecutive nodes of an axis, each with the same weight.
struct NodeWeight {
  Range nodes;
  double weight;
};

// For a stretch, the length of it that each node stands for. For a point, the weights that
// interpolate to it. Beyond each wall the field is taken to be its mirror image times `parity`.
std::vector<NodeWeight> weights_on(const Axis& axis, Function::Interval positions, bool on_faces,
                                   const std::array<double, 2>& parity);

}  // namespace lockstep::multidim
