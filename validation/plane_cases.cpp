// The conformance cases of two and three dimensions.
#include "equations/physics.hpp"
#include "validation/conformance.hpp"

namespace lockstep {
namespace {

struct PlaneGrid {
  std::array<Index, 3> cells;  // in 2D, y takes the third number times `stretch`
  unsigned periodic;           // the axes, as bits
  Texture texture;
  Range region = {};
  Index stretch = 1;
};

// The first ones have several patches along each axis, and so seams between them.
constexpr PlaneGrid grids[] = {
    {{17, 35, 67}, 0b110, Texture::uniform, {}, 4}, {{9, 37, 71}, 0b000, Texture::layered, {}, 4},
    {{5, 3, 2}, 0b111, Texture::per_cell},          {{1, 1, 1}, 0b000, Texture::per_cell},
    {{1, 2, 1}, 0b111, Texture::per_cell},          {{2, 1, 5}, 0b011, Texture::per_cell},
    {{41, 5, 7}, 0b101, Texture::layered, {3, 20}}, {{7, 4, 3}, 0b010, Texture::per_cell, {5, 6}},
};

ConformanceCase case_on(const PlaneGrid& grid, int axes, Precision precision, Index fuse,
                        std::size_t seed) {
  ConformanceCase test{axes == 2 ? "two dimensions" : "three dimensions", {}, 0, fuse, grid.region};
  const auto is_periodic = [&](int axis) { return (grid.periodic >> axis & 1) != 0; };
  test.steps = fuse == 1 ? 2 : axes == 2 ? 19 : 7;
  test.spec = {{},
               precision,
               axes == 2 ? grid.cells[0] * grid.stretch : grid.cells[0],
               is_periodic(0),
               grid.texture,
               true,
               false,
               seed,
               {grid.cells[1], grid.cells[2]},
               {is_periodic(1), is_periodic(2)}};
  if (axes == 2) test.spec.across = {grid.cells[2] * grid.stretch, 1};
  return test;
}

}  // namespace

std::vector<ConformanceCase> plane_cases(bool thorough) {
  std::vector<ConformanceCase> cases;
  std::vector<Physics> all = physics_compiled_ahead();
  all.insert(all.end(), {{Physics::Kind::maxwell_hz, 2, false, 2},
                         {Physics::Kind::maxwell, 3, true, 1, true, true}});
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    for (std::size_t number = 0; number < all.size(); ++number) {
      if (!thorough && (number % 2 == 0) != (precision == Precision::f64)) continue;
      const Update update = make_update(all[number]);
      for (const PlaneGrid& grid : grids) {
        for (const Index fuse : {0, 1}) {
          if (fuse == 1 && grid.texture != Texture::layered) continue;
          cases.push_back(case_on(grid, all[number].axes, precision, fuse, cases.size()));
          cases.back().spec.update = update;
        }
      }
    }
    // Walls are part of a user's update, so each grid takes a kernel of its own.
    const bool single = precision == Precision::f32;
    for (const int axes : {2, 3}) {
      for (const std::size_t number : {0U, 1U, 5U, 6U}) {
        if (!thorough && number != (axes == 2 ? 0U : 1U) + (single ? 5 : 0)) continue;
        ConformanceCase test = case_on(grids[number], axes, precision, 0, cases.size());
        test.steps = 5;
        test.spec.update = synthetic_plane_update(test.spec, axes, number < 5);
        cases.push_back(test);
      }
    }
  }
  return cases;
}

}  // namespace lockstep
