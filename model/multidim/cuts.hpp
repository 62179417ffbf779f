// Where the rows of a table may differ from their neighbours, in two or three dimensions.
#pragma once

#include "model/multidim/space.hpp"

namespace lockstep::multidim {

// Along one axis, the cells at which a stretch of equal rows begins, and then the end of the last.
using Breaks = std::vector<Index>;

// The boxes of equal rows in one plane: stretches of y, each of which is cut along z.
struct PlaneCuts {
  Breaks ys;
  std::vector<std::size_t> firsts;  // each stretch's first box, and then the number of all
  std::vector<Index> zs;            // where each box begins
};

class Cuts {
 public:
  // A row may depend on walls and layers within `margin` cells, and on shapes within
  // `shape_margin`. `varies` gives the axes, as bits, along which a segment's material changes from
  // cell to cell. Throws InputError if there are too many rows.
  Cuts(Space space, Index margin, double shape_margin,
       const std::function<unsigned(const Segment&)>& varies);

  // Those along y and z leave out the shapes' own.
  const Breaks& breaks(std::size_t axis) const { return breaks_[axis]; }
  Index planes() const { return std::ssize(breaks_[0]) - 1; }
  Index rows() const { return rows_; }
  // Whether shapes bear on any of these cells.
  bool has_shapes(const Box& cells) const {
    return !space_.scene->near(around(cells)).solids.empty();
  }
  PlaneCuts plane(std::size_t number) const;

 private:
  Region around(const Box& cells) const;
  using Stretches = std::vector<std::pair<Index, Scene::Nearby>>;
  void bisect(const Scene::Nearby& some, const Box& cells, std::size_t axis, Stretches& found,
              bool& is_open) const;
  Stretches stretches_of(const Scene::Nearby& some, const Box& cells, std::size_t axis) const;

  Space space_;
  double shape_margin_;
  std::array<Breaks, 3> breaks_;
  Index rows_ = 0;
};

}  // namespace lockstep::multidim
