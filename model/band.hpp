// The points of a spectrum, evenly spaced in vacuum wavelength or in frequency.
#pragma once

#include <vector>

#include "base/range.hpp"

namespace lockstep {

struct Band {
  double from = 0;
  double to = 0;
  Index points = 0;
  bool in_hertz = false;  // whether `from` and `to` are frequencies

  // A point, in the unit of `from` and `to`.
  double at(Index i) const {
    if (i == 0) return from;
    return i == points - 1 ? to : from + (to - from) * (real(i) / real(points - 1));
  }
  std::vector<double> all() const {
    std::vector<double> values(to_size(points));
    for (Index i = 0; i < points; ++i) values[to_size(i)] = at(i);
    return values;
  }
  friend bool operator==(const Band&, const Band&) = default;
};

}  // namespace lockstep
