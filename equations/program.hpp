// An update as data. Built-in updates are traced into this form, and users' formulas compile to it.
#pragma once

#include "equations/graph.hpp"

namespace lockstep {

struct UpdateFormulas;

// All results are computed from the values before the stage. Other fields keep their values.
//
// A stage with a zone acts only there, and only such a stage has confined fields and profiles. It
// reads those, and the fields that it writes, in no other cell than its own. Each result reads the
// old value of no other.
struct StageProgram {
  struct Result {
    int field, node;
    auto operator<=>(const Result&) const = default;  // NOLINT(modernize-use-nullptr)
  };
  // The neighbours of one field that the stage reads.
  struct Neighbours {
    int field, left, right;
  };

  // Keeps only the nodes that the results need. Each operand follows as closely as it can on the
  // operations that make it, which keeps few values alive at a time.
  StageProgram(const Graph& whole, std::vector<Result> outputs, int own_zone = -1);

  // The same stage for a cell that is out of reach of the walls.
  StageProgram interior() const;
  // Whether it works in place, as a zone's stage does, and each result is the field's old value.
  bool is_idle() const;
  std::vector<Neighbours> neighbours() const;
  auto operator<=>(const StageProgram&) const = default;  // NOLINT(modernize-use-nullptr)

  Graph graph;
  std::vector<Result> results;
  int zone = -1;
};

struct UpdateProgram {
  UpdateShape shape;
  std::vector<StageProgram> stages;  // fields from shape.fields on are scratch fields
  int signals = 0;                   // it reads the first so many of the scheme's
  std::optional<BuiltIn> built_in = {};
  std::optional<Physics> physics = {};
  std::shared_ptr<const UpdateFormulas> formulas = {};  // what a user's update was compiled from
  std::vector<int> zones = {};  // of the confined fields, in order, and then of the profiles

  // It is -1 for any other field.
  int zone_of_field(int field) const {
    const Index place = field - shape.dense();
    return Range{0, std::ssize(zones)}.contains(place) ? zones[to_size(place)] : -1;
  }
};

// The cells that are read before and after a cell, along x, y and z.
struct Reach {
  Offset before{}, after{};
};
Reach reach_of(const StageProgram& stage);
// For each stage, how far it and those after it reach together; and then a last entry of none.
std::vector<Reach> reaches_from(const std::vector<StageProgram>& stages);

// Sets the shape from the stages.
UpdateProgram make_program(int fields, int coefficients, std::vector<StageProgram> stages,
                           int axes);

}  // namespace lockstep
