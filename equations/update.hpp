// A point update: the arithmetic that takes one cell through one step.
#pragma once

#include <compare>
#include <memory>
#include <optional>

#include "base/range.hpp"

namespace lockstep {

enum class Precision { f64, f32 };

constexpr Index value_bytes(Precision precision) { return precision == Precision::f64 ? 8 : 4; }
constexpr const char* name_of(Precision precision) {
  return precision == Precision::f64 ? "f64" : "f32";
}

// The built-in updates of one dimension. Each names a struct of catalogue.hpp, which says what its
// fields and coefficients mean.
enum class BuiltIn {
  heat,
  heat_heated,
  yee,
  yee_lossy,
  yee_3_poles,
  yee_6_poles,
  yee_16_poles,
  visscher,
  visscher_absorbing,
  stencil_1,
  stencil_2,
  stencil_3,
  stencil_4,
};
constexpr int built_in_count = static_cast<int>(BuiltIn::stencil_4) + 1;

// A built-in update of two or three dimensions. physics.hpp says what its fields and coefficients
// mean. In two dimensions, Maxwell's equations fall apart by the field that is out of the plane.
struct Physics {
  enum class Kind { heat, acoustics, maxwell_ez, maxwell_hz, maxwell };

  Kind kind = Kind::heat;
  int axes = 2;
  bool lossy = false;
  int poles = 0;
  bool absorbing = false;  // whether it has the memory of a CPML
  bool tensor = false;     // whether cut cells couple the components of E; only with `absorbing`
  auto operator<=>(const Physics&) const = default;  // NOLINT(modernize-use-nullptr)
};

// The zones of such an update. Those before the poles' hold the absorbers across x, y and z.
constexpr int y_zone = 1, z_zone = 2;
constexpr int absorber_profiles = 4;  // of each of those zones
constexpr int pole_zone = 3;
constexpr int cut_zone = 4;
constexpr int zone_count = 5;

// How a user's formulas are stepped. Those of `update` give next values, and the others rates.
enum class Method { update, euler, rk4 };

// What an update needs of a kernel.
struct UpdateShape {
  int fields;
  int coefficients;
  int reach;                    // the cells to either side, along x, that one step reads
  int scratch = 0;              // further fields, which only carry values from stage to stage
  int stage_reach = reach;      // at most so many cells to either side are read by one stage
  int halo_values = 2 * reach;  // at most so many values of other cells are read by one stage
  int code_size = 0;            // the operations of a user's update, by which its code grows
  int axes = 1;
  int confined = 0;  // the last so many of the fields exist only in a zone
  // Further fields, which are only read. Each varies along one axis, and lies in its absorbers.
  int profiles = 0;

  constexpr int dense() const { return fields - confined; }
};

struct UpdateProgram;

// Shares an immutable UpdateProgram. Two updates are equal if one kernel serves both.
class Update {
 public:
  using enum BuiltIn;

  Update(BuiltIn built_in = heat);
  explicit Update(UpdateProgram program);

  const UpdateProgram& program() const { return *program_; }
  // Empty for a user's update, and in more than one dimension.
  std::optional<BuiltIn> built_in() const;
  // If it is not, a backend compiles it or interprets it while the program runs.
  bool is_compiled_ahead() const;

  std::strong_ordering operator<=>(const Update& other) const;
  bool operator==(const Update& other) const { return std::is_eq(*this <=> other); }

 private:
  std::shared_ptr<const UpdateProgram> program_;
};

UpdateShape shape_of(const Update& update);
const char* name_of(const Update& update);

// The arithmetic operations for one cell and step away from walls, counting once what neighbours
// share.
int operations_per_update(const Update& update);

}  // namespace lockstep
