#include "validation/convergence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/input_checks.hpp"
#include "validation/memory_store.hpp"

namespace lockstep {
namespace {

// Formulas stand for a differential equation only if they say how they scale with dx and dt.
void require_scalable(const Problem& problem) {
  using Variable = CustomEquation::Variable;
  const CustomEquation& equation = problem.custom;
  bool has_neighbours = false;
  bool has_dx = false;
  bool has_dt = equation.method != Method::update;
  for (const auto& stage : equation.stages) {
    for (const CustomEquation::Formula& formula : stage) {
      for (const Expression::Node& node : formula.value.nodes()) {
        const auto is = [&](Variable variable) {
          return node.kind == Expression::Kind::variable &&
                 node.index == static_cast<std::size_t>(variable);
        };
        has_neighbours |= node.offset != std::array{0, 0, 0};
        has_dx |=
            is(Variable::dx) || is(Variable::dy) || is(Variable::dz) || is_derivative(node.op);
        has_dt |= is(Variable::dt);
      }
    }
  }
  if (has_dt && (has_dx || !has_neighbours)) return;
  throw problem.error(equation.method == Method::update ? "update" : "rates",
                      fmt::format("formulas without {0} belong to one grid and one step, so they "
                                  "have no finer form; write them with dx and dt, or as `rates` "
                                  "with derivatives such as laplacian(u). A parameter named {0} "
                                  "does not count, since it is not refined",
                                  has_dt ? "dx" : "dt"));
}

void require_refinable(const Problem& problem) {
  if (problem.equation == Equation::custom) require_scalable(problem);
  if (problem.equation == Equation::stencil) {
    throw problem.error(
        "equation",
        "a stencil's weights belong to one grid, so it has no finer form; use a physical equation");
  }
  const auto require = [&](const Starts& starts) {
    for (const auto& [field, start] : starts) {
      if (std::holds_alternative<RandomStart>(start.form) ||
          std::holds_alternative<ListedStart>(start.form)) {
        throw problem.error(start.key,
                            "values given cell by cell have no finer form; give a formula of x");
      }
    }
  };
  require(problem.initial);
  for (const Layer* layer : problem.all_layers()) {
    if (layer->initial) require(*layer->initial);
  }
}

// Stores the first and last frames only, and samples probes at the coarse run's times.
Problem refined(const Model& coarse, Index factor, Index substeps) {
  Problem problem = *coarse.problem;
  const Grid& grid = coarse.grid;
  const Timeline& timeline = coarse.timeline;
  problem.output = {};
  if (timeline.has_probes) problem.output.probe_every = timeline.cadence.probe_every * substeps;
  if (factor == 1) return problem;

  if (problem.spectrum && problem.across.empty()) {
    problem.grid.spacing = grid.spacing / static_cast<double>(factor);
    problem.grid.cells.reset();
  } else {
    const auto finer = [&](const Grid& axis) {
      return GridRequest{axis.cells * factor, axis.spacing * real(axis.cells), {}, axis.origin};
    };
    problem.grid = finer(grid);
    for (std::size_t a = 0; a < coarse.across.size(); ++a)
      problem.across[a].grid = finer(coarse.across[a]);
  }
  // Without either, a spectrum stops on decay, long before its cap.
  if (problem.time.steps || problem.time.end) problem.time.steps = timeline.steps * substeps;
  problem.time.dt = timeline.cadence.dt / static_cast<double>(substeps);
  problem.time.end.reset();
  problem.time.cfl.reset();
  return problem;
}

// The limit of a custom equation may fall with any power of the spacing, as with the fourth in
// Kuramoto-Sivashinsky. So dt is halved until it is about as far below the limit as it was.
void keep_stability_margin(const Model& coarse, Index factor, Index& substeps) {
  if (factor == 1 || !coarse.stability.estimate) return;
  const auto fine = lower(refined(coarse, factor, substeps));
  if (!fine->stability.estimate) return;
  const double dt = coarse.timeline.cadence.dt;
  const double share = std::min(1.0, 1.5 * dt / *coarse.stability.estimate);
  const auto is_too_long = [&] { return dt / real(substeps) > share * *fine->stability.estimate; };
  for (const Index most = 256 * substeps; substeps < most && is_too_long();) substeps *= 2;
}

// A finer grid can have a limit that is lower than in proportion, where a layer is very thin.
RunPlan plan_of(const Model& coarse, Index factor, Index& substeps) {
  keep_stability_margin(coarse, factor, substeps);
  for (int attempt = 0;; ++attempt, substeps *= 2) {
    try {
      return RunPlan(
          {{}, [problem = refined(coarse, factor, substeps)](Index) { return problem; }});
    } catch (const InputError&) {
      if (attempt == 2 || factor == 1) throw;
    }
  }
}

// `until` would stop each grid at a time of its own, so all are run to that of the stated grid.
// A spectrum does not depend on when its fields have decayed.
std::shared_ptr<const Model> with_fixed_end(std::shared_ptr<const Model> stated,
                                            const Machine& machine) {
  Problem problem = *stated->problem;
  if (problem.plane_wave() || stated->timeline.cadence.check_every == 0) return stated;
  Index substeps = 1;
  const RunInMemory run = run_in_memory(plan_of(*stated, 1, substeps), machine);
  problem.time = {};
  problem.time.steps = static_cast<Index>(run.datasets.at("/step").back());
  problem.time.dt = stated->timeline.cadence.dt;
  return lower(std::move(problem));
}

// What can be compared with the coarse run: the end of the run on its cells or faces, or a series.
std::vector<double> comparable(const Dataset& dataset, const std::vector<double>& values,
                               Index factor) {
  const Dimension& last = dataset.dimensions.back();
  if (last.growth == Growth::frames) return {values.back()};
  if (dataset.dimensions.size() == 1) return values;
  Index size = 1;
  for (const Dimension& dimension : std::span(dataset.dimensions).subspan(1))
    size *= dimension.size;
  std::vector<double> frame(values.end() - size, values.end());
  // The cells of `inner` values each are averaged along one axis after the other.
  Index inner = 1;
  for (std::size_t d = dataset.dimensions.size(); d-- > 1;) {
    const Index cells = dataset.dimensions[d].size;
    const Index averaged = last.coordinate == "/x_face" ? 1 : factor;
    std::vector<double> coarse;
    for (Index line = 0; line < std::ssize(frame); line += cells * inner) {
      for (Index first = 0; first + averaged <= cells; first += factor) {
        for (Index k = 0; k < inner; ++k) {
          double sum = 0;
          for (Index i = 0; i < averaged; ++i)
            sum += frame[to_size(line + (first + i) * inner + k)];
          coarse.push_back(sum / real(averaged));
        }
      }
    }
    frame = std::move(coarse);
    inner *= cells / factor;
  }
  return frame;
}

bool is_quantity(const Dataset& dataset, bool spectrum) {
  const std::string& path = dataset.path;
  if (dataset.dimensions.empty() || dataset.dimensions.back().coordinate == path) return false;
  // A spectrum's fields are what is left of the pulse, on a grid with padding of its own.
  const bool is_power = dataset.dimensions.size() == 1 && !path.ends_with("/wavelength") &&
                        !path.ends_with("/frequency") &&
                        (path.starts_with("/spectrum/") || path.starts_with("/scattering/") ||
                         path.starts_with("/monitors/"));
  if (spectrum || is_power) return is_power;
  return path.starts_with("/probes/") || path.starts_with("/totals/") ||
         (dataset.dimensions.size() >= 2 && dataset.dimensions[0].growth == Growth::frames);
}

double rms_change(const std::vector<double>& a, const std::vector<double>& b) {
  const std::size_t count = std::min(a.size(), b.size());
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum / static_cast<double>(count));
}

}  // namespace

