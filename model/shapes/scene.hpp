// All solids of a problem, and what they make of any region of its grid.
#pragma once

#include "model/shapes/placement.hpp"

namespace lockstep {

// Any number of threads may use it.
class Scene {
 public:
  // Solids by their numbers, the topmost first.
  struct Nearby {
    std::vector<int> solids;
    bool is_covered = false;  // the last one fills the region, and hides all below it
    friend bool operator==(const Nearby&, const Nearby&) = default;
  };
  // How much of a region shows a shape, or with -1, what lies under all of them.
  using ShareVisitor = std::function<void(int shape, double share)>;

  // The problem must outlive this. Throws InputError for a shape that makes no sense.
  Scene(const Problem& problem, const std::array<SceneAxis, 3>& axes);

  bool empty() const { return solids_.empty(); }
  const std::vector<std::string>& warnings() const { return warnings_; }
  // The stretches of x in which some solid's cross-section changes.
  std::vector<Function::Interval> changes_along_x() const;

  // The solids that reach into a region: of all, or of some that were found before.
  Nearby near(const Region& region) const;
  Nearby among(const Nearby& some, const Region& region) const;
  bool varies_along(const Nearby& found, const Region& region, std::size_t axis) const;
  bool is_slanted(const Nearby& found) const;
  bool has_conductor(const Nearby& found) const;

  // The topmost shape at a point, or -1.
  int shape_at(const Nearby& found, const Point& point) const;
  // Whether a point lies in a perfect conductor, or on its surface.
  bool conducts_at(const Nearby& found, const Point& point) const;

  // Calls visit(piece, share) for the pieces of the grid that stand for a region: it wraps round a
  // periodic axis, and beyond a wall it is a sliver along that wall.
  template <class Visit>
  void for_each_piece(const Region& region, const Visit& visit) const {
    for (const Stretch& x : stretches_of(region, 0)) {
      for (const Stretch& y : stretches_of(region, 1)) {
        for (const Stretch& z : stretches_of(region, 2))
          visit(Region{{x.from, y.from, z.from}, {x.to, y.to, z.to}}, x.share * y.share * z.share);
      }
    }
  }
  // Shares such a piece out. A perfect conductor has no material, so it is seen only if asked for.
  void share_out(const Nearby& found, const Region& piece, double share, bool sees_conductors,
                 const ShareVisitor& visit) const;

 private:
  struct Stretch {
    double from, to, share;
  };
  struct Stretches {
    std::array<Stretch, 3> all;
    std::size_t count;
    const Stretch* begin() const { return all.data(); }
    const Stretch* end() const { return all.data() + count; }
  };
  // A node of a tree of bounding boxes. Its children follow it, the second at `other`.
  struct Branch {
    Region bounds;
    std::size_t first, count, other;  // `first` and `count` are in order_
  };

  Stretches stretches_of(const Region& region, std::size_t axis) const;
  bool conducts(int solid) const;
  std::size_t grow(std::size_t first, std::size_t count);
  void collect(std::size_t branch, const Region& piece, std::vector<int>& found) const;

  const Problem& problem_;
  std::array<SceneAxis, 3> axes_;
  std::vector<std::string> warnings_;
  std::vector<Solid> solids_;
  std::vector<int> order_;
  std::vector<Branch> tree_;
};

}  // namespace lockstep
