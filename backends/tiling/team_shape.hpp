// How many cells each thread of a team holds.
#pragma once

#include "backends/tiling/planner.hpp"

namespace lockstep {

// The most threads that transpose their cells together. A team is whole warps, or serial.
constexpr int widest_block = 16;
constexpr int warp_threads = 32;
constexpr int plain_threads = 256;
constexpr int multiprocessor_registers = 65536;

// The scratch values of a thread for two sets of its end cells; odd, to avoid bank conflicts.
LOCKSTEP_INLINE constexpr int slots_of(int reach) { return 4 * reach + 1; }

struct TeamShape {
  int general;       // the cells of a thread in a general tile
  int uniform;       // and in a uniform one, which has no coefficients to hold
  int threads;       // of a team
  int most_threads;  // of a team that holds a whole scheme
  int registers;     // that a thread may take, or 0 for any
  int reach;
  double load_cost;

  // Scratch values for a team: a padded block of each thread, or its slots.
  constexpr int scratch(int team) const {
    return greater(widest_block + 1, slots_of(reach)) * team;
  }

  // With teams no larger than this many scratch values, and this many threads, allow.
  constexpr TeamShape within(Index values, Index team = 1024) const {
    TeamShape shape = *this;
    const Index fit = lesser(values / scratch(1), team) / warp_threads * warp_threads;
    shape.most_threads = static_cast<int>(lesser<Index>(most_threads, fit));
    shape.threads = lesser(threads, shape.most_threads);
    return shape;
  }

  constexpr TileShape tiles() const {
    return {.uniform = Index{threads} * uniform,
            .general = Index{threads} * general,
            .resident = Index{most_threads} * general,
            .plain = 1024,
            .load_cost = load_cost};
  }

  // The team for a TiledProgram::resident_width.
  constexpr int team_for(Index resident_width) const {
    if (resident_width == 0 || most_threads == 1) return threads;
    const Index warps = ceil_div(resident_width, general * warp_threads);
    return lesser(most_threads, static_cast<int>(warps * warp_threads));
  }
};

// Two teams of 256 share a multiprocessor. That leaves a thread 128 registers, of which some 90
// hold its cells. Where that would be very few cells, one team takes all the registers. The counts
// were the fastest on an H100; in f32, more cells make the compiler's register banks collide.
constexpr TeamShape gpu_team_shape(UpdateShape update, int value_bytes) {
  const int per_cell = update.fields + update.coefficients;
  const int teams = per_cell * value_bytes > 100 ? 1 : 2;
  const int general_values = (teams == 1 ? 760 : 320) / value_bytes;
  const int uniform_values = teams == 1 ? general_values : value_bytes == 8 ? 47 : 66;
  const int general = greater(lesser(general_values / per_cell, 24), update.reach);
  return {.general = general,
          .uniform = greater((uniform_values - update.coefficients) / update.fields, general),
          .threads = 256,
          .most_threads = 256 * teams,
          .registers = multiprocessor_registers / (256 * teams),
          .reach = update.reach,
          .load_cost = 60};
}

// On a CPU a team is one thread, whose cells fill its first-level cache. Arrays a multiple of 4 KiB
// apart would make loads wait for unrelated stores.
constexpr TeamShape serial_team_shape(UpdateShape update) {
  const int cells = greater(2560 / (update.fields + 1), 256);
  return {cells, cells, 1, 1, 0, update.reach, 12};
}

}  // namespace lockstep