Convergence study_convergence(const Study& study, const Machine& machine) {
  if (!study.sweep.empty()) {
    throw study.problem(0).error(
        "sweep",
        "converge takes one variant; choose it with --set sweep=null --set parameters.NAME=VALUE");
  }
  const Problem problem = study.problem(0);
  require_refinable(problem);
  const std::shared_ptr<const Model> stated = with_fixed_end(lower(problem), machine);
  // Euler's error in time keeps pace with an error of second order in space only if dt ~ dx^2.
  const bool parabolic = problem.equation == Equation::heat ||
                         problem.equation == Equation::schrodinger ||
                         problem.custom.method == Method::euler;

  Convergence result;
  std::vector<std::array<std::vector<double>, 3>> values;
  Index substeps = 1;
  for (std::size_t level = 0; level < 3; ++level, substeps *= parabolic ? 4 : 2) {
    const Index factor = Index{1} << level;
    const RunPlan plan = plan_of(*stated, factor, substeps);
    const RunInMemory run = run_in_memory(plan, machine);
    result.cells[level] = plan.cells();
    if (const auto key = level == 2 ? missed_input(plan.first()) : std::nullopt) {
      result.doubt = problem.about(*key,
                                   "has a pulse that is too narrow even for the finest grid, so "
                                   "the error is unknown; refine the grid, or widen the pulse");
    }
    std::size_t row = 0;
    for (const Dataset& dataset : plan.layout().datasets) {
      if (!is_quantity(dataset, problem.plane_wave() != nullptr)) continue;
      if (level == 0) result.rows.push_back({dataset.path.substr(1), dataset.unit});
      values.resize(result.rows.size());
      values[row++][level] = comparable(dataset, run.datasets.at(dataset.path), factor);
    }
  }

  const auto is_zero = [](const std::array<std::vector<double>, 3>& levels) {
    return std::ranges::all_of(levels.back(), [](double value) { return value == 0; });
  };
  if (result.doubt.empty() && std::ranges::all_of(values, is_zero)) {
    result.doubt = problem.about("time",
                                 "every result is 0, so there is nothing to compare; check that "
                                 "a start, a source or a wall acts before the run ends");
  }

  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const double round_off = problem.precision == Precision::f64 ? 1e-11 : 1e-5;
  for (std::size_t q = 0; q < values.size(); ++q) {
    ConvergenceRow& row = result.rows[q];
    const auto& [coarse, middle, fine] = values[q];
    row.change = {rms_change(coarse, middle), rms_change(middle, fine)};
    const double size = rms_change(fine, std::vector<double>(fine.size()));
    const bool exact = std::max(row.change[0], row.change[1]) <= round_off * size;
    const double ratio = row.change[0] / row.change[1];
    row.order = exact ? nan : std::log2(ratio);
    // The sum of all further changes, if they keep shrinking by this ratio.
    row.error = exact ? row.change[0] : ratio > 1 ? row.change[0] / (1 - 1 / ratio) : nan;
    if (!result.doubt.empty()) row.order = row.error = nan;
  }
  return result;
}

}  // namespace lockstep
