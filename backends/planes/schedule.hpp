// The order in which a block takes several steps while it walks along x.
#pragma once

#include "backends/planes/arguments.hpp"
#include "equations/program.hpp"

namespace lockstep::planes {

// A field's plane, so many planes after the one that a stage computes.
struct Line {
  int field, shift;
  auto operator<=>(const Line&) const = default;  // NOLINT(modernize-use-nullptr)
};

// All that a stage reads, in order.
std::vector<Line> lines_of(const StageProgram& stage);
// The place among those of what a node reads.
int line_number(const std::vector<Line>& lines, const GraphNode& node);

struct Schedule {
  // A field as one stage of one step leaves it.
  struct Version {
    int field;
    int lag;         // the planes by which it follows the loading
    bool complete;   // whether no later stage of its step changes it, and it is no scratch field
    int planes = 1;  // that are held at a time
    // The version whose oldest plane each of this one's may overwrite, cell by cell; or -1.
    int replaces = -1;
    bool corrects = false;  // whether it must do that, since its stage acts only in a zone
    int zone = -1;          // of a confined field or a profile
  };
  struct Stage {
    int step, stage;  // both are -1 for the loading
    int lag;
    Margins margins;                 // that the later stages of its step need
    std::vector<int> reads, writes;  // a version for each line, and for each result
  };

  Schedule(const UpdateProgram& program, int steps);

  // The planes of all versions of dense fields, less those that are shared if they replace each
  // other `in_place`.
  int dense_slots(bool in_place) const;

  Margins reach{};      // of a step
  int stage_reach = 0;  // the most rows or columns that one stage reaches
  std::vector<Version> versions;
  std::vector<Stage> stages;
};

}  // namespace lockstep::planes
