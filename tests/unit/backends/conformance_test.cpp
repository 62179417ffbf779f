#include <set>

#include "backends/tiling/team_shape.hpp"
#include "conforms.hpp"

namespace lockstep {
namespace {

class EachBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const BackendStatus& status = find_backend(GetParam());
    if (!status.backend) GTEST_SKIP() << status.reason;
  }
  static Backend& backend() { return require_backend(GetParam()); }
};

TEST_P(EachBackend, Conforms) {
  // PoCL takes seconds to build each kernel.
  const bool slow_builds = GetParam() == "opencl" && backend().devices().front().is_host;
  expect_conformance(backend(), conformance_cases(thorough && !slow_builds));
}

TEST_P(EachBackend, IsRightAroundEveryTileEdge) {
  std::vector<ConformanceCase> cases;
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const TeamShape team =
        gpu_team_shape(shape_of(Update::heat), static_cast<int>(value_bytes(precision)));
    const TileShape tiles = team.tiles();
    for (const Index fuse : {0, 11}) {
      std::set<Index> edges{team.general, 32 * team.general, tiles.general, tiles.uniform,
                            tiles.resident};
      // What a tile writes, with and without the general tiles at either wall.
      for (const Index halos : {2, 4, 6}) {
        for (const Index width : {tiles.general, tiles.uniform, tiles.resident}) {
          edges.insert({width - halos * fuse, 2 * width - halos * fuse});
        }
      }
      for (const Index edge : edges) {
        for (Index cells = edge - 2; cells <= edge + 2; ++cells) {
          const SyntheticSpec spec{Update::heat,     precision, cells, cases.size() % 2 == 0,
                                   Texture::uniform, false,     false, cases.size()};
          cases.push_back({"tile edges", spec, 37, fuse});
          cases.push_back(cases.back());
          cases.back().spec.periodic = !spec.periodic;
          cases.push_back({"tile edges", spec, 1, 1});
        }
      }
    }
  }
  expect_conformance(backend(), cases);
}

INSTANTIATE_TEST_SUITE_P(Tiling, EachBackend, testing::Values("cuda", "cpu", "opencl", "kokkos"),
                         [](const auto& entry) { return entry.param; });

}  // namespace
}  // namespace lockstep
