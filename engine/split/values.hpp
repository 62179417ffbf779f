// How values lie in a device's memory.
#pragma once

#include <algorithm>

#include "backends/backend.hpp"

namespace lockstep {

// Converts the host's doubles to a device's precision, and back.
inline void encode(Precision precision, std::span<const double> values, std::byte* to) {
  if (precision == Precision::f64) {
    std::copy(values.begin(), values.end(), reinterpret_cast<double*>(to));
  } else {
    std::transform(values.begin(), values.end(), reinterpret_cast<float*>(to),
                   [](double value) { return static_cast<float>(value); });
  }
}
inline void decode(Precision precision, const std::byte* from, std::span<double> values) {
  if (precision == Precision::f64) {
    std::copy_n(reinterpret_cast<const double*>(from), values.size(), values.begin());
  } else {
    std::copy_n(reinterpret_cast<const float*>(from), values.size(), values.begin());
  }
}

// Where one field lies in an array of its own, which may leave out some of the scheme's cells. That
// of a confined field has all of its zone in those planes.
struct FieldArray {
  int field;
  Box cells;
  std::byte* memory;

  // Calls copy(at, pitch, rows, width) for the rows of the array in some planes. `at` and `pitch`
  // say where they lie in a state of this layout, and `width` is the bytes of one.
  template <class Copy>
  void for_rows(const Scheme& scheme, const StateLayout& state, Range planes,
                const Copy& copy) const {
    const Range xs = cells[0], ys = cells[1], zs = cells[2];
    if (field >= state.dense) {
      const Index bytes = state.bytes(field, planes);
      const std::span all(memory + state.bytes(field, {xs.begin, planes.begin}), to_size(bytes));
      return bytes > 0 ? copy(state.at(field, planes.begin), bytes, all, bytes) : void();
    }
    const Index value = value_bytes(scheme.precision);
    const Index plane_bytes = ys.size() * zs.size() * value;
    const auto at = [&](Index x) {
      return state.at(field, x) + (ys.begin * scheme.across[1] + zs.begin) * value;
    };
    const auto rows = [&](Range part) {
      return std::span(memory + (part.begin - xs.begin) * plane_bytes,
                       to_size(part.size() * plane_bytes));
    };
    if (zs.size() == scheme.across[1])
      return copy(at(planes.begin), state.cell_bytes, rows(planes), plane_bytes);
    const Index together = ys.size() == scheme.across[0] ? planes.size() : 1;
    for (Index x = planes.begin; x < planes.end; x += together)
      copy(at(x), scheme.across[1] * value, rows({x, x + together}), zs.size() * value);
  }
};

}  // namespace lockstep
