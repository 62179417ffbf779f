#include "model/shapes/outline.hpp"

#include <algorithm>
#include <cmath>

#include "model/math.hpp"

namespace lockstep {
namespace {

using Corner = Outline::Corner;

// Positive if `c` lies left of the line from `a` to `b`. It is 0 where rounding leaves that open.
double side_of_line(const Corner& a, const Corner& b, const Corner& c) {
  const double first = (b[0] - a[0]) * (c[1] - a[1]), second = (b[1] - a[1]) * (c[0] - a[0]);
  return std::abs(first - second) > 1e-9 * (std::abs(first) + std::abs(second)) ? first - second
                                                                                : 0;
}

double height_at(const Corner& a, const Corner& b, double x) {
  return a[1] + (b[1] - a[1]) * ((x - a[0]) / (b[0] - a[0]));
}

// The mean of a value that runs evenly between two others, once it is clamped to [0, 1].
double clamped_mean(double low, double high) {
  if (high <= 0 || low >= 1) return low >= 1 ? 1 : 0;
  const double from = greater(low, 0.0), to = lesser(high, 1.0);
  if (low == high) return low;
  return ((to - from) * (from + to) / 2 + (high - to)) / (high - low);
}

}  // namespace

Outline::Outline(std::vector<Corner> corners) : corners_(std::move(corners)) {
  bounds_ = {{infinity, infinity, 0}, {-infinity, -infinity, 1}};
  for (std::size_t e = 0; e < corners_.size(); ++e) {
    const Corner &a = corners_[e], &b = after(e);
    for (std::size_t k = 0; k < 2; ++k)
      bounds_ = bounds_.with(k, lesser(bounds_.low[k], a[k]), greater(bounds_.high[k], a[k]));
    area_ += (a[0] - b[0]) * (a[1] + b[1] - 2 * corners_[0][1]) / 2;
    slanted_ = slanted_ || (a[0] != b[0] && a[1] != b[1]);
  }
  turn_ = area_ < 0 ? -1 : 1;
  area_ = std::abs(area_);
  strips_.resize(std::clamp<std::size_t>(corners_.size() / 8, 1, 256));
  for (std::size_t e = 0; e < corners_.size(); ++e) {
    const auto [from, to] = std::minmax(corners_[e][0], after(e)[0]);
    for (std::size_t s = strip_of(from); s <= strip_of(to); ++s) strips_[s].push_back(e);
  }
}

std::size_t Outline::strip_of(double x) const {
  const auto count = static_cast<double>(strips_.size());
  const double place = (x - bounds_.low[0]) / bounds_.width(0) * count;
  return place > 0 ? static_cast<std::size_t>(lesser(place, count - 1)) : 0;
}

double Outline::perimeter() const {
  double sum = 0;
  for (std::size_t e = 0; e < corners_.size(); ++e)
    sum += std::sqrt(square(after(e)[0] - corners_[e][0]) + square(after(e)[1] - corners_[e][1]));
  return sum;
}

int Outline::winding(double x, double y) const {
  int turns = 0;
  for (const std::size_t e : strips_[strip_of(x)]) {
    const Corner &a = corners_[e], &b = after(e);
    if ((a[0] <= x) != (b[0] <= x) && height_at(a, b, x) > y) turns += b[0] < a[0] ? turn_ : -turn_;
  }
  return turns;
}

// Where edges cross in a corner, only the winding beside them shows it.
std::optional<std::size_t> Outline::crossing() const {
  for (const std::vector<std::size_t>& strip : strips_) {
    for (auto e = strip.begin(); e != strip.end(); ++e) {
      const Corner &a = corners_[*e], &b = after(*e);
      const auto crosses = [&](std::size_t other) {
        const Corner &c = corners_[other], &d = after(other);
        return greater(a[1], b[1]) > lesser(c[1], d[1]) &&
               greater(c[1], d[1]) > lesser(a[1], b[1]) &&
               side_of_line(a, b, c) * side_of_line(a, b, d) < 0 &&
               side_of_line(c, d, a) * side_of_line(c, d, b) < 0;
      };
      if (std::any_of(e + 1, strip.end(), crosses)) return *e;
    }
  }
  for (std::size_t e = 0; e < corners_.size(); ++e) {
    const Corner &a = corners_[e], &b = after(e);
    for (const double aside : {-1e-6, 1e-6}) {
      const int turns = winding((a[0] + b[0]) / 2 + aside * (a[1] - b[1]),
                                (a[1] + b[1]) / 2 + aside * (b[0] - a[0]));
      if (a != b && turns != 0 && turns != 1) return e;
    }
  }
  return std::nullopt;
}

// Each edge adds or takes away what lies below it.
double Outline::share_of(const Region& region) const {
  const double left = region.low[0], right = region.high[0];
  const auto level = [&](double y) { return (y - region.low[1]) / region.width(1); };
  double sum = 0;
  bool is_cut = false;
  const std::size_t first = strip_of(left);
  for (std::size_t s = first; s <= strip_of(right); ++s) {
    for (const std::size_t e : strips_[s]) {
      const Corner &a = corners_[e], &b = after(e);
      const double from = lesser(a[0], b[0]), to = greater(a[0], b[0]);
      if (to <= left || from >= right || (s > first && strip_of(from) < s)) continue;
      const double begin = greater(from, left), end = lesser(to, right);
      const double one = level(from == to ? a[1] : height_at(a, b, begin));
      const double other = level(from == to ? b[1] : height_at(a, b, end));
      is_cut = is_cut || (greater(one, other) > 0 && lesser(one, other) < 1);
      sum += (b[0] < a[0] ? end - begin : begin - end) *
             clamped_mean(lesser(one, other), greater(one, other));
    }
  }
  const double share = std::clamp(turn_ * sum / region.width(0), 0.0, 1.0);
  return is_cut ? share : std::round(share);
}

}  // namespace lockstep
