// Exact solutions of layered problems, computed from a Problem without any grid.
//
// They expect layers of constant materials that lie side by side, in order.
#pragma once

#include <complex>
#include <functional>

#include "model/problem.hpp"

namespace lockstep::exact {

using Complex = std::complex<double>;

// A constant property, or `fallback` where the material or the property is absent.
double property(const Material* material, Property which, double fallback = 0);

// A wall's value, if it is amplitude * sin(omega t). `lag` is well under half a period.
struct Sinusoid {
  double amplitude, omega;
};
Sinusoid sinusoid_of(const Function& function, double lag);

struct HeatState {
  double temperature, flux;
};
// Between two convective walls with constant ambients, from the resistances in series.
HeatState steady_heat(const Problem& problem, double x);
// The flux through the left wall, as a multiple of exp(i omega t), if the right ambient is that.
Complex periodic_flux(const Problem& problem, double omega);
// The temperature from a start that is constant in each layer. The walls' values are constants,
// unless the Laplace transform of the right one is given.
double transient_heat(const Problem& problem, double x, double t,
                      const std::function<Complex(Complex)>& right_value = {});

struct Powers {
  double reflected, transmitted;
};
// Of a spectrum's layers at one vacuum wavelength, by transfer matrices.
Powers optical_powers(const Problem& problem, double wavelength);

// The share of a Gaussian packet that passes a square barrier, with hbar = 1.
double barrier_transmission(double mass, double height, double width, double k, double sigma);

}  // namespace lockstep::exact
