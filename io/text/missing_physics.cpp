#include "io/text/missing_physics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/strings.hpp"

namespace lockstep::config {
namespace {

struct MissingPhysics {
  Names words;  // A key or keyword asks for it if it is one of these, or has one between its _.
  std::string_view what;
  std::string_view instead{};  // what solves the same problem, if anything does
  Names maps{};                // If set, the words mean this only as keys of these maps.
};

constexpr std::string_view write_it_out = "you can write the equation out with `equation: custom`";

constexpr std::string_view radiating_wall =
    "a `convective` wall of `equation: heat` takes an `emissivity`";
constexpr std::string_view of_temperature =
    "heat's `conductivity` and `heat_capacity` may be formulas of u, or {table: [[u, value], ...]}";

constexpr MissingPhysics missing_physics[] = {
    {"emissivity emittance radiation radiative radiating stefan view_factor",
     "thermal radiation but at a wall", radiating_wall},
    {"epsilon eps sigma", "thermal radiation but at a wall", radiating_wall, "wall"},
    {"latent melting melt freezing solidus liquidus phase_change enthalpy fusion pcm",
     "change of phase but at one temperature",
     "a material of `equation: heat` takes `latent_heat` and `melting_point`, or a `heat_capacity` "
     "with a peak in u"},
    {"moisture humidity vapour vapor evaporation", "transport of moisture"},
    {"geometry coordinates cylinder cylindrical sphere spherical radial radius diameter "
     "axisymmetric area cross_section perimeter",
     "curved grids but for heat in 1D",
     "there, give `grid.geometry` as cylinder or sphere, and x is the radius; in 2D and 3D, round "
     "bodies are `shapes`, with a `center` and a `radius`"},
    {"y z ny nz dy dz ly lz dimension dimensions dim ndim 2d 3d top bottom front back",
     "such axis on this grid",
     "lists under `grid` give heat, wave, maxwell and custom their axes, as in cells: [64, 32, "
     "16]"},
    {"shapes polygon scattering smoothing", "shapes or cross-sections in 1D",
     "there, give `layers` and `spectrum`; lists under `grid` give more axes", "config grid"},
    {"rotation rotate angle tilt ellipsoid ellipse cone mesh stl gds", "such shapes",
     "give a `box`, `sphere`, `cylinder` or `polygon`, or a material as a formula or an array",
     "shape box sphere cylinder polygon"},
    {"direction", "one-way sources but in 1D", "", "source"},
    {"angle angles theta aoi oblique incidence bloch floquet", "oblique incidence"},
    {"polarization polarisation pol", "choice of polarisation in 1D"},
    {"anisotropy anisotropic birefringence tensor chirality xx yy zz", "anisotropic materials"},
    {"nonlinear nonlinearity non_linear kerr chi2 chi3 n2 raman saturation interaction "
     "gross_pitaevskii gpe nls nlse burgers",
     "nonlinear physics built in", write_it_out},
    {"table temperature_coefficient", "other properties that depend on the temperature",
     of_temperature, "material layer table_of_positions"},
    {"advection advective drift mach peclet navier navier_stokes", "flow or advection built in",
     write_it_out},
    {"velocity convection flow", "flow or advection built in", write_it_out, "config"},
    {"velocity", "flow or advection", "the speed of sound, for 'wave', is 'speed'",
     "material layer"},
    {"perfusion reaction", "built-in terms that depend on the field itself", write_it_out},
    {"viscosity viscous viscoelastic", "viscosity"},
    {"shear elastic elasticity elastodynamics youngs young poisson_ratio stress strain expansion",
     "elastic solids"},
    {"spin magnetic_field vector_potential dirac", "spin or magnetic forces on a particle"},
    {"poisson laplace helmholtz eigenmode eigenmodes eigenvalues eigenstates imaginary_time",
     "solver for static fields or modes"},
    {"roughness incoherent", "rough or incoherent layers"},
    {"gain", "media with gain", "", "optical_material"},
    {"k kappa extinction absorption imag imaginary loss_tangent tan_delta",
     "such key in a material", instead_of_complex_index, "optical_material"},
    {"impedance admittance", "walls of a given impedance", "", "wall"},
};

std::optional<std::string> refusal_of(std::string_view typed, std::string_view map_name) {
  const std::string padded = '_' + normalized(typed) + '_';
  const auto is_in_typed = [&](std::string_view word) {
    return padded.find(fmt::format("_{}_", word)) != padded.npos;
  };
  for (const auto& [words, what, instead, maps] : missing_physics) {
    if (!maps.empty() && !is_listed(maps, normalized(map_name))) continue;
    if (std::ranges::any_of(split(words, ' '), is_in_typed))
      return fmt::format("Lockstep has no {}{}{}", what, instead.empty() ? "" : "; ", instead);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> missing_physics_of_key(std::string_view key, std::string_view map_name) {
  return refusal_of(key, map_name);
}

// The only keywords that name physics are equations and the types of walls.
std::optional<std::string> missing_physics_of_keyword(std::string_view keyword) {
  return refusal_of(keyword, "wall");
}

std::optional<std::string> missing_physics_of_name(std::string_view name) {
  if (is_listed("y z r Y Z", name)) return std::string(no_more_dimensions);
  if (is_listed("u U T Ts p v E H I psi", name) ||
      is_listed("temp temperature pressure intensity", lower_case(name)))
    return "Lockstep has no values that depend on the field itself, but for heat's `conductivity` "
           "and `heat_capacity`";
  if (is_listed("wavelength lambda wl \u03bb omega \u03c9 freq frequency", lower_case(name)))
    return "Lockstep has no formulas of the wavelength or frequency: dispersion is given by poles, "
           "or by a file under `index`";
  return std::nullopt;
}

}  // namespace lockstep::config
