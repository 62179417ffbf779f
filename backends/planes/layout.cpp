#include "backends/planes/layout.hpp"

#include <algorithm>
#include <bit>

namespace lockstep::planes {
namespace {

// What a host's block may take for its rings. In 2D they stay in the second-level cache. In 3D, the
// halos of so small a block would cost more than a share of the third level does.
Index cache_bytes(int axes, int threads) {
  return axes == 2 ? 700'000 : greater(6'000'000 / threads, 2'000'000);
}

struct Stretch {
  int begin, end, first_held;
};

// Cuts an axis for blocks that hold `held` cells of it. At a wall they need no halo, but only the
// `margin` of cells beyond it that one stage reads. Cuts lie at multiples of `grain`.
std::vector<Stretch> cut_axis(int cells, bool periodic, int held, int before, int after, int margin,
                              int grain) {
  std::vector<Stretch> stretches;
  for (int begin = 0; begin < cells; begin = stretches.back().end) {
    const int first = periodic ? begin - before : greater(begin - before, -lesser(margin, before));
    const bool reaches_wall = !periodic && first + held >= cells + lesser(margin, after);
    const int end = first + held - after;
    stretches.push_back({begin, reaches_wall || end >= cells ? cells : end - end % grain, first});
  }
  // The block at the far wall takes all that it can, so that an absorber there slows down no other.
  if (!periodic && stretches.size() > 1) {
    Stretch &last = stretches.back(), &previous = stretches[stretches.size() - 2];
    const int earliest = cells + lesser(margin, after) - held + before;
    const auto begin = static_cast<int>(ceil_div(earliest, grain)) * grain;
    if (previous.begin < begin && begin < last.begin) {
      last = {begin, cells, begin - before};
      previous.end = begin;
      if (previous.begin > 0) previous.first_held = begin + after - held;
    }
  }
  return stretches;
}

int depth_of(const Scheme& scheme, Index fuse, const Target& target) {
  if (target.streaming) return target.streaming->depth;
  // A GPU's rings lie in its main memory, so more steps would save no traffic.
  if (!target.serial) return 1;
  const Margins reach = Schedule(scheme.update.program(), 0).reach;
  int widest = 1;
  for (std::size_t axis = 0; axis < 3; ++axis)
    widest = std::max({widest, reach.before[axis], reach.after[axis]});
  // By measurement, longer passes pay for their halos from about this size on, where the grid no
  // longer fits the last-level cache.
  const bool is_large = scheme.cells > 500 && scheme.cells * scheme.plane() > 8'000'000;
  const int halo_in_2d = is_large ? 24 : 16;
  Index depth = (scheme.axes() == 2 ? halo_in_2d : widest > 1 ? 12 : 8) / widest;
  // If each thread has only a few planes, their halos would be most of the work.
  if (scheme.axes() == 3 && scheme.plane() < 256 * 256 && target.processors > 1)
    depth = lesser(depth, greater<Index>(scheme.cells / (3 * target.processors), 2));
  // Along a short periodic axis, the halos would be most of the work.
  for (std::size_t a = 0; a + 1 < to_size(scheme.axes()); ++a) {
    if (scheme.periodic_across[a]) depth = lesser(depth, scheme.across[a] / (4 * widest));
  }
  depth = greater<Index>(depth, 1);
  return static_cast<int>(fuse > 0 ? lesser(fuse, depth) : depth);
}

}  // namespace

Target gpu_target(const Scheme& scheme, Index fuse, int multiprocessors,
                  const BlockLimits& limits) {
  return {.processors = multiprocessors,
          .serial = false,
          .threads =
              static_cast<int>(std::bit_floor(to_size(lesser(wavefront_threads, limits.threads)))),
          .streaming =
              fuse == 1 ? std::nullopt : streaming_shape(scheme.update, scheme.precision, limits)};
}

PlaneLayout::PlaneLayout(const Subdomain& subdomain, Index fuse, const Target& target)
    : scheme(*subdomain.scheme),
      rows(static_cast<int>(scheme.axes() == 2 ? 1 : scheme.across[0])),
      columns(static_cast<int>(scheme.plane() / rows)),
      periodic(in_kernel_order<bool>(
          {scheme.periodic, scheme.periodic_across[0], scheme.periodic_across[1]}, scheme.axes())),
      depth(depth_of(scheme, fuse, target)),
      schedule(scheme.update.program(), depth) {
  const Margins& reach = schedule.reach;
  const auto halos = [&](std::size_t axis) {
    return depth * (reach.before[axis] + reach.after[axis]);
  };
  // So many cells and their halos, in equal parts of at most `most`.
  const auto held = [&](std::size_t axis, int cells, Index most) {
    const auto own = static_cast<int>(ceil_div(cells, ceil_div(cells, most)));
    const int wanted = own + halos(axis);
    return periodic[axis] ? wanted : lesser(wanted, cells + 2 * schedule.stage_reach);
  };
  if (const std::optional<StreamingShape>& shape = target.streaming) {
    held_rows = shape->warps * shape->rows;
    held_columns = 32 * shape->columns;
    concurrent_blocks = greater(target.processors * shape->blocks / subdomain.streams, 1);
    drifts = rows > 1 && !scheme.update.program().zones.empty();
    if (fuse > 0) depth = static_cast<int>(lesser<Index>(fuse, depth));
  } else if (target.serial) {
    const Index area = cache_bytes(scheme.axes(), target.processors) /
                       (schedule.dense_slots(target.in_place()) * value_bytes(scheme.precision));
    held_columns = held(2, columns, rows == 1 ? greater<Index>(area, 256) : 320);
    held_rows =
        held(1, rows, greater<Index>(area / held_columns - halos(1), greater(2 * halos(1), 1)));
    concurrent_blocks = target.processors;
  } else {
    held_columns = held(2, columns, rows == 1 ? 1024 : 64);
    held_rows = held(1, rows, greater(16, halos(1)));
    concurrent_blocks = 4 * target.processors;
  }

  // Stores of whole sectors make Maxwell's equations up to a third faster on a GPU.
  const auto sector = static_cast<int>(sector_bytes / value_bytes(scheme.precision));
  const bool aligns = target.streaming && columns % sector == 0 && held_columns - halos(2) >= 16;
  const auto cut = [&](std::size_t axis, int cells, int held_cells) {
    return cut_axis(cells, periodic[axis], held_cells, depth * reach.before[axis],
                    depth * reach.after[axis], schedule.stage_reach,
                    axis == 2 && aligns ? sector : 1);
  };
  for (const Stretch& down : cut(1, rows, held_rows)) {
    for (const Stretch& across : cut(2, columns, held_columns)) {
      patches.push_back({down.begin, down.end, across.begin, across.end, down.first_held,
                         across.first_held, 0, 0, 0, 0});
    }
  }
}

// More tiles share the work out more evenly, and each computes its halo of planes again.
Chunks PlaneLayout::chunks(Index planes, Index steps, Index slow_patches) const {
  // Blocks that have drifted apart no longer find each other's halos in the second-level cache.
  const Index longest = drifts ? 128 : Index{1} << 30;
  const Index slowness = rows == 1 ? 3 : 2;  // in 3D, only some of its warps are slow
  const Index overhead = 1 + steps * (schedule.reach.before[0] + schedule.reach.after[0]);
  const Index fast_patches = std::ssize(patches) - slow_patches;
  const auto cut_into = [&](Index count) {
    const Index fast = lesser(ceil_div(planes, count), longest);
    const Index slow = fast_patches > 0 && fast > 8 * overhead ? ceil_div(fast, slowness) : fast;
    return Chunks{fast, slow,
                  fast_patches * ceil_div(planes, fast) + slow_patches * ceil_div(planes, slow)};
  };
  const auto time_of = [&](const Chunks& cut) {
    // Tiles differ in their times, so the last of many blocks ends late.
    const double lateness = concurrent_blocks == 1 ? 0 : rows == 1 ? 0.05 : 0.25;
    return (real(ceil_div(cut.tiles, concurrent_blocks)) + lateness) * real(cut.fast + overhead);
  };
  Chunks best = cut_into(1);
  const Index most = lesser(planes, 1 + 8 * concurrent_blocks / std::ssize(patches));
  for (Index count = 2; count <= most; ++count) {
    if (const Chunks cut = cut_into(count); time_of(cut) < time_of(best)) best = cut;
  }
  return best;
}

}  // namespace lockstep::planes
