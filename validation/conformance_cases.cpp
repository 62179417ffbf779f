// The table of conformance cases, in one dimension and in more.
#include <algorithm>

#include "equations/physics.hpp"
#include "validation/conformance.hpp"

namespace lockstep {
namespace {

void add_update_cases(std::vector<ConformanceCase>& cases, const Update& update,
                      Precision precision, Index fuse) {
  const UpdateShape shape = shape_of(update);
  // These give several tiles of either kind, and a number of steps that no depth divides.
  const Index large = 30'011 / shape.fields;
  const Index steps = fuse == 1 ? 3 : 263 / (shape.reach * std::min(shape.fields, 4)) | 1;
  const auto add = [&](const char* group, Index cells, bool periodic, Texture texture,
                       bool sources_and_taps, Range region = {}) {
    cases.push_back(
        {group,
         {update, precision, cells, periodic, texture, sources_and_taps, false, cases.size()},
         steps,
         fuse,
         region});
  };
  const char* group = fuse == 1 ? "plain kernel" : "every update";
  for (const bool periodic : {false, true}) {
    add(group, large, periodic, Texture::uniform, false);
    add(group, large, periodic, Texture::layered, true);
    add(group, large / 8, periodic, Texture::per_cell, true);
    for (const Index cells : {1, 2, 3, 101}) add(group, cells, periodic, Texture::per_cell, true);
    add("parts", large, periodic, Texture::layered, true, {3, large / 2});
    add("parts", 7, periodic, Texture::per_cell, true, {5, 6});
  }
  add("denormals", 300, false, Texture::layered, true);
  cases.back().spec.denormals = true;
  add("no steps", large, true, Texture::uniform, true);
  cases.back().steps = 0;
}

// Walls are part of a user's update, so each kind of boundary takes a kernel of its own.
void add_custom_cases(std::vector<ConformanceCase>& cases, Precision precision, bool periodic,
                      Index fuse) {
  const auto add = [&](Index cells, Texture texture, bool sources_and_taps, Range region = {}) {
    const Update update = synthetic_update(precision, cells, periodic);
    cases.push_back(
        {"custom equation",
         {update, precision, cells, periodic, texture, sources_and_taps, false, cases.size()},
         fuse == 1 ? 3 : 29,
         fuse,
         region});
  };
  add(9001, Texture::uniform, false);
  add(9001, Texture::layered, true);
  add(9001, Texture::layered, true, {3, 4000});
  for (const Index cells : {2, 3, 101, 1500}) add(cells, Texture::per_cell, true);
}

struct PlaneGrid {
  std::array<Index, 3> cells;  // in 2D, the first and the third, each times `stretch`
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
  test.spec = {.precision = precision,
               .cells = axes == 2 ? grid.cells[0] * grid.stretch : grid.cells[0],
               .periodic = is_periodic(0),
               .texture = grid.texture,
               .sources_and_taps = true,
               .seed = seed,
               .across = {grid.cells[1], grid.cells[2]},
               .periodic_across = {is_periodic(1), is_periodic(2)}};
  if (axes == 2) test.spec.across = {grid.cells[2] * grid.stretch, 1};
  return test;
}

}  // namespace

std::vector<ConformanceCase> line_cases(bool thorough) {
  std::vector<ConformanceCase> cases;
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    for (int number = 0; number < built_in_count; ++number) {
      const auto update = static_cast<BuiltIn>(number);
      const bool always = thorough || update == BuiltIn::heat;
      if (always || (number % 3 == 1) == (precision == Precision::f32))
        add_update_cases(cases, update, precision, 0);
      if (always) add_update_cases(cases, update, precision, 1);
    }
    for (const bool periodic : {false, true}) {
      if (thorough || periodic == (precision == Precision::f32))
        add_custom_cases(cases, precision, periodic, 0);
      if (thorough || (!periodic && precision == Precision::f32))
        add_custom_cases(cases, precision, periodic, 1);
      for (const Index around : {16, 256, 1024, 4096, 8192}) {
        for (Index cells = around - 1; cells <= around + 1; ++cells) {
          const SyntheticSpec spec{Update::heat,     precision, cells, periodic,
                                   Texture::uniform, false,     false, cases.size()};
          for (const Index fuse : {0, 1, 7})
            cases.push_back({"edge sizes", spec, fuse == 1 ? 2 : 23, fuse});
        }
      }
    }
  }
  return cases;
}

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

std::vector<ConformanceCase> conformance_cases(bool thorough) {
  std::vector<ConformanceCase> cases = line_cases(thorough);
  std::ranges::copy(plane_cases(thorough), std::back_inserter(cases));
  return cases;
}

}  // namespace lockstep
