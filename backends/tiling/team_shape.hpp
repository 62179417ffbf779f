// How many cells each thread of a team holds.
#pragma once

#include "backends/tiling/planner.hpp"

namespace lockstep {

// A general tile gives a thread one chunk of cells, and a uniform tile, which has no coefficients
// to hold, several.
struct TeamShape {
  int chunk;
  int chunks;
  int threads;       // of a team
  int most_threads;  // of a team that holds a whole scheme
  int reach;
  double load_cost;

  // Scratch values for a team: a chunk of each thread, or two sets of its end cells.
  constexpr int scratch(int team) const { return greater(chunk, 4 * reach) * team; }

  // With teams no larger than this many scratch values, and this many threads, allow.
  constexpr TeamShape within(Index values, Index team = 1024) const {
    TeamShape shape = *this;
    const Index fit = lesser(values / scratch(1), team);
    shape.most_threads =
        static_cast<int>(lesser<Index>(most_threads, fit < 32 ? fit : fit / 32 * 32));
    shape.threads = lesser(threads, shape.most_threads);
    return shape;
  }

  constexpr TileShape tiles() const {
    return {.uniform = Index{threads} * chunk * chunks,
            .general = Index{threads} * chunk,
            .resident = Index{most_threads} * chunk,
            .plain = 1024,
            .load_cost = load_cost};
  }

  // The team for a TiledProgram::resident_width.
  constexpr int team_for(Index resident_width) const {
    if (resident_width == 0 || most_threads == 1) return threads;
    return lesser(most_threads, static_cast<int>(ceil_div(resident_width, chunk * 32) * 32));
  }
};

constexpr int plain_threads = 256;

// Three teams of 128 share a multiprocessor's 64K registers. That leaves a thread 168, of which
// some 128 hold its cells. An odd chunk keeps the scratch memory free of bank conflicts.
constexpr TeamShape gpu_team_shape(UpdateShape update, int value_bytes) {
  const int values = value_bytes == 8 ? 64 : 120;
  const int fit = lesser(values / (update.fields + update.coefficients), 25);
  const int chunk = greater((fit - 1) | 1, update.reach | 1);
  const int chunks = greater((values - update.coefficients + 2) / (update.fields * chunk), 1);
  return {chunk, chunks, 128, 384, update.reach, 45};
}

// On a CPU a team is one thread, whose cells fill its first-level cache.
constexpr TeamShape serial_team_shape(UpdateShape update) {
  return {greater(2048 / (update.fields + 1), 256), 1, 1, 1, update.reach, 12};
}

}  // namespace lockstep
