// The cases of shapes, absorbers, monitors and plane waves.
//
// The longest examples are cut down here, since the suite also runs on the slowest backends.
#include <fmt/format.h>

#include <cmath>

#include "model/math.hpp"
#include "validation/exact/cases.hpp"
#include "validation/exact/round_bodies.hpp"
#include "validation/exact/solutions.hpp"

namespace lockstep::exact {
namespace {

constexpr const char* thin_absorbers = "boundary={all: {type: absorbing, cells: 5}}";

const ShapeRequest& body_of(const ExampleRun& run) { return run.model->problem->shapes.at(0); }

double body_property(const ExampleRun& run, Property which) {
  return property(body_of(run).layer.material.get(), which);
}

double medium_property(const ExampleRun& run, Property which) {
  return property(&run.model->problem->material.value(), which);
}

// The largest relative error of a result in a group. `exact` takes the wavenumber in the medium.
double error_over_band(const ExampleRun& run, const std::string& group, const std::string& name,
                       const std::function<double(double k)>& exact) {
  const std::vector<double>& wavelengths = run.datasets.at(group + "/wavelength");
  const std::vector<double>& found = run.datasets.at(group + "/" + name);
  return largest_error(
      found.size(), [&](std::size_t i) { return found[i] / exact(2 * pi / wavelengths[i]) - 1; });
}

double cylinder_error(const ExampleRun& run, double index, double contrast) {
  return error_over_band(run, "/scattering", "scattering", [&](double k) {
    return cylinder_cross_section(body_of(run).radius, k, index, contrast);
  });
}

// By symmetry, the square between its walls is one period of an array of rods.
void heat_inclusion(Trial& trial) {
  struct Conductivity {
    double found, exact;
  };
  const auto conductivity_of = [](const ExampleRun& run) {
    const double matrix = medium_property(run, Property::conductivity);
    const double side = real(run.model->grid.cells) * run.model->grid.spacing;
    return Conductivity{
        probe_series(run, run.model->problem->probes.at(0)).back() / matrix,
        rod_array_conductivity(body_of(run).radius / side,
                               body_property(run, Property::conductivity) / matrix)};
  };
  // From a straight profile, the flow is steady to four digits by then.
  std::vector<std::string> changes{"initial.u=1 - x/side", "time.end=500"};
  const ExampleRun run = trial.run(changes);
  changes.push_back(
      fmt::format("parameters.radius={}", body_of(run).radius + run.model->grid.spacing / 10));
  const Conductivity first = conductivity_of(run);
  const Conductivity grown = conductivity_of(trial.run(changes));
  trial.bound("conductivity, relative", first.found / first.exact - 1, 0.011);
  trial.bound("its gain from a tenth of a cell, relative",
              (grown.found - first.found) / (grown.exact - first.exact) - 1, 0.13);
}

// The scheme conserves the flux, so a small box finds the same power as the example's.
void dipole_power(Trial& trial) {
  const Constants constants = constants_of(Units::si);
  const double impedance = constants.mu0 * constants.c;
  const ExampleRun dipole =
      trial.run({"grid={length: [8*dx, 8*dx, 8*dx], origin: -4*dx, spacing: dx}",
                 "parameters.box=3*dx", "monitors.1=null", thin_absorbers});
  trial.bound("power of a dipole, relative",
              error_over_band(dipole, "/monitors/radiated", "power",
                              [&](double k) { return impedance * square(k) / (12 * pi); }),
              0.018);
  const ExampleRun wire =
      trial.run({"grid.length=[1.8, 1.8]", "sources.0.at=[0, 0]", "monitors.1=null",
                 "monitors.0.from=[-box, -box]", "monitors.0.to=[box, box]"});
  trial.bound("power of a line current in 2D, relative",
              error_over_band(wire, "/monitors/radiated", "power",
                              [&](double k) { return impedance * k / 8; }),
              0.02);
}

void mie_cylinder(Trial& trial) {
  const ExampleRun run = trial.run();
  const double epsilon = body_property(run, Property::epsilon);
  trial.bound("cross-section for Ez, relative", cylinder_error(run, std::sqrt(epsilon), 1), 0.0286);
  trial.bound("cross-section for Hz, relative",
              cylinder_error(trial.run({"polarization=Hz"}), std::sqrt(epsilon), epsilon), 0.0206);
}

// The example is within 0.57% on its own grid. At second order, twice the spacing makes that 2.3%,
// and with only 10 cells a wavelength in the sphere, higher orders add a little. The limit is still
// too tight for a diagonal tensor, which gives 2.8%.
void mie_sphere(Trial& trial) {
  const ExampleRun run =
      trial.run({"grid={length: [2*radius, 2*radius, 2*radius], origin: -radius, spacing: 50 nm}",
                 "time.until.decayed=1e-6", thin_absorbers});
  const auto exact = [&](double k) {
    return sphere_cross_section(body_of(run).radius, k, body_property(run, Property::index));
  };
  trial.bound("cross-section at twice the spacing, relative",
              error_over_band(run, "/scattering", "scattering", exact), 0.026);
}

// The reflectances are those of the example's own ridges and band, by rigorous coupled-wave
// analysis with 321 orders, and the inverse rule for Hz. Nothing absorbs, so T is 1 - R.
void grating(Trial& trial) {
  const auto check = [&](const std::string& polarization, const std::vector<double>& exact,
                         double r_limit, double t_limit) {
    const ExampleRun run = trial.run({"polarization=" + polarization});
    const std::vector<double>& r = run.datasets.at("/spectrum/R");
    const std::vector<double>& t = run.datasets.at("/spectrum/T");
    trial.bound("R for " + polarization,
                largest_error(r.size(), [&](std::size_t i) { return r[i] - exact.at(i); }),
                r_limit);
    trial.bound("T for " + polarization,
                largest_error(t.size(), [&](std::size_t i) { return t[i] + exact.at(i) - 1; }),
                t_limit);
  };
  check("Ez",
        {0.00035517, 0.00221727, 0.0119535, 0.0320347, 0.0600998, 0.0896427, 0.116089, 0.137964,
         0.155212, 0.168134, 0.177046},
        0.0046, 0.0056);
  check("Hz",
        {0.0185923, 0.020865, 0.0257193, 0.0316744, 0.0375086, 0.0423944, 0.0458466, 0.0476218,
         0.0476266, 0.0458452, 0.0422857},
        0.0012, 0.0012);
}

void acoustic_cylinder(Trial& trial) {
  const ExampleRun run = trial.run();
  const auto contrast = [&](Property which) {
    return body_property(run, which) / medium_property(run, which);
  };
  trial.bound("cross-section, relative",
              cylinder_error(run, 1 / contrast(Property::speed), contrast(Property::density)),
              0.014);
}

}  // namespace

std::vector<CaseEntry> open_space_cases() {
  return {{"heat_inclusion", heat_inclusion},
          {"dipole_power", dipole_power},
          {"mie_cylinder", mie_cylinder},
          {"mie_sphere", mie_sphere},
          {"grating", grating},
          {"acoustic_cylinder", acoustic_cylinder}};
}

}  // namespace lockstep::exact
