// The part of lowering that differs between equations. lower() makes a Model of it.
#pragma once

#include "model/forcing.hpp"
#include "model/model.hpp"

namespace lockstep {

// The state of some cells, to be filled. It is 0 on entry.
struct StateRows {
  Range cells;
  double* all;  // of the layout, which numbers cells `offset` higher and may have more
  const StateLayout& layout;
  Index offset;
  std::span<double> field(int index) const {
    return {all + layout.position(index, cells.begin + offset),
            to_size(layout.count(index, cells.shifted(offset)))};
  }
};

// Makes a Model's `initial` of a function that fills cells numbered from the left wall.
StateSource initial_state_by_blocks(std::function<void(const StateRows&)> fill, Index offset,
                                    const Scheme& scheme);

// A field's place among some. Throws InputError if there is none of that name.
int field_number(const Problem& problem, std::span<const FieldInfo> fields, const std::string& key,
                 const std::string& name);

// What an equation makes of a problem in any dimension. Its scheme has no taps yet.
struct Lowered {
  Grid grid;
  std::vector<Grid> across;
  Stability stability;
  Clock clock;
  Scheme scheme;
  std::vector<Signal> signals;
  GeneratedSignals generated = {};
  StateSource initial;
  std::shared_ptr<const Diagnostics> diagnostics;
  RecordingPlan recording;
  CadenceNeeds cadences;
  std::vector<std::string> warnings;
};

// What it makes of one in 1D. Cells are numbered from the left wall. The functions own all that
// they use.
struct Discretisation {
  Mesh mesh;
  Stability stability = {};
  Clock clock = {};
  Update update = {};
  // Fills a cell's coefficients, which are 0 on entry, from its row of the mesh's table.
  std::function<void(const double* row, double* coefficients)> coefficients = {};
  // If this has a function, it gives the coefficients instead, as in Scheme.
  struct {
    std::function<RunLengthRows(Range)> of;
    Index most_runs = 0;
  } rows = {};
  Forcing forcing = {};
  std::function<void(const StateRows&)> initial = {};
  std::shared_ptr<const Diagnostics> diagnostics = {};
  // lower() adds the probes and the layers.
  RecordingPlan recording = {.readout = {mesh.cells, mesh.periodic()}};
  CadenceNeeds cadences = {};
  std::vector<std::string> warnings = {};
};

using ProblemPtr = std::shared_ptr<const Problem>;

Lowered lower_line(const ProblemPtr& problem, const LowerOptions& options);

namespace heat {
Discretisation discretise(const ProblemPtr& problem, const LowerOptions& options);
}
namespace enthalpy {
// A key that asks for more than linear conduction in a plane, if there is one.
std::optional<std::string> key_that_needs_it(const Problem& problem);
Discretisation discretise(const ProblemPtr& problem, const LowerOptions& options);
}  // namespace enthalpy
namespace yee {
Discretisation discretise(const ProblemPtr& problem, const LowerOptions& options);
}
namespace schrodinger {
Discretisation discretise(const ProblemPtr& problem, const LowerOptions& options);
}
namespace custom {
Discretisation discretise(const ProblemPtr& problem, const LowerOptions& options);
}
namespace stencil {
Discretisation discretise(const ProblemPtr& problem, const LowerOptions& options);
}

}  // namespace lockstep
