// How many threads a block has, and how many cells each of them holds.
#pragma once

#include "backends/tiling/planner.hpp"

namespace lockstep {

constexpr int warp_threads = 32;
constexpr int plain_threads = 256;
constexpr int multiprocessor_registers = 65536;

// A thread has slots for two sets of its end cells. An odd number avoids bank conflicts.
LOCKSTEP_INLINE constexpr int halo_slots(int halo_values) { return 2 * halo_values + 1; }

// A block is either whole warps or a single thread, which is called serial.
struct BlockShape {
  int general;       // the cells of a thread in a general tile
  int uniform;       // the same in a uniform tile, which has no coefficients to hold
  int threads;       // the threads of a block
  int most_threads;  // the same for a block that holds a whole scheme
  int registers;     // the most that a thread may take, or 0 for no limit
  int halo_values;
  double load_cost;

  // Each thread needs shared memory for its halo slots, or to transpose a padded chunk of 16 cells.
  constexpr int shared_values(int block_threads) const {
    return greater(16 + 1, halo_slots(halo_values)) * block_threads;
  }

  // This shape, cut down to a device's limits on a block's shared memory and threads.
  constexpr BlockShape within(Index value_limit, Index thread_limit = 1024) const {
    BlockShape shape = *this;
    const Index warps = lesser(value_limit / shared_values(1), thread_limit) / warp_threads;
    shape.most_threads = static_cast<int>(lesser<Index>(most_threads, warps * warp_threads));
    shape.threads = lesser(threads, shape.most_threads);
    return shape;
  }

  constexpr TileShape tiles(Index multiprocessors = 0) const {
    return {.uniform = Index{threads} * uniform,
            .general = Index{threads} * general,
            .resident = Index{most_threads} * general,
            .plain = 1024,
            .load_cost = load_cost,
            .per_thread = general,
            .per_warp = Index{lesser(threads, warp_threads)} * general,
            .multiprocessors = threads > 1 ? multiprocessors : 0};
  }

  // The threads of a block, given TiledProgram::fitted_width.
  constexpr int threads_for(Index fitted_width) const {
    if (fitted_width == 0 || most_threads == 1) return threads;
    const Index warps = ceil_div(fitted_width, general * warp_threads);
    return lesser(most_threads, static_cast<int>(warps * warp_threads));
  }
};

// Two blocks of 256 share a multiprocessor. That leaves a thread 128 registers, of which some 90
// hold its cells. Where that would be very few cells, one block takes all the registers. The counts
// were the fastest on an H100; in f32, more cells make the compiler's register banks collide.
// A thread holds at least a reach of cells, since it exchanges halos only with those beside it.
constexpr BlockShape gpu_block_shape(UpdateShape update, int value_bytes) {
  const int fields = update.fields + update.scratch;
  const int per_cell = fields + update.coefficients;
  const int blocks = per_cell * value_bytes > 100 ? 1 : 2;
  const int general_values = (blocks == 1 ? 760 : 320) / value_bytes;
  const int uniform_values = blocks == 1 ? general_values : value_bytes == 8 ? 47 : 66;
  // The code is unrolled over a thread's cells, and must fit the instruction cache.
  const int most = greater(1200 / greater(update.code_size, 1), 1);
  const int general =
      greater(lesser(lesser(general_values / per_cell, 24), most), update.stage_reach);
  return {
      .general = general,
      .uniform = greater(lesser((uniform_values - update.coefficients) / fields, most), general),
      .threads = 256,
      .most_threads = 256 * blocks,
      .registers = multiprocessor_registers / (256 * blocks),
      .halo_values = update.halo_values,
      .load_cost = 60};
}

// False for an update so large that a thread's cells would not stay in registers, or that compiling
// their unrolled code would take minutes. It then runs on the plain kernel.
constexpr bool is_worth_tiling(UpdateShape update, const BlockShape& shape) {
  const int values = shape.general * (update.fields + update.scratch + update.coefficients);
  return values <= 256 && shape.general * update.code_size <= 4000 &&
         shape.tiles().general >= 4 * update.reach;
}

// On a CPU a block is one thread, whose cells fill its first-level cache. Arrays a multiple of 4
// KiB apart would make loads wait for unrelated stores.
constexpr BlockShape serial_block_shape(UpdateShape update) {
  const int cells = greater(2560 / (update.fields + update.scratch + 1), 256);
  return {cells, cells, 1, 1, 0, update.halo_values, 12};
}

}  // namespace lockstep
