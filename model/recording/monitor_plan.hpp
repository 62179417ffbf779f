// How one group of Fourier sums becomes a group of datasets.
#pragma once

#include <complex>

#include "model/signal.hpp"

namespace lockstep {

struct MonitorPlan {
  struct Output {
    std::string name, unit;
  };

  std::string path;  // "/monitors/NAME", "/spectrum" or "/scattering"
  std::vector<double> frequencies;
  std::vector<double> wavelengths = {};  // may be empty
  bool by_wavelength = false;            // whether those are the coordinate
  std::vector<Output> outputs = {};
  // The coordinates along each axis, if each output has a value for every point of a grid.
  std::vector<std::vector<double>> axes = {};
  // The values of each output at one frequency. The sums times `scale` are the amplitudes.
  std::function<std::vector<std::vector<double>>(std::size_t point, std::complex<double> scale,
                                                 std::span<const double> sums)>
      evaluate = {};
};

// The sums are divided by the spectrum of this signal, times its `response` at an angle of a step.
struct MonitorReference {
  Signal signal;
  std::function<std::complex<double>(double angle)> response = [](double) { return 1.0; };
};

}  // namespace lockstep
