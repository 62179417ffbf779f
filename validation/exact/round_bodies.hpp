// The series for round bodies in a uniform medium, without any grid.
#pragma once

namespace lockstep::exact {

// In these, `k` is the wavenumber outside, and `index` is that inside over it.

// Mie's scattering cross-section of a lossless sphere that is not magnetic.
double sphere_cross_section(double radius, double k, double index);

// The scattering cross-section of a lossless cylinder, which is a width. At the surface the field
// is continuous, and so is its slope over some property; `contrast` is that property inside over
// outside. It is the permeability for Ez, the permittivity for Hz, and the density for sound.
double cylinder_cross_section(double radius, double k, double index, double contrast);

// The conductivity of a square array of rods, by Rayleigh's multipoles. Both it and `conductivity`,
// the rods' own, count against that of the matrix. The radius counts in periods.
double rod_array_conductivity(double radius, double conductivity);

}  // namespace lockstep::exact
