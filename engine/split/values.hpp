// What all steppers share: how values lie in a device's memory, and how steps become passes.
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

// A device buffer with its copy on the host, for the signals or samples of a window of steps.
struct MirroredBuffer {
  MirroredBuffer() = default;
  // Holds nothing if `bytes` is 0.
  MirroredBuffer(Device& owner, Index bytes)
      : host(bytes > 0 ? owner.allocate_staging(bytes) : nullptr),
        device(bytes > 0 ? owner.allocate(bytes) : nullptr) {}

  void upload(Queue& queue, Index bytes) const {
    if (bytes > 0) queue.upload(*device, 0, {host->data(), to_size(bytes)});
  }
  void download(Queue& queue, Index bytes) const {
    if (bytes > 0) queue.download(*device, 0, {host->data(), to_size(bytes)});
  }

  std::unique_ptr<Staging> host;
  std::unique_ptr<Buffer> device;
};

// The bytes of signals and samples for a window of so many steps, wherever it starts.
inline Index signal_bytes(const Scheme& scheme, Index steps) {
  return steps * scheme.signals * value_bytes(scheme.precision);
}
inline Index sample_bytes(const Scheme& scheme, Index steps) {
  return ceil_div(steps, scheme.tap_every) * std::ssize(scheme.taps) *
         value_bytes(scheme.precision);
}

// The advance that takes `steps`, of a window whose tables start at these places.
inline Advance advance_of(const Scheme& scheme, Range steps, Index window_begin,
                          Index signals_at = 0, Index samples_at = 0) {
  const Range before{window_begin, steps.begin};
  return {.region = scheme.all(),
          .steps = steps,
          .signals_at = signals_at + before.size() * scheme.signals,
          .samples_at = samples_at + scheme.samples_in(before) * std::ssize(scheme.taps)};
}

// The steps of the next pass, so that `steps` take the fewest passes and those are equal.
inline Index even_pass(Index steps, Index depth) { return ceil_div(steps, ceil_div(steps, depth)); }

// The same for a scheme. A GPU's kernel for planes is slow in all but full passes.
inline Index next_pass(const Scheme& scheme, Index steps, Index depth) {
  return scheme.axes() > 1 ? lesser(steps, depth) : even_pass(steps, depth);
}

// The cells within `halo` of `cells` that exist, as cells or as images.
inline Range reach_out(const Scheme& scheme, Range cells, Index halo) {
  return scheme.periodic ? cells.widened(halo) : cells.widened(halo).within(scheme.all());
}

}  // namespace lockstep
