// Cuts subdomains into tiles.
#pragma once

#include <limits>
#include <vector>

#include "backends/backend.hpp"
#include "backends/tiling/arguments.hpp"

namespace lockstep {

// What a device can hold in a tile, in cells with halos.
struct TileShape {
  Index uniform = 0;
  Index general = 0;
  Index resident = 0;  // a general tile that is a whole scheme may be this wide
  Index plain = 0;     // the cells that one block of the plain kernel writes
  // The time lost in loading and storing one value, in arithmetic operations.
  double load_cost = 0;
  Index per_thread = 0, per_warp = 0;  // the parts of a general tile, where threads share it
  Index multiprocessors = 0;  // of a GPU, whose tiles may be narrowed to keep them all busy
};

constexpr Index unlimited_depth = std::numeric_limits<int>::max();

struct TilePlan {
  Index depth = 0;
  bool plain = false;
  Index widest_general = 0;
  bool resident = false;               // each subdomain is a whole scheme in one tile
  bool narrow = false;                 // all tiles are general, and sized to share a small grid out
  std::vector<Tile> general, uniform;  // sorted by subdomain, then by cell
  // skeleton/tables.hpp describes these tables.
  std::vector<Index> starts;
  std::vector<double> values;
  std::vector<TileSource> sources;
  std::vector<TileTap> taps;
};

TilePlan plan_tiles(std::span<const Subdomain> subdomains, Index fuse, const TileShape& shape);

}  // namespace lockstep
