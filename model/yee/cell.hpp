// One cell of the staggered scheme: its material, its coefficients and its stability.
//
// Acoustics is the same scheme under other names: p for E, v for H, the compliance 1 / (rho c^2)
// for the permittivity, and the density for the permeability.
#pragma once

#include <array>
#include <string>

#include "equations/scheme.hpp"
#include "model/limits.hpp"

namespace lockstep::yee {

// The quantities of a MaterialProfile and the columns of the cell table, in absolute units. In the
// table, a permittivity or a permeability of 0 holds the cell's E or its left face's H at 0.
enum Column {
  permittivity,  // at infinite frequency
  conductivity,
  permeability,
  drag,  // to H what the conductivity is to E
  inverse_permeability,
  cell_absorption,  // a matched layer's rate
  face_absorption,
  first_pole,
};

// A pole obeys P'' + rate P' + resonance^2 P = strength E, or if it is Debye's,
// P' + rate P = strength E. Weighting all three by the strength lets them be averaged.
enum PoleColumn { strength, weighted_resonance, weighted_rate, pole_columns };
constexpr double debye_mark = -1;  // stands for resonance^2

constexpr int columns(int slots) { return first_pole + pole_columns * slots; }
constexpr int slots_in(int width) { return (width - first_pole) / pole_columns; }

struct Oscillator {
  double strength, resonance_squared, rate;
  bool is_debye() const { return resonance_squared < 0; }
};

// A row of the cell table.
class Medium {
 public:
  Medium(const double* row, int slots) : row_(row), slots_(slots) {}

  double operator[](Column column) const { return row_[column]; }

  template <class Visit>
  void for_each_pole(const Visit& visit) const {
    for (const double* pole = row_ + first_pole; pole < row_ + columns(slots_);
         pole += pole_columns) {
      const double s = pole[strength];
      if (s > 0) visit(Oscillator{s, pole[weighted_resonance] / s, pole[weighted_rate] / s});
    }
  }

  // A matched layer needs the time integral of the conduction current, which a pole can hold.
  bool conducts_as_pole() const { return row_[conductivity] > 0 && row_[cell_absorption] > 0; }
  int pole_count() const;
  // The sum of the poles' strengths, in which a Debye pole's counts times its rate.
  double total_strength() const;
  bool is_lossy() const;
  bool is_transparent() const;

  // Both at infinite frequency.
  double speed() const;
  double impedance() const;
  // The permittivity at an angular frequency, as its real and imaginary part.
  std::array<double, 2> permittivity_at(double omega) const;
  // The magnitudes of these at an angular frequency.
  double wavenumber(double omega) const;
  double impedance(double omega) const {
    return omega / (row_[inverse_permeability] * wavenumber(omega));
  }
  // Whether a wave fades here within a fraction of its wavelength, as in a metal.
  bool is_opaque(double omega) const;

  // The largest stable dt. A result above `enough` may be any value above it.
  double dt_limit(double dx, double enough) const;
  // The fastest speed that the scheme may find here with this dt; infinite past a resonance.
  double fastest_speed(double dt) const;
  // The pole that does most to raise that speed, in words; empty if none does.
  std::string limiting_pole(double dt) const;

 private:
  const double* row_;
  int slots_;
};

// A Medium discretised in time. Every loss is centred in time, so none lowers the stability limit.
struct Cell {
  struct Pole {
    double kept, drive, restoring;
    // The part of a first-order pole's polarisation that follows E at once, per unit of E. The
    // state holds the rest.
    double prompt;
    bool first_order;

    // A pole starts at rest if its current is -E times this, or if it is of first order, its
    // polarisation.
    double start_per_e() const { return first_order ? prompt : drive / (1 + kept); }
  };

  Cell(const Medium& medium, double dt, double dx);

  // Fills a row of YeeUpdate that has `width` coefficients.
  void write(double* coefficients, int width) const;
  // H half a step after the state's, from E on the right of the face minus E on its left.
  double next_h(double h, double e_difference) const { return h_kept * h - h_gain * e_difference; }
  // Twice the energy per volume that a pole holds, given the state's values.
  double pole_energy(const Pole& pole, double e, double current, double polarisation) const;

  double e_gain = 0, h_gain = 0;
  double e_kept = 1, h_kept = 1;
  double absorbed = 0;
  double scale = 0;  // the state holds polarisations divided by this
  int pole_count = 0;
  std::array<Pole, limits::poles_in_a_cell + 1> poles;
};

// The logarithm of a matched layer's damping there and back, before the grid's own reflection.
constexpr double layer_absorption = 18;

// The mean of a matched layer's rate over a cell's width around `depth`, times dx over the speed.
// The rate grows as the fourth power of the depth. The grid reflects least from exact means.
double layer_rate(double depth, double thickness);

// The cheapest update that serves.
Update choose_update(bool lossy, int poles);

}  // namespace lockstep::yee
