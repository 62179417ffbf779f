// The sources of Yee's scheme, a spectrum's pulse included.
#include "model/yee/opaque.hpp"
#include "model/yee/yee.hpp"

namespace lockstep::yee {
namespace {

// E advances from one whole step to the next, so its sources are taken half way.
constexpr double mid_step = 0.5;

// Drives a cell's E with a current sheet of `sheet` times the signal.
void add_to_cell(const YeeScheme& scheme, Discretisation& parts, Index cell, int signal,
                 double sheet) {
  cell = scheme.mesh.wrapped(cell);
  if (!scheme.mesh.cells.contains(cell)) return;
  parts.forcing.add_source({cell, cell + 1}, e_field, signal, sheet * scheme.cell_at(cell).e_gain);
}

// A total-field/scattered-field source: the launched wave exists from the nearest face on. The two
// updates that reach across that face are each given the part of the wave that the other side
// lacks.
FaceSource add_one_way(const YeeScheme& scheme, Discretisation& parts, const Excitation& source,
                       double position, Side direction) {
  const Mesh& mesh = scheme.mesh;
  const std::string key = source.key + ".direction";
  if (!source.place.x)
    throw mesh.problem().error(key, "a one-way source needs `x`, not `from` and `to`");
  const double sign = direction == Side::right ? 1 : -1;
  const Index face = floor_index(position + 0.5);
  const Index cell = mesh.wrapped(direction == Side::right ? face : face - 1);
  if (cell < 0 || cell >= mesh.grid.cells) {
    throw mesh.problem().error(key, "the source lies on a wall and points out of the grid");
  }
  const std::vector<double> row = mesh.table->row(cell);
  const Medium here = scheme.medium(row.data());
  if (here.pole_count() > 0) {
    throw mesh.problem().error(
        key,
        "a one-way source cannot lie in a material with poles, whose impedance "
        "depends on frequency; move it, or leave out `direction`");
  }
  if (mesh.problem().equation == Equation::maxwell && here[conductivity] > 0) {
    parts.warnings.push_back(
        mesh.problem().about(key,
                             "in a conductor some of the wave goes the other way; move the source "
                             "out of it, or leave out `direction`"));
  }

  const double steps_per_cell = mesh.dx() / (here.speed() * scheme.dt);
  const double delay = sign * (real(face) - position) * steps_per_cell;
  const int on_face = parts.forcing.add_signal(signal_of(mesh.problem(), source, mid_step - delay));
  add_to_cell(scheme, parts, cell, on_face, 1 / here.impedance());

  const int in_cell =
      parts.forcing.add_signal(signal_of(mesh.problem(), source, -delay - steps_per_cell / 2));
  const double to_h = sign * scheme.cell_at(face).h_gain;
  parts.forcing.add_source({mesh.wrapped(face), mesh.wrapped(face) + 1}, h_field, in_cell, to_h);
  // Sources act after E has advanced, so E is told of the change in H directly.
  add_to_cell(scheme, parts, face, in_cell, to_h);
  add_to_cell(scheme, parts, face - 1, in_cell, -to_h);
  return {mesh.wrapped(face), {in_cell, Term::signal, to_h}};
}

}  // namespace

std::vector<FaceSource> add_sources(const YeeScheme& scheme, Discretisation& parts) {
  const Mesh& mesh = scheme.mesh;
  std::vector<FaceSource> face_sources;
  for (const Excitation& source : mesh.problem().sources) {
    const auto stretch = locate(mesh.problem(), mesh.domain(), source.key, source.place);
    if (source.direction) {
      face_sources.push_back(add_one_way(scheme, parts, source, stretch.first, *source.direction));
      continue;
    }
    const int signal = parts.forcing.add_signal(signal_of(mesh.problem(), source, mid_step));
    if (source.place.x) {
      for (const Term& term : scheme.centres_near(stretch.first)) {
        add_to_cell(scheme, parts, term.index, signal, term.weight);
      }
    } else {
      parts.forcing.add_volume_source(mesh, source, stretch, signal, [&](const double* row) {
        return scheme.cell_of(row).e_gain * mesh.dx();
      });
    }
  }
  return face_sources;
}

void add_spectrum(const YeeScheme& scheme, SpectrumPlan spectrum, double transit_time,
                  Discretisation& parts) {
  const Mesh& mesh = scheme.mesh;
  const double layers_end = mesh.domain().segments.back().from;
  const Index before = floor_index(mesh.domain().segments.front().to);
  // What enters a substrate with a skin thinner than a cell cannot be told from the next cell on.
  const std::vector<double> last_row = mesh.table->row(mesh.grid.cells - 1);
  const Medium substrate = scheme.medium(last_row.data());
  const double omega = spectrum.highest_omega();
  const bool skin =
      substrate.is_opaque(omega) && substrate.wavenumber(omega) * mesh.dx() >= thin_skin;
  const Index after = skin ? floor_index(layers_end) : ceil_index(layers_end);
  spectrum.discretise(mesh.problem(), scheme.dt, mesh.dx(),
                      skin ? 1 : real(after + 1) - layers_end);
  spectrum.observables = {parts.recording.readout.add({{{before - 1, e_field}}}),
                          parts.recording.readout.add({{{before - 1, h_field}}}),
                          parts.recording.readout.add({{{after, e_field}}})};

  // The pulse is about 1 V/m high.
  const Pulse& pulse = spectrum.pulse();
  const double impedance = scheme.medium(mesh.table->row(0).data()).impedance();
  add_to_cell(scheme, parts, 1,
              parts.forcing.add_signal({pulse.scaled(2 / impedance), "spectrum", mid_step}), 1);

  const TimeRequest& time = mesh.problem().time;
  StopPlan& until = parts.recording.until;
  if (!time.steps && !time.end && !time.steady && !time.decayed) {
    until.decayed = mesh.problem().precision == Precision::f64 ? 1e-12 : 1e-10;
  }
  const double pulse_steps = lesser(pulse.duration() / scheme.dt, real(limits::steps));
  until.launched_energy = pulse.energy() / impedance;
  until.quiet_from = ceil_index(pulse_steps);
  // A thin coating is done at the second check. Doubling keeps similar variants in step.
  parts.cadences.check_every = check_interval(0.6 * pulse_steps);
  while (real(parts.cadences.check_every) < lesser(transit_time / scheme.dt, real(limits::steps))) {
    parts.cadences.check_every *= 2;
  }
  parts.cadences.spectrum_every = spectrum.longest_stride();
  const Signal sheet = parts.forcing.signals.back();
  parts.recording.spectrum = std::make_shared<SpectrumPlan>(std::move(spectrum));
  const double to_origin = mesh.domain().position(mesh.problem().grid.origin) - 1.5;
  parts.recording.reference = {sheet, [plan = parts.recording.spectrum, to_origin](double angle) {
                                 return plan->response(angle, to_origin);
                               }};
}

}  // namespace lockstep::yee
