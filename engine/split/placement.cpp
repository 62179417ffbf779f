#include "engine/split/placement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "engine/split/part_sums.hpp"

namespace lockstep {
namespace {

constexpr Index mib = Index{1} << 20;

// The most that the Fourier sums of so many consecutive cells take.
double sum_bytes(const Scheme& scheme, Index cells) {
  double values = 0;
  for (const FourierSums& group : scheme.fourier) {
    for (const auto& [field, zone] : group.parts) {
      values += real(2 * std::ssize(group.angles)) * real(std::min(cells, zone.axes[0].size())) *
                real(zone.plane());
    }
  }
  return values * real(value_bytes(scheme.precision));
}

// The tiles, coefficients, sources and taps, which a device keeps in one allocation.
double table_bytes(const Scheme& scheme, Index cells) {
  constexpr double tiles_share = 0.04;
  constexpr Index source_bytes = 2 * 48;  // overlapping ones are cut in two
  const Index run_bytes = 8 + shape_of(scheme.update).coefficients * value_bytes(scheme.precision);
  if (scheme.axes() > 1) {
    // Each different plane has a map of its cells, and on a host a table of their runs.
    const double maps = real(std::min(scheme.most_planes, cells) + 1) * real(scheme.plane());
    double bytes = 8 * maps + std::min(real(scheme.most_runs), maps) * real(run_bytes) + 4096;
    for (const BoxSource& source : scheme.box_sources)
      bytes += 8 * real(std::ssize(source.weights));
    return bytes;
  }
  const Index sites = std::ssize(scheme.sources) + std::ssize(scheme.taps);
  return tiles_share * most_state_bytes(scheme, cells) +
         real(std::min(scheme.most_runs, cells)) * real(run_bytes) +
         real(std::min(sites, 8 * cells) * source_bytes + 1024);
}

double largest_allocation(const Scheme& scheme, Index cells) {
  return std::max(most_state_bytes(scheme, cells), table_bytes(scheme, cells));
}

Index window_bytes(const Scheme& scheme, Index steps) {
  return signal_bytes(scheme, steps) + sample_bytes(scheme, steps) + phase_bytes(scheme, steps);
}

Index longest_window(const Scheme& scheme, Index steps, Index bytes) {
  Index window = std::clamp<Index>(steps, 1, Index{1} << 30);
  while (window > 1 && window_bytes(scheme, window) > bytes) window = ceil_div(window, 2);
  return window;
}

// Out of core, the sums stay on the host.
double slab_bytes(const Scheme& scheme, Index cells) {
  return 2 * most_state_bytes(scheme, cells) + table_bytes(scheme, cells);
}

std::optional<Streaming> plan_streaming(const Scheme& scheme, Index window,
                                        const Machine& machine) {
  // With four lanes, the host serves one while the others upload, step and download.
  Streaming plan{.lanes = std::max(machine.streams, machine.is_host() ? 2 : 4),
                 .kept_bytes = machine.memory / 8};
  const double room =
      real((machine.memory - plan.kept_bytes) / plan.lanes - window_bytes(scheme, window));
  // Each lane has a slab's worth of pinned memory, and that stays bounded.
  const Index reach = shape_of(scheme.update).reach;
  // A slab of large planes may be thinner, since a GPU takes fewer steps of them in a pass.
  const Index reaches = scheme.axes() == 1 ? 16 : 4;
  Index held =
      std::min(64 * mib, 512 * mib / plan.lanes) / static_cast<Index>(most_state_bytes(scheme, 1));
  if (scheme.axes() > 1) held = std::max(held, 48 * reach);
  const double largest = real(machine.largest_buffer());
  while (held >= reaches * reach &&
         (slab_bytes(scheme, held) > room || largest_allocation(scheme, held) > largest))
    held = held * 7 / 8;
  if (held < reaches * reach) return std::nullopt;
  // A GPU steps a cell a few thousand times in the time that it takes to fetch it and send it back.
  plan.depth = std::min<Index>(held / (reaches * reach), machine.is_host() ? 500 : 4000);
  plan.slab_cells = held - 2 * plan.depth * reach;
  return plan;
}

}  // namespace

double device_bytes(const Scheme& scheme, Index cells) {
  return slab_bytes(scheme, cells) + sum_bytes(scheme, cells);
}

Placement place(const Scheme& scheme, Index steps, const Machine& machine, bool stops) {
  Ranks& ranks = *machine.ranks;
  const Index devices = std::ssize(machine.devices);
  const Index memory =
      std::min<Index>(machine.memory / (16 * std::max(machine.streams, 4)), 4 * mib);
  Placement placement;
  placement.window =
      static_cast<Index>(-ranks.maximum(-real(longest_window(scheme, steps, memory))));
  // Ranks may differ in their devices and streams, but all must cut the grid in the same places.
  const auto parts = static_cast<Index>(ranks.maximum(real(devices * machine.streams)));
  placement.partition = even_partition(scheme, ranks.size, parts, 1000);

  const Partition& partition = placement.partition;
  const Index halos =
      partition.parts() > 1 ? 2 * partition.exchange_depth * shape_of(scheme.update).reach : 0;
  const Index held = partition.owned(0).size() + halos;
  const double needed = real(ceil_div(parts, devices)) *
                        (device_bytes(scheme, held) + real(window_bytes(scheme, placement.window)));
  const bool fits = needed <= real(machine.memory) &&
                    std::max(largest_allocation(scheme, held), sum_bytes(scheme, held)) <=
                        real(machine.largest_buffer());
  if (ranks.maximum(!fits) == 0) {
    // It saves little time, so it is only taken from memory that is plentiful.
    placement.spare = stops && !machine.is_host() && 4 * needed <= real(machine.memory);
    return placement;
  }

  placement.streaming = plan_streaming(scheme, placement.window, machine);
  if (!placement.streaming) {
    throw RunError(fmt::format(
        "the grid needs {} of device memory, and {} is too little even to stream it through; raise "
        "--memory-limit or free some memory",
        format_bytes(needed), format_bytes(real(machine.memory))));
  }
  Streaming& streaming = *placement.streaming;
  streaming.depth = static_cast<Index>(-ranks.maximum(-real(streaming.depth)));
  placement.partition = even_partition(scheme, ranks.size, 1, streaming.depth);
  const double on_host = most_state_bytes(scheme, partition.owned(0).size()) +
                         sum_bytes(scheme, partition.owned(0).size()) +
                         real(devices * streaming.lanes) * (machine.is_host() ? 3 : 1) *
                             most_state_bytes(scheme, std::min(streaming.slab_cells, scheme.cells));
  if (on_host > real(machine.host_memory)) {
    throw RunError(fmt::format(
        "not enough memory: the grid needs {} on the device, which has {}, or else {} on the host, "
        "which has {}; use {}fewer cells, precision f32 or more MPI nodes",
        format_bytes(needed), format_bytes(real(machine.memory)), format_bytes(on_host),
        format_bytes(real(machine.host_memory)),
        2 * sum_bytes(scheme, held) > on_host
            ? "smaller monitors with fewer frequencies or `fields`, "
            : ""));
  }
  return placement;
}

}  // namespace lockstep
