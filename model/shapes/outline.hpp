// A polygon in x and y, which may be concave.
#pragma once

#include <optional>

#include "model/shapes/region.hpp"

namespace lockstep {

class Outline {
 public:
  using Corner = std::array<double, 2>;

  // The corners may go round either way.
  explicit Outline(std::vector<Corner> corners);

  // Along z, these are 0 and 1.
  const Region& bounds() const { return bounds_; }
  double area() const { return area_; }
  double perimeter() const;
  // Whether some edge runs along neither axis.
  bool is_slanted() const { return slanted_; }
  // A corner at which an edge begins that crosses another. Edges may touch, as round a hole.
  std::optional<std::size_t> crossing() const;

  // The share of a region that lies inside. It is exactly 0 or 1 if no edge passes through.
  double share_of(const Region& region) const;
  bool contains(double x, double y) const { return winding(x, y) != 0; }

 private:
  const Corner& after(std::size_t edge) const { return corners_[(edge + 1) % corners_.size()]; }
  std::size_t strip_of(double x) const;
  int winding(double x, double y) const;

  std::vector<Corner> corners_;
  Region bounds_{};
  double area_ = 0;
  int turn_ = 1;  // -1 if the corners go clockwise
  bool slanted_ = false;
  std::vector<std::vector<std::size_t>> strips_;  // the edges in each of some equal stretches of x
};

}  // namespace lockstep
