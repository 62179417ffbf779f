#include "model/shapes/scene.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/math.hpp"

namespace lockstep {
namespace {

// Which way a solid lies within a region that it cuts: towards the fuller halves.
Point leaning(const Solid& solid, const Region& region, double share) {
  Point towards{};
  for (std::size_t a = 0; a < 3; ++a)
    towards[a] = solid.share_of(region.with(a, region.middle(a), region.high[a])) - share;
  return towards;
}

double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// The share of a region that two things both fill. If they lean the same way, one lies within the
// other. If they lean apart, they meet as little as they can. At right angles they are independent.
double common_share(double first, const Point& one, double second, const Point& other) {
  const double lengths = std::sqrt(dot(one, one) * dot(other, other));
  const double cosine = lengths > 0 ? dot(one, other) / lengths : 0;
  const double aligned = cosine > 0 ? lesser(first, second) : greater(first + second - 1, 0.0);
  return std::lerp(first * second, aligned, lesser(std::abs(cosine), 1.0));
}

}  // namespace

Scene::Scene(const Problem& problem, const std::array<SceneAxis, 3>& axes)
    : problem_(problem),
      axes_(axes),
      solids_(place_shapes(problem, axes, warnings_)),
      order_(solids_.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  if (!empty()) grow(0, order_.size());
}

std::size_t Scene::grow(std::size_t first, std::size_t count) {
  const std::span<int> own = std::span(order_).subspan(first, count);
  const auto bounds_of = [&](int solid) -> const Region& { return solids_[to_size(solid)].bounds; };
  Region bounds = bounds_of(own[0]);
  Region middles{{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};
  for (const int solid : own) {
    for (std::size_t a = 0; a < 3; ++a) {
      bounds.low[a] = lesser(bounds.low[a], bounds_of(solid).low[a]);
      bounds.high[a] = greater(bounds.high[a], bounds_of(solid).high[a]);
      middles.low[a] = lesser(middles.low[a], bounds_of(solid).middle(a));
      middles.high[a] = greater(middles.high[a], bounds_of(solid).middle(a));
    }
  }
  const std::size_t number = tree_.size();
  tree_.push_back({bounds, first, count, 0});
  if (count <= 4) return number;
  const std::array widths{middles.width(0), middles.width(1), middles.width(2)};
  const auto axis = to_size(std::ranges::max_element(widths) - widths.begin());
  std::ranges::nth_element(own, own.begin() + std::ssize(own) / 2, {},
                           [&](int solid) { return bounds_of(solid).middle(axis); });
  grow(first, count / 2);
  const std::size_t other = grow(first + count / 2, count - count / 2);
  tree_[number].other = other;
  return number;
}

void Scene::collect(std::size_t branch, const Region& piece, std::vector<int>& found) const {
  const auto& [bounds, first, count, other] = tree_[branch];
  if (!bounds.overlaps(piece)) return;
  if (other == 0) {
    std::ranges::copy(std::span(order_).subspan(first, count), std::back_inserter(found));
    return;
  }
  collect(branch + 1, piece, found);
  collect(other, piece, found);
}

Scene::Stretches Scene::stretches_of(const Region& region, std::size_t axis) const {
  constexpr double sliver = 0x1p-10;
  const double cells = real(axes_[axis].grid.cells);
  double from = region.low[axis], to = region.high[axis];
  const double width = to - from;
  if (from >= 0 && to <= cells) return {{{{from, to, 1}}}, 1};
  Stretches found{};
  const auto add = [&](double begin, double end) {
    if (begin < end) found.all[found.count++] = {begin, end, (end - begin) / width};
  };
  if (axes_[axis].beyond == Beyond::medium) {
    add(from, lesser(to, 0.0));
    add(greater(from, 0.0), lesser(to, cells));
    add(greater(from, cells), to);
  } else if (axes_[axis].beyond == Beyond::nothing) {
    from = lesser(greater(from, 0.0), cells - sliver);
    to = greater(lesser(to, cells), sliver);
    found = {{{{from, to, 1}}}, 1};
  } else if (width >= cells) {
    found = {{{{0, cells, 1}}}, 1};
  } else {
    const double turns = std::floor(from / cells) * cells;
    add(from - turns, lesser(to - turns, cells));
    add(0, to - turns - cells);
  }
  return found;
}

std::vector<Function::Interval> Scene::changes_along_x() const {
  std::vector<Function::Interval> changes;
  for (const Solid& solid : solids_) {
    const double from = solid.bounds.low[0], to = solid.bounds.high[0];
    changes.emplace_back(from, solid.is_flat(0) ? from : to);
    changes.emplace_back(to, to);
  }
  return changes;
}

bool Scene::conducts(int solid) const {
  return problem_.shapes[to_size(solids_[to_size(solid)].shape)].is_conductor;
}

Scene::Nearby Scene::near(const Region& region) const {
  Nearby all;
  if (empty()) return all;
  for_each_piece(region, [&](const Region& piece, double) { collect(0, piece, all.solids); });
  std::ranges::sort(all.solids, std::greater());
  all.solids.erase(std::unique(all.solids.begin(), all.solids.end()), all.solids.end());
  return among(all, region);
}

Scene::Nearby Scene::among(const Nearby& some, const Region& region) const {
  Nearby found;
  for (const int solid : some.solids) {
    double least = 1, most = 0;
    for_each_piece(region, [&](const Region& piece, double) {
      const double share = solids_[to_size(solid)].share_of(piece, true);
      least = lesser(least, share);
      most = greater(most, share);
    });
    if (most > 0) found.solids.push_back(solid);
    // Next to a conductor's surface, the material is that which it lies on.
    found.is_covered = least == 1 && (!conducts(solid) || found.solids.size() == 1);
    if (found.is_covered) break;
  }
  return found;
}

bool Scene::varies_along(const Nearby& found, const Region& region, std::size_t axis) const {
  const Stretches stretches = stretches_of(region, axis);
  return std::any_of(found.solids.begin(), found.solids.end() - int{found.is_covered}, [&](int n) {
    const Solid& solid = solids_[to_size(n)];
    return !solid.is_flat(axis) || std::ranges::any_of(stretches, [&](const Stretch& own) {
      return own.from < solid.bounds.low[axis] || own.to > solid.bounds.high[axis];
    });
  });
}

bool Scene::is_slanted(const Nearby& found) const {
  return std::any_of(found.solids.begin(), found.solids.end() - int{found.is_covered},
                     [&](int solid) { return solids_[to_size(solid)].is_slanted(); });
}

bool Scene::has_conductor(const Nearby& found) const {
  return std::ranges::any_of(found.solids, [&](int solid) { return conducts(solid); });
}

int Scene::shape_at(const Nearby& found, const Point& point) const {
  Point own{};
  for (std::size_t a = 0; a < 3; ++a) {
    const double cells = real(axes_[a].grid.cells);
    own[a] = axes_[a].beyond == Beyond::images   ? point[a] - std::floor(point[a] / cells) * cells
             : axes_[a].beyond == Beyond::medium ? point[a]
                                                 : std::clamp(point[a], 0x1p-20, cells - 0x1p-20);
  }
  for (const int solid : found.solids) {
    if (solids_[to_size(solid)].contains(own)) return solids_[to_size(solid)].shape;
  }
  return -1;
}

// A look in each direction keeps the rim of a hole in the conductor, and its mouth out of it.
bool Scene::conducts_at(const Nearby& found, const Point& point) const {
  if (!has_conductor(found)) return false;
  for (unsigned corner = 0; corner < 8; ++corner) {
    Point beside = point;
    for (std::size_t a = 0; a < 3; ++a) beside[a] += has_bit(corner, a) ? 0x1p-20 : -0x1p-20;
    const int shape = shape_at(found, beside);
    if (shape >= 0 && problem_.shapes[to_size(shape)].is_conductor) return true;
  }
  return false;
}

void Scene::share_out(const Nearby& found, const Region& piece, double share, bool sees_conductors,
                      const ShareVisitor& visit) const {
  const Solid* first = nullptr;  // of those that cut the piece
  double first_share = 0;
  int cutting = 0, under = -1;
  const auto for_each_cutting = [&](const auto& take) {
    for (const int number : found.solids) {
      if (!sees_conductors && conducts(number)) continue;
      const Solid& solid = solids_[to_size(number)];
      const double own = solid.share_of(piece);
      if (own == 1) under = solid.shape;
      if (own == 1 || (own > 0 && !take(solid, own))) return;
    }
  };
  // Where several cut it, it is first divided at their flat ends, which makes boxes exact.
  std::optional<std::pair<std::size_t, double>> division;
  for_each_cutting([&](const Solid& solid, double own) {
    if (cutting++ == 0) std::tie(first, first_share) = std::pair(&solid, own);
    for (std::size_t a = 0; a < 3 && !division; ++a) {
      for (const double end : {solid.bounds.low[a], solid.bounds.high[a]}) {
        if (!has_bit(solid.round_axes, a) && piece.low[a] < end && end < piece.high[a])
          division = {a, end};
      }
    }
    return cutting < 2 || !division;
  });
  if (cutting > 1 && division) {
    const auto [axis, at] = *division;
    for (const Region& part :
         {piece.with(axis, piece.low[axis], at), piece.with(axis, at, piece.high[axis])})
      share_out(found, part, share * part.width(axis) / piece.width(axis), sees_conductors, visit);
    return;
  }
  double filled = cutting == 1 ? first_share : 0;
  if (cutting == 1) visit(first->shape, share * filled);
  if (cutting > 1) {
    Point towards{};
    for_each_cutting([&](const Solid& solid, double own) {
      const Point lean = leaning(solid, piece, own);
      const double seen = own - common_share(filled, towards, own, lean);
      if (seen > 1e-12) visit(solid.shape, share * seen);
      filled += seen;
      for (std::size_t a = 0; a < 3; ++a) towards[a] += lean[a] * seen / own;
      return true;
    });
  }
  if (filled < 1 - 1e-12) visit(under, share * (1 - filled));
}

}  // namespace lockstep
