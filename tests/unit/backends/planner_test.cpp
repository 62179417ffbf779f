#include <gtest/gtest.h>

#include <algorithm>

#include "backends/tiling/block_shape.hpp"
#include "validation/synthetic.hpp"

namespace lockstep {
namespace {

const TileShape shape = gpu_block_shape(shape_of(Update::heat), 8).tiles();

TilePlan plan_of(const Scheme& scheme, Index fuse = 0) {
  const Subdomain subdomain{&scheme, scheme.all(), true};
  return plan_tiles({&subdomain, 1}, fuse, shape);
}

TEST(Planner, TilesWriteEachCellOnceAndFitTheirBlocks) {
  const Scheme scheme =
      synthetic_scheme({.cells = 200'003, .texture = Texture::layered, .sources_and_taps = true});
  const TilePlan plan = plan_of(scheme);
  std::vector<Tile> tiles = plan.general;
  tiles.insert(tiles.end(), plan.uniform.begin(), plan.uniform.end());
  std::sort(tiles.begin(), tiles.end(),
            [](const Tile& a, const Tile& b) { return a.begin < b.begin; });
  Index next = 0;
  for (const Tile& tile : tiles) {
    EXPECT_EQ(tile.begin, next);
    EXPECT_LE(tile.span_end - tile.span_begin, tile.general ? shape.general : shape.uniform);
    next = tile.end;
  }
  EXPECT_EQ(next, scheme.cells);
}

TEST(Planner, AUniformGridNeedsGeneralTilesOnlyAtItsWalls) {
  const Scheme scheme = synthetic_scheme({.cells = 10'000'000});
  const TilePlan plan = plan_of(scheme);
  EXPECT_EQ(plan.general.size(), 2);
  EXPECT_GE(plan.depth, 100);
}

TEST(Planner, ASmallGridStaysOnChip) {
  const Scheme scheme = synthetic_scheme({.cells = 4000, .sources_and_taps = true});
  const TilePlan plan = plan_of(scheme);
  EXPECT_TRUE(plan.resident);
  EXPECT_EQ(plan.depth, unlimited_depth);
}

TEST(Planner, AGridThatCannotFillAGpuGetsOneNarrowTileForEachMultiprocessor) {
  constexpr Index multiprocessors = 132;
  const auto plan_for = [&](const Scheme& scheme) {
    const Subdomain subdomain{&scheme, scheme.all(), true};
    return plan_tiles({&subdomain, 1}, 0,
                      gpu_block_shape(shape_of(Update::heat), 8).tiles(multiprocessors));
  };
  const TilePlan plan = plan_for(synthetic_scheme({.cells = 100'000}));
  EXPECT_TRUE(plan.narrow);
  EXPECT_TRUE(plan.uniform.empty());
  EXPECT_LE(std::ssize(plan.general), multiprocessors);
  EXPECT_GT(std::ssize(plan.general), multiprocessors / 2);
  EXPECT_LE(plan.widest_general, shape.general / 2);
  EXPECT_FALSE(plan_for(synthetic_scheme({.cells = 1'000'000})).narrow);
}

TEST(Planner, FuseCapsTheDepth) {
  const Scheme scheme = synthetic_scheme({.cells = 100'000});
  EXPECT_EQ(plan_of(scheme, 7).depth, 7);
  EXPECT_TRUE(plan_of(scheme, 1).plain);
}

}  // namespace
}  // namespace lockstep
