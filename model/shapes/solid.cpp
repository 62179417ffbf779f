#include "model/shapes/solid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "model/math.hpp"

namespace lockstep {
namespace {

// The share of a box that lies behind a plane at the distance `level` from its middle. `widths` are
// the box's edges, projected on the plane's normal.
double share_below(double level, Point widths) {
  const double widest = std::ranges::max(widths);
  for (double& width : widths) width = greater(width / widest, 1e-4);
  const double half = (widths[0] + widths[1] + widths[2]) / 2;
  const double depth = half - std::abs(level) / widest;
  double sum = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    double rest = depth;
    for (std::size_t a = 0; a < 3; ++a) rest -= has_bit(corner, a) ? widths[a] : 0;
    if (rest > 0) sum += (std::popcount(corner) % 2 == 0 ? 1 : -1) * rest * rest * rest;
  }
  const double smaller = std::clamp(sum / (6 * widths[0] * widths[1] * widths[2]), 0.0, 0.5);
  return level < 0 ? smaller : 1 - smaller;
}

// The share of a region in the ball of radius 1 round the origin. A small enough piece of its
// surface is a plane, which is moved by the mean of what the surface curves away from it.
double share_in_ball(const Region& region, bool roughly = false) {
  double nearest = 0, farthest = 0, distance = 0;
  std::size_t longest = 0;
  for (std::size_t a = 0; a < 3; ++a) {
    nearest += square(std::clamp(0.0, region.low[a], region.high[a]));
    farthest += square(greater(-region.low[a], region.high[a]));
    distance += square(region.middle(a));
    if (region.width(a) > region.width(longest)) longest = a;
  }
  if (nearest >= 1 || farthest <= 1) return nearest >= 1 ? 0 : 1;
  if (roughly) return 0.5;
  if (region.width(longest) > 0.13) {
    const double middle = region.middle(longest);
    return (share_in_ball(region.with(longest, region.low[longest], middle)) +
            share_in_ball(region.with(longest, middle, region.high[longest]))) /
           2;
  }
  distance = std::sqrt(distance);
  Point widths{};
  double sag = 0;
  for (std::size_t a = 0; a < 3; ++a) {
    widths[a] = std::abs(region.middle(a)) / distance * region.width(a);
    sag += (square(region.width(a)) - square(widths[a])) / 24;
  }
  return share_below(1 - distance - sag, widths);
}

}  // namespace

Solid Solid::moved(std::size_t axis, double by) const {
  Solid copy = *this;
  copy.bounds = bounds.with(axis, bounds.low[axis] + by, bounds.high[axis] + by);
  copy.centre[axis] += by;
  return copy;
}

double Solid::share_of(const Region& region, bool roughly) const {
  if (!bounds.overlaps(region)) return 0;
  Region inside{};
  double share = 1;
  for (std::size_t a = 0; a < 3; ++a) {
    const double from = greater(region.low[a], bounds.low[a]);
    const double to = lesser(region.high[a], bounds.high[a]);
    share *= (to - from) / region.width(a);
    if (is_flat(a)) continue;
    const double scale = outline ? 1 : 1 / radii[a];
    inside = inside.with(a, (from - centre[a]) * scale, (to - centre[a]) * scale);
  }
  if (!outline) return round_axes == 0 ? share : share * share_in_ball(inside, roughly);
  // Rounding may leave nothing of a sliver once it is moved.
  return inside.width(0) > 0 && inside.width(1) > 0 ? share * outline->share_of(inside) : 0;
}

bool Solid::contains(const Point& point) const {
  double distance = 0;
  for (std::size_t a = 0; a < 3; ++a) {
    if (point[a] < bounds.low[a] || point[a] >= bounds.high[a]) return false;
    if (has_bit(round_axes, a)) distance += square((point[a] - centre[a]) / radii[a]);
  }
  return outline ? outline->contains(point[0] - centre[0], point[1] - centre[1]) : distance < 1;
}

}  // namespace lockstep
