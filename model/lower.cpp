// The part of lowering that all equations share.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "equations/physics.hpp"
#include "model/fit_checks.hpp"
#include "model/input_checks.hpp"
#include "model/limits.hpp"
#include "model/multidim/multidim.hpp"

namespace lockstep {
namespace {

Lowered lower_equation(const ProblemPtr& problem, const LowerOptions& options) {
  if (problem->spectrum && problem->across.empty() && problem->equation != Equation::maxwell) {
    throw problem->error("spectrum", "in 1D, only `equation: maxwell` has a spectrum");
  }
  const TimeRequest& time = problem->time;
  if (time.steady && !(*time.steady > 0)) {
    throw problem->error("time.until.steady", "must be positive");
  }
  if (time.decayed && !(*time.decayed > 0)) {
    throw problem->error("time.until.decayed", "must be positive");
  }
  if (problem->across.empty()) return lower_line(problem, options);
  if (const std::optional<std::string> key = enthalpy::key_that_needs_it(*problem)) {
    throw problem->error(
        *key,
        "in 2D and 3D, Lockstep has no properties that depend on u, latent heat, radiation, h that "
        "varies or curved grids; use a grid of one axis, or write the equation out with `equation: "
        "custom`");
  }
  if (problem->equation == Equation::heat) return multidim::lower_heat(problem, options);
  if (problem->equation == Equation::custom) return multidim::lower_custom(problem, options);
  return multidim::lower_waves(problem, options);
}

bool has_late_jump(const Lowered& parts) {
  return std::ranges::any_of(parts.signals, [&](const Signal& signal) {
    return signal.means && signal.means->error_at_end(parts.clock.steps) > 0;
  });
}

// What a step takes of a signal cannot depend on where the run ends, or an extended run would
// differ from a whole one. An automatic dt does depend on `end`, so it is what gives way if a jump
// lies too few steps before the end. `problem` then becomes the one with the lower cfl.
Lowered lower_finely_enough(ProblemPtr& problem, const LowerOptions& options) {
  Lowered parts = lower_equation(problem, options);
  if (options.resumed || problem->time.dt || !problem->time.end || !has_late_jump(parts)) {
    return parts;
  }
  for (const double factor : {4, 16, 64}) {
    if (real(parts.clock.steps) * factor > real(limits::steps) / 2) break;
    const auto finer = std::make_shared<Problem>(*problem);
    finer->time.cfl = parts.clock.dt / parts.stability.limit / factor;
    Lowered attempt = lower_equation(finer, options);
    if (has_late_jump(attempt)) continue;
    problem = finer;
    return attempt;
  }
  return parts;
}

// The sums of the summary sample the taps, and must not step over the response to a pulse.
Timeline choose_timeline(const Model& model, const Lowered& parts, const LowerOptions& options,
                         Index effort) {
  CadenceNeeds needs = parts.cadences;
  const RecordingPlan& plan = model.recording;
  if (!plan.until.steady && !plan.until.decayed) needs.check_every = 0;
  const Timeline timeline = make_timeline(*model.problem, parts.clock, needs, options.resumed);
  const auto reads_taps = [&](int observable) { return !plan.readout.signal_sum(observable); };
  const Index every = timeline.cadence.tap_every;
  if (options.resumed || every == 1 || std::ranges::none_of(plan.time_integrals, reads_taps) ||
      !has_spike(model.signals, timeline.steps, 8 * every, effort)) {
    return timeline;
  }
  needs.summary_samples = limits::steps;
  return make_timeline(*model.problem, parts.clock, needs, options.resumed);
}

// The cells whose fields are stored: all, or the one on an axis in which the slice lies.
Box stored_cells(const Model& model) {
  const Problem& problem = *model.problem;
  Box cells{{{0, 1}, {0, 1}, {0, 1}}};
  const std::vector<Grid> axes = model.axes();
  for (std::size_t a = 0; a < axes.size(); ++a) {
    cells[a] = axes[a].all();
    if (const std::optional<double> slice = problem.output.slice[a]) {
      const double position =
          position_on(problem, axes[a], std::string("output.slice.") + axis_names[a], *slice);
      cells[a] = Range{0, 1}.shifted(lesser(floor_index(position), axes[a].cells - 1));
    }
  }
  return cells;
}

std::vector<int> stored_fields(const Model& model) {
  const Problem& problem = *model.problem;
  const std::vector<FieldInfo>& fields = model.diagnostics->fields;
  const std::vector<std::string>& wanted = problem.output.field_names;
  for (const std::string& name : wanted) {
    if (fields[to_size(field_number(problem, fields, "output.fields", name))].stored) continue;
    throw problem.error(
        "output.fields",
        fmt::format("`{}` is never stored in frames; record it with a probe", name));
  }
  std::vector<int> stored;
  for (int f = 0; problem.output.fields && f < std::ssize(fields); ++f) {
    const FieldInfo& field = fields[to_size(f)];
    if (field.stored && (wanted.empty() || std::ranges::count(wanted, field.name) > 0))
      stored.push_back(f);
  }
  return stored;
}

void plan_frames(Model& model) {
  RecordingPlan& plan = model.recording;
  plan.stored = stored_cells(model);
  plan.stored_fields = stored_fields(model);
  const bool has_totals = model.problem->output.totals && !model.diagnostics->totals.empty();
  if (!model.across.empty() && !has_totals)
    plan.frame_part = model.diagnostics->part_read_for(plan.stored_fields, plan.stored);
}

}  // namespace

StateSource initial_state_by_blocks(std::function<void(const StateRows&)> fill, Index offset,
                                    const Scheme& scheme) {
  Scheme bare;
  bare.update = scheme.update;
  bare.cells = scheme.cells;
  bare.across = scheme.across;
  bare.zones = scheme.zones;
  return [fill = std::move(fill), offset, bare](Range cells, std::span<double> fields) {
    const StateLayout layout(bare, cells);
    const Index block_size = greater<Index>((Index{1} << 15) / layout.plane, 2);
    parallel_for(ceil_div(cells.size(), block_size), [&](Index block) {
      const Range part =
          Range{0, block_size}.shifted(cells.begin + block * block_size).within(cells);
      const StateRows state{part.shifted(-offset), fields.data(), layout, offset};
      for (int f = 0; f < layout.fields; ++f) std::ranges::fill(state.field(f), 0.0);
      fill(state);
    });
  };
}

int field_number(const Problem& problem, std::span<const FieldInfo> fields, const std::string& key,
                 const std::string& name) {
  std::vector<std::string> names;
  for (const FieldInfo& field : fields) names.push_back(field.name);
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  const bool is_polarized = problem.equation == Equation::maxwell && problem.across.size() == 1;
  throw problem.error(
      key, fmt::format("there is no field `{}` here; give one of {}{}", name,
                       fmt::join(names, ", "), is_polarized ? ", or change `polarization`" : ""));
}

Scheme least_scheme(const Problem& problem) {
  if (!problem.across.empty()) {
    const int axes = 1 + static_cast<int>(problem.across.size());
    const Physics::Kind kind = problem.equation == Equation::wave      ? Physics::Kind::acoustics
                               : problem.equation != Equation::maxwell ? Physics::Kind::heat
                               : axes == 3                             ? Physics::Kind::maxwell
                                                                       : Physics::Kind::maxwell_ez;
    return bare_scheme(multidim::Space(std::make_shared<Problem>(problem)),
                       make_update({kind, axes}));
  }
  const Domain domain = problem.spectrum ? lay_out_spectrum(problem, 0) : lay_out(problem);
  const bool two_fields =
      problem.equation == Equation::wave || problem.equation == Equation::maxwell ||
      problem.equation == Equation::schrodinger || problem.custom.fields.size() > 1;
  Scheme scheme;
  scheme.update = two_fields ? Update::yee : Update::heat;
  scheme.precision = problem.precision;
  scheme.cells = domain.grid.cells;
  scheme.periodic = domain.periodic;
  return scheme;
}

std::shared_ptr<const Model> lower(Problem problem, const LowerOptions& options) {
  Model model;
  model.problem = std::make_shared<const Problem>(std::move(problem));
  Lowered parts = lower_finely_enough(model.problem, options);
  model.grid = parts.grid;
  model.across = parts.across;
  model.stability = parts.stability;
  model.recording = std::move(parts.recording);
  model.recording.until.steady = model.problem->time.steady;
  if (model.problem->time.decayed) model.recording.until.decayed = model.problem->time.decayed;
  model.signals = {model.problem, parts.clock.dt, parts.signals, parts.generated};
  // Only a sweep goes without a summary, and it lowers thousands of problems.
  const Index effort =
      options.summarised ? 100'000 / (1 + std::ssize(model.signals.list) / 4) + 500 : 400;
  model.timeline = choose_timeline(model, parts, options, effort);
  model.scheme = std::move(parts.scheme);
  model.scheme.signals = static_cast<int>(parts.signals.size()) + parts.generated.count;
  model.scheme.fourier = model.recording.sums;
  model.scheme.fourier_every = model.recording.sums_every;
  model.scheme.taps = model.recording.readout.taps();
  model.scheme.tap_every = model.timeline.cadence.tap_every;
  model.initial = parts.initial;
  model.diagnostics = parts.diagnostics;
  plan_frames(model);
  model.warnings = model.problem->warnings;
  check_fits(*model.problem, model.warnings);
  model.warnings.insert(model.warnings.end(), parts.warnings.begin(), parts.warnings.end());
  model.signals.check_tables(parts.clock.steps, model.warnings);
  if (options.warned) {
    check_signals(model, effort);
    check_probe_sampling(model, effort);
    check_narrow_formulas(model, effort);
  }
  return std::make_shared<const Model>(std::move(model));
}

}  // namespace lockstep
