// The part of lowering that the equations of one dimension share.
#include "model/discretisation.hpp"

namespace lockstep {
namespace {

Discretisation discretise_equation(const ProblemPtr& problem, const LowerOptions& options) {
  switch (problem->equation) {
    case Equation::heat:
      return enthalpy::key_that_needs_it(*problem) ? enthalpy::discretise(problem, options)
                                                   : heat::discretise(problem, options);
    case Equation::schrodinger:
      return schrodinger::discretise(problem, options);
    case Equation::stencil:
      return stencil::discretise(problem, options);
    case Equation::custom:
      return custom::discretise(problem, options);
    default:
      return yee::discretise(problem, options);
  }
}

RecordingPlan plan_recording(const Discretisation& parts) {
  const Problem& problem = parts.mesh.problem();
  RecordingPlan plan = parts.recording;
  plan.layers = parts.mesh.domain().layers;
  for (const Probe& probe : problem.probes) {
    const int field = field_number(problem, parts.diagnostics->fields, probe.key, probe.field);
    const FieldInfo& info = parts.diagnostics->fields[to_size(field)];
    const auto stretch = locate(problem, parts.mesh.domain(), probe.key, probe.place);
    const int observable =
        probe.place.x ? plan.readout.add(parts.diagnostics->observable(field, {stretch.first}))
                      : -1;
    plan.probes.push_back(
        {field, observable, stretch, probe.place.x ? info.unit : info.integral_unit});
  }
  return plan;
}

// Here cells change from the wall's numbering to the scheme's, which starts at 0.
Scheme make_scheme(const Discretisation& parts) {
  const Mesh& mesh = parts.mesh;
  const auto coefficients = [table = mesh.table, offset = mesh.grid.offset,
                             fill = parts.coefficients,
                             width = shape_of(parts.update).coefficients](Range cells) {
    RunLengthRows rows(width, cells.begin);
    std::vector<double> values(to_size(width));
    table->for_each(cells.shifted(-offset), [&](Range run, const double* row) {
      std::fill(values.begin(), values.end(), 0.0);
      fill(row, values.data());
      rows.append(run.size(), values);
    });
    return rows;
  };
  std::vector<Source> sources = parts.forcing.sources;
  for (Source& source : sources) source.cells = source.cells.shifted(mesh.grid.offset);
  return {.update = parts.update,
          .precision = mesh.problem().precision,
          .cells = mesh.cells.size(),
          .periodic = mesh.periodic(),
          .coefficients = parts.rows.of ? parts.rows.of : coefficients,
          .most_runs = parts.rows.of ? parts.rows.most_runs
                                     : lesser(mesh.table->most_runs(), mesh.cells.size()),
          .sources = std::move(sources),
          .taps = {}};
}

}  // namespace

Lowered lower_line(const ProblemPtr& problem, const LowerOptions& options) {
  const Discretisation parts = discretise_equation(problem, options);
  Scheme scheme = make_scheme(parts);
  StateSource initial = initial_state_by_blocks(parts.initial, parts.mesh.grid.offset, scheme);
  return {.grid = parts.mesh.grid,
          .across = {},
          .stability = parts.stability,
          .clock = parts.clock,
          .scheme = std::move(scheme),
          .signals = parts.forcing.signals,
          .initial = std::move(initial),
          .diagnostics = parts.diagnostics,
          .recording = plan_recording(parts),
          .cadences = parts.cadences,
          .warnings = parts.warnings};
}

}  // namespace lockstep
