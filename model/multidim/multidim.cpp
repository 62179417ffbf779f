#include "model/multidim/multidim.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::multidim {
namespace {

// The unit of an integral over so many axes.
std::string times_metres(std::string unit, Index power) {
  if (power == 0) return unit;
  unit = unit.substr(0, unit.find(" or "));
  for (const auto& [ending, own] : {std::pair("/m2", -2), std::pair("/m", -1)}) {
    if (!unit.ends_with(ending)) continue;
    unit.erase(unit.rfind('/'));
    power += own;
  }
  constexpr const char* metres[] = {"/m", "", " m", " m2", " m3"};
  if (unit == "m/s") return fmt::format("m{}/s", power + 1);
  return unit == "1" ? metres[power + 1] + 1 : unit + metres[power + 1];
}

void plan_probes(const std::shared_ptr<const NodeDiagnostics>& diagnostics, RecordingPlan& plan) {
  const Space& space = diagnostics->space;
  for (const Probe& probe : space.problem->probes) {
    const int field = field_number(*space.problem, diagnostics->fields, probe.key, probe.field);
    const Positions positions = space.locate(probe.key, probe.place);
    ProbePlan& own = plan.probes.emplace_back(
        ProbePlan{field, -1, {}, diagnostics->fields[to_size(field)].unit});
    if (probe.place.x) {
      own.observable = plan.readout.add(diagnostics->observable(
          field, {positions[0].first, positions[1].first, positions[2].first}));
      continue;
    }
    own.integral = std::bind_front(&NodeDiagnostics::integrate, diagnostics, field, positions);
    const auto extended =
        std::count_if(positions.begin(), positions.begin() + space.dimensions,
                      [](const Function::Interval& p) { return p.first < p.second; });
    own.unit = times_metres(own.unit, extended);
  }
}

}  // namespace

Scheme bare_scheme(const Space& space, const Update& update) {
  Scheme scheme;
  scheme.update = update;
  scheme.precision = space.problem->precision;
  scheme.cells = space.axes[0].cells.size();
  scheme.periodic = space.axes[0].periodic;
  scheme.across = {space.axes[1].cells.size(), space.axes[2].cells.size()};
  scheme.periodic_across = {space.axes[1].periodic, space.axes[2].periodic};
  return scheme;
}

void assemble(Parts parts, Lowered& lowered) {
  const Space& space = parts.diagnostics->space;
  const UpdateShape shape = shape_of(parts.update);
  lowered.grid = space.axes[0].grid;
  for (std::size_t a = 1; a < space.dimensions; ++a) lowered.across.push_back(space.axes[a].grid);

  Scheme& scheme = lowered.scheme = bare_scheme(space, parts.update);
  scheme.planes = [table = parts.table, convert = parts.coefficients, width = shape.coefficients](
                      Range planes, const PlaneVisitor& visit) {
    table->visit_planes(planes, width, convert, visit);
  };
  scheme.most_planes = parts.table->cuts().planes();
  scheme.most_runs = parts.table->cuts().rows();
  scheme.box_sources = std::move(parts.sources);
  scheme.zones = parts.zones;
  scheme.profiles = std::move(parts.profiles);
  lowered.initial = initial_state_by_blocks(parts.initial, lowered.grid.offset, scheme);
  lowered.recording.materials = std::move(parts.maps);
  const std::vector<std::string>& doubts = space.scene->warnings();
  lowered.warnings.insert(lowered.warnings.begin(), doubts.begin(), doubts.end());
  lowered.diagnostics = parts.diagnostics;

  const Range planes = space.axes[0].cells;
  lowered.recording.readout = {{planes.begin * space.plane(), planes.end * space.plane()},
                               scheme.periodic};
  lowered.recording.layers = space.domain.layers;
  plan_probes(parts.diagnostics, lowered.recording);
}

Stability least_limit(const Space& space, const RowTable& table, const Box& within,
                      const std::function<double(const Box&, const double*)>& limit_of) {
  constexpr double tie = 1 + 1e-12;
  double least = infinity;
  Box culprit{};
  table.for_each(within, [&](const Box& cells, const double* row) {
    const double limit = limit_of(cells, row);
    // In a tie, a layer's bulk explains more than the cells at its edge.
    if (limit * tie < least || (limit < least * tie && size_of(cells) > size_of(culprit)))
      culprit = cells;
    least = lesser(least, limit);
  });
  const Index plane = culprit[0].begin + culprit[0].size() / 2;
  Stability stability{least, space.describe({plane, culprit[1].begin, culprit[2].begin}), plane};
  for (std::size_t a = 1; a < space.dimensions; ++a) {
    if (culprit[a].size() == 1 && space.axes[a].grid.cells > 1)
      stability.cause +=
          fmt::format(" at {} = {:g}", axis_names[a], space.axes[a].grid.centre(culprit[a].begin));
  }
  return stability;
}

}  // namespace lockstep::multidim
