// What the equations of two and three dimensions share.
#pragma once

#include "model/discretisation.hpp"
#include "model/multidim/diagnostics.hpp"

namespace lockstep::multidim {

Lowered lower_heat(const ProblemPtr& problem, const LowerOptions& options);
Lowered lower_waves(const ProblemPtr& problem, const LowerOptions& options);
Lowered lower_custom(const ProblemPtr& problem, const LowerOptions& options);

// The scheme's size and walls, with no coefficients yet.
Scheme bare_scheme(const Space& space, const Update& update);

// What an equation makes of its problem, besides what it puts into a Lowered itself.
struct Parts {
  std::shared_ptr<const NodeDiagnostics> diagnostics;
  std::shared_ptr<const RowTable> table;
  Update update;
  // Fills a cell's coefficients, which are 0 on entry, from its row of the table.
  std::function<void(const double* row, double* coefficients)> coefficients;
  std::function<void(const StateRows&)> initial;
  MaterialMaps maps;
  std::vector<BoxSource> sources = {};
  std::array<Zone, zone_count> zones{};
  std::vector<std::vector<double>> profiles = {};
};

// Sets the grids, the scheme, the start, the diagnostics and the probes.
void assemble(Parts parts, Lowered& lowered);

// The least of the limits of dt in some cells, and the material or the wall that sets it.
Stability least_limit(const Space& space, const RowTable& table, const Box& within,
                      const std::function<double(const Box& cells, const double* row)>& limit_of);

}  // namespace lockstep::multidim
