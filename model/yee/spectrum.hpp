// Reflectance and transmittance from one run.
//
// A current sheet in the incident medium sends a pulse at the layers. Taps of E and H after it
// tell the forward wave from the backward one, and a third lies in the substrate. The scheme's own
// dispersion relation and flux are used throughout, so R + T = 1 holds on any grid.
#pragma once

#include <array>
#include <complex>
#include <span>
#include <vector>

#include "model/band.hpp"
#include "model/waveforms.hpp"
#include "model/yee/cell.hpp"
#include "model/yee/materials.hpp"

namespace lockstep {

// What the difference of H must add to a cell in a step, per unit of E, for each step to multiply
// E by q.
std::complex<double> e_response(const yee::Cell& cell, std::complex<double> q);

class SpectrumPlan {
 public:
  static constexpr int taps = 3;

  // Checks the request, and all else that a spectrum rules out.
  explicit SpectrumPlan(const Problem& problem);

  const Band& band() const { return band_; }
  const Pulse& pulse() const { return pulse_; }
  double omega(Index i) const { return omega_of(band_.at(i)); }
  double highest_omega() const;
  double wavelength(Index i) const;  // in vacuum
  // How much substrate it takes, before the absorber, for the absorber's far end not to be seen.
  double substrate_depth(double absorption) const;

  // `depth` is how many cells lie between the layers and the right face of the last tap's cell.
  // Throws InputError if some wavelength does not travel in the incident medium.
  void discretise(const Problem& problem, double dt, double dx, double depth);
  // The incident wave so many cells after a current sheet, over the sheet's, at the angle of a
  // step.
  std::complex<double> response(double angle, double cells) const;
  // The most steps that may lie between two samples.
  Index longest_stride() const;

  // Adds a sample to the Fourier sums of the taps; those are [tap][re, im][wavelength].
  std::vector<double> rotations(Index stride) const;
  void add_sample(std::span<const double> rotations, const std::array<double, taps>& values,
                  std::span<double> sums) const;
  Index sum_count() const { return 2 * taps * band_.points; }
  // R and T at one wavelength.
  std::array<double, 2> powers(std::span<const double> sums, Index i) const;

  std::array<int, taps> observables{};

 private:
  double omega_of(double point) const;
  yee::Cell cell_of(const yee::Bulk& bulk) const;

  Band band_;
  double light_speed_;
  Pulse pulse_;
  yee::Bulk incident_, substrate_;
  double dt_ = 0;
  double dx_ = 0;
  double depth_ = 0;
};

}  // namespace lockstep
