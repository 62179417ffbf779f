// Doubts about the frequencies that the sources, the start and a spectrum excite.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "model/phase_error.hpp"
#include "model/presets.hpp"
#include "model/rounding.hpp"
#include "model/yee/opaque.hpp"
#include "model/yee/yee.hpp"

namespace lockstep::yee {
namespace {

// The phase error, in radians, that a source or a start may gather without a warning.
constexpr double tolerated_phase = 0.1;

bool is_sound(const YeeScheme& scheme) { return scheme.mesh.problem().equation == Equation::wave; }

// Damping does not shorten a sound wave.
double wavenumber_in(const YeeScheme& scheme, const double* row, double omega) {
  const Medium medium = scheme.medium(row);
  return is_sound(scheme) ? omega / medium.speed() : medium.wavenumber(omega);
}

// A good conductor's skin need not be resolved. The scheme takes it for a perfect mirror, which
// changes the echo by twice its surface impedance, and R by about three times that.
bool is_good_conductor(const YeeScheme& scheme, std::size_t segment, const double* row,
                       double omega) {
  const MaterialProfile& materials = *scheme.mesh.materials;
  const double negligible = materials.problem().spectrum ? 0.0035 : 0.01;
  return !is_sound(scheme) && !materials.varies(materials.domain().segments[segment]) &&
         surface_impedance(materials, segment, row, omega) < negligible;
}

// The largest wavenumber that a cell must resolve, given that of its mean material.
double wavenumber_to_resolve(const YeeScheme& scheme, Index cell, double mean, double omega) {
  const MaterialProfile& materials = *scheme.mesh.materials;
  const Domain& domain = materials.domain();
  bool mirrored = false;
  double largest = 0;
  for (std::size_t s = domain.find(real(cell));
       s < domain.segments.size() && domain.segments[s].from < real(cell + 1); ++s) {
    const Segment& segment = domain.segments[s];
    const std::vector<double> row =
        mean_row(materials, greater(segment.from, real(cell)), lesser(segment.to, real(cell + 1)));
    if (is_good_conductor(scheme, s, row.data(), omega)) {
      mirrored = true;
    } else {
      largest = greater(largest, scheme.medium(row.data()).wavenumber(omega));
    }
  }
  return mirrored ? lesser(mean, largest) : mean;
}

Resolution resolution_at(const YeeScheme& scheme, std::span<const double> omegas) {
  const Mesh& mesh = scheme.mesh;
  double largest_k = 0;
  Index worst = 0;
  mesh.table->for_each({0, mesh.grid.cells}, [&](Range run, const double* row) {
    for (const double omega : omegas) {
      double k = wavenumber_in(scheme, row, omega);
      if (!is_sound(scheme) && k > largest_k && k * mesh.dx() > 0.4) {
        k = wavenumber_to_resolve(scheme, run.begin, k, omega);
      }
      if (!(k > largest_k * (1 + 1e-9))) continue;
      largest_k = k;
      worst = run.begin;
    }
  });
  // A thin layer fills no cell, so the means hide its wavenumber. They are right only if the field
  // changes little across it.
  const std::vector<Segment>& segments = mesh.domain().segments;
  for (std::size_t s = 0; s < segments.size(); ++s) {
    const double cells = segments[s].to - segments[s].from;
    if (cells >= 2) continue;
    const std::vector<double> row = mean_row(*mesh.materials, segments[s].from, segments[s].to);
    for (const double omega : omegas) {
      const double k = wavenumber_in(scheme, row.data(), omega);
      if (!(k > largest_k && k * cells * mesh.dx() > 0.2)) continue;
      if (is_good_conductor(scheme, s, row.data(), omega)) continue;
      largest_k = k;
      worst = floor_index(segments[s].from);
    }
  }
  return {2 * pi / (largest_k * mesh.dx()), " in " + mesh.domain().describe(worst)};
}

// The mass and compliance at the edge of a strongly damped layer are misplaced by up to half a
// cell.
void check_damped_edges(const YeeScheme& scheme, const std::string& key, double omega,
                        std::vector<std::string>& warnings) {
  const Mesh& mesh = scheme.mesh;
  if (!is_sound(scheme)) return;
  std::optional<bool> was_damped;
  double echo = 0;
  Index worst = 0;
  mesh.table->for_each({0, mesh.grid.cells}, [&](Range run, const double* row) {
    const bool damped = damps_within_cells(row, mesh.dx()) &&
                        row[drag] * mesh.dx() > scheme.medium(row).impedance();
    const double here = wavenumber_in(scheme, row, omega) * mesh.dx() / 4;
    if (was_damped == !damped && here > echo) {
      echo = here;
      worst = damped ? run.begin : run.begin - 1;
    }
    was_damped = damped;
  });
  constexpr double tolerated = 0.02;
  if (echo <= tolerated) return;
  const double spacing = round_spacing(mesh.dx() * tolerated / (2 * echo));
  warnings.push_back(mesh.problem().about(
      key,
      fmt::format("sound dies within a cell of {}, so its echo may be off by {:.2g}; {}",
                  mesh.domain().describe(worst), echo, spacing_advice(mesh.problem(), spacing))));
}

// The scheme's wavenumber is too large by k ((k dx)^2 - (omega dt)^2) / 24, to leading order.
Passage passage_through(const YeeScheme& scheme, const double* row, double omega) {
  const Medium medium = scheme.medium(row);
  const double dx = scheme.mesh.dx();
  const double k = wavenumber_in(scheme, row, omega) * dx;
  if (!is_sound(scheme) && medium.is_opaque(omega)) return {0, 0, 0, true};
  const auto [re, im] = medium.permittivity_at(omega);
  const double time = k / omega;
  return {time, k * std::abs(square(k) - square(omega * scheme.dt)) / 24,
          is_sound(scheme) ? time * row[conductivity] / row[permittivity] : k * im / (2 * re)};
}

// `direction` is empty for a wave that goes both ways.
void check_path(const YeeScheme& scheme, const std::string& key, const Resolution& resolution,
                double omega, double position, std::optional<Side> direction,
                Discretisation& parts) {
  const Mesh& mesh = scheme.mesh;
  WavePath path(mesh, {absorbs(mesh.problem(), Side::left), absorbs(mesh.problem(), Side::right)});
  // Coefficients that keep a margin from the stability limit make every wave a little slow.
  const double slowing = omega * (parts.clock.dt / scheme.dt - 1);
  mesh.table->for_each({0, mesh.grid.cells}, [&](Range run, const double* row) {
    Passage passage = passage_through(scheme, row, omega);
    passage.phase_error += slowing * passage.time;
    path.add(run, passage);
  });
  const double duration = real(parts.clock.steps) * scheme.dt;
  const double error =
      direction ? path.error(position, *direction, duration) : path.error(position, duration);
  const bool closed = !absorbs(mesh.problem(), Side::left) && !absorbs(mesh.problem(), Side::right);
  if (closed && error > tolerated_phase && slowing * duration > error / 2) {
    return check_f32(mesh.problem(), "the speed at the stability limit", error, parts.warnings);
  }
  check_phase_error(mesh, key, resolution, error, tolerated_phase, parts.warnings);
}

void check_spectrum(const YeeScheme& scheme, bool thorough, Discretisation& parts) {
  const SpectrumPlan& spectrum = *parts.recording.spectrum;
  std::array<double, 5> omegas{};
  double phase_error = 0;
  for (Index i = 0; i < std::ssize(omegas); ++i) {
    const double omega = omegas[to_size(i)] = spectrum.omega(i * (spectrum.band().points - 1) / 4);
    double sum = 0;
    scheme.mesh.table->for_each({0, scheme.mesh.grid.cells}, [&](Range run, const double* row) {
      sum += real(run.size()) * passage_through(scheme, row, omega).phase_error;
    });
    phase_error = greater(phase_error, sum);
  }
  check_spectrum_error(resolution_at(scheme, omegas), phase_error, thorough, parts);
  check_presets(scheme.mesh.problem(), scheme.mesh.domain(), "spectrum", omegas, parts.warnings);
}

// Each check visits every cell. So that many sources do not multiply that, only a few are checked:
// the fastest, the slowest and some between them.
void check_sources(const YeeScheme& scheme, Discretisation& parts) {
  const Mesh& mesh = scheme.mesh;
  std::vector<std::pair<double, const Excitation*>> sources;
  for (const Excitation& source : mesh.problem().sources) {
    const Survey survey = Survey::thinning(source.value, 0, scheme.dt, parts.clock.steps);
    const double omega = survey.phase_step() / scheme.dt;
    if (omega > 0) sources.emplace_back(omega, &source);
  }
  std::stable_sort(sources.begin(), sources.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  const Index count = std::ssize(sources);
  const Index taken = lesser(count, Index{12});
  for (Index i = 0; i < taken; ++i) {
    const auto [omega, source] = sources[to_size(i * (count - 1) / greater(taken - 1, Index{1}))];
    const Content content = content_of(source->value, 0, scheme.dt, parts.clock.steps);
    const auto [from, to] = locate(mesh.problem(), mesh.domain(), source->key, source->place);
    check_path(scheme, source->key, resolution_at(scheme, {&omega, 1}),
               content.dispersive_step > 0 ? content.dispersive_step / scheme.dt : omega,
               (from + to) / 2, source->direction, parts);
    check_damped_edges(scheme, source->key, omega, parts.warnings);
    check_presets(mesh.problem(), mesh.domain(), source->key, {&omega, 1}, parts.warnings);
  }
}

void check_start(const YeeScheme& scheme, const FieldStart& start, Discretisation& parts) {
  const Mesh& mesh = scheme.mesh;
  if (!start.formula()) return;
  const Content content =
      content_of(*start.formula(), mesh.grid.centre(0), mesh.dx(), mesh.grid.cells);
  const std::vector<double> row = mesh.table->row(floor_index(content.centre));
  const Medium medium = scheme.medium(row.data());
  const double cells_per_time = medium.speed() / mesh.dx();
  // In a conductor or among poles, a shape in space does not tell the frequency.
  const bool travels =
      content.dispersive_step > 0 &&
      (is_sound(scheme) ||
       (medium.pole_count() == 0 && !medium.is_opaque(content.mean_step * cells_per_time)));
  Resolution resolution = resolution_of(mesh, *start.formula());
  if (!travels)
    return mesh.check_resolution(start.key(), resolution.cells_per_wave, "", parts.warnings);
  const double omega = content.mean_step * cells_per_time;
  if (Resolution elsewhere = resolution_at(scheme, {&omega, 1});
      elsewhere.cells_per_wave < resolution.cells_per_wave) {
    resolution = std::move(elsewhere);
  }
  check_path(scheme, start.key(), resolution, content.dispersive_step * cells_per_time,
             content.centre, {}, parts);
  check_damped_edges(scheme, start.key(), omega, parts.warnings);
}

// A loss that is centred in time cannot end a field within one step. It changes its sign instead,
// and the field then rings for many steps. A selection of the nodes is searched for such a start.
void check_ringing(const YeeScheme& scheme, const FieldStart& start, Field field,
                   std::vector<std::string>& warnings) {
  const Mesh& mesh = scheme.mesh;
  const Index stride = ceil_div(mesh.grid.cells, 1024);
  const auto size_at = [&](Index node) { return std::abs(start.values({node, node + 1})[0]); };
  double largest = 0;
  Index worst = 0;
  mesh.table->for_each({0, mesh.grid.cells}, [&](Range run, const double* row) {
    const Index first = ceil_div(run.begin, stride) * stride;
    if (first >= run.end) return;
    const Cell cell = scheme.cell_of(row);
    if ((field == e_field ? cell.e_kept : cell.h_kept) > -0.5) return;
    for (Index node = first; node < run.end; node += stride) {
      if (const double size = size_at(node); size > largest) {
        largest = size;
        worst = node;
      }
    }
  });
  if (largest == 0) return;
  for (Index node = 0; node < mesh.grid.cells; node += stride) {
    if (size_at(node) > 50 * largest) return;
  }
  warnings.push_back(mesh.problem().about(
      start.key().empty() ? "initial" : start.key(),
      fmt::format("is {:.3g} in {}, where it should die within a step but will ring for many; "
                  "start it at 0 there",
                  largest, mesh.domain().describe(worst))));
}

}  // namespace

void check_presets(const Problem& problem, const Domain& domain, const std::string& key,
                   std::span<const double> omegas, std::vector<std::string>& warnings) {
  const auto [lowest, highest] = std::minmax_element(omegas.begin(), omegas.end());
  const double turn = 2 * pi * constants_of(problem.units).c;
  std::set<const Preset*> seen;
  for (const Segment* own : Domain::all_of(domain)) {
    const Segment& segment = *own;
    const Preset* preset = segment.material ? find_preset(segment.material->preset) : nullptr;
    if (!preset || !seen.insert(preset).second) continue;
    constexpr double slack = 1.001;
    if (turn / *highest * slack >= preset->shortest && turn / *lowest <= preset->longest * slack) {
      continue;
    }
    warnings.push_back(problem.about(
        segment.material->key + ".preset",
        fmt::format("the fit for {} ({}) is valid from {:.0f} to {:.0f} nm, and {} reaches outside "
                    "that range; keep within it, or give poles of your own",
                    preset->name, preset->source, preset->shortest * 1e9, preset->longest * 1e9,
                    key)));
  }
}

void check_frequencies(const YeeScheme& scheme, const std::array<const FieldStart*, 2>& starts,
                       bool thorough, Discretisation& parts) {
  if (parts.recording.spectrum) check_spectrum(scheme, thorough, parts);
  check_sources(scheme, parts);
  for (const Field field : {e_field, h_field}) {
    check_start(scheme, *starts[field], parts);
    check_ringing(scheme, *starts[field], field, parts.warnings);
  }
}

}  // namespace lockstep::yee
