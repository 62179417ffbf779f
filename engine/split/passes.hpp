// How a window of steps becomes passes, and what they need beside the state.
#pragma once

#include "backends/backend.hpp"

namespace lockstep {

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
