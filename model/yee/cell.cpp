#include "model/yee/cell.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/math.hpp"

namespace lockstep::yee {
namespace {

// What a pole takes from the lossless permittivity at the scheme's highest frequency, 2 / dt.
double softening(const Oscillator& pole, double dt) {
  if (pole.is_debye()) return 0;
  const double room = 4 - pole.resonance_squared * square(dt);
  return room > 0 ? pole.strength * square(dt) / room : infinity;
}

}  // namespace

int Medium::pole_count() const {
  int count = conducts_as_pole() ? 1 : 0;
  for_each_pole([&](const Oscillator&) { ++count; });
  return count;
}

double Medium::total_strength() const {
  double sum = 0;
  for_each_pole(
      [&](const Oscillator& pole) { sum += pole.strength * (pole.is_debye() ? pole.rate : 1); });
  return sum;
}

bool Medium::is_lossy() const {
  return row_[conductivity] + row_[drag] + row_[cell_absorption] + row_[face_absorption] > 0;
}

bool Medium::is_transparent() const {
  bool transparent = !is_lossy();
  for_each_pole([&](const Oscillator& pole) { transparent = transparent && pole.rate == 0; });
  return transparent;
}

double Medium::speed() const { return std::sqrt(row_[inverse_permeability] / row_[permittivity]); }

double Medium::impedance() const {
  return 1 / std::sqrt(row_[inverse_permeability] * row_[permittivity]);
}

std::array<double, 2> Medium::permittivity_at(double omega) const {
  std::array<double, 2> value{row_[permittivity], row_[conductivity] / omega};
  for_each_pole([&](const Oscillator& pole) {
    const double in_phase = pole.is_debye() ? pole.rate : pole.resonance_squared - square(omega);
    const double lagging = pole.is_debye() ? omega : pole.rate * omega;
    const double weight = pole.strength / (square(in_phase) + square(lagging));
    value[0] += weight * in_phase;
    value[1] += weight * lagging;
  });
  return value;
}

double Medium::wavenumber(double omega) const {
  const auto [re, im] = permittivity_at(omega);
  return omega * std::sqrt(std::sqrt(square(re) + square(im)) / row_[inverse_permeability]);
}

bool Medium::is_opaque(double omega) const {
  const auto [re, im] = permittivity_at(omega);
  return 2 * re < im;
}

double Medium::fastest_speed(double dt) const {
  double rest = row_[permittivity];
  for_each_pole([&](const Oscillator& pole) { rest -= softening(pole, dt); });
  return rest > 0 ? std::sqrt(row_[inverse_permeability] / rest) : infinity;
}

// Bounding each face's term by those of its two half cells makes this condition sufficient for any
// arrangement of layers. Gershgorin's bound would refuse stable steps at an interface.
double Medium::dt_limit(double dx, double enough) const {
  const auto stable = [&](double dt) { return fastest_speed(dt) * dt <= dx; };
  double high = dx / speed();
  if (fastest_speed(high) == speed()) return high;
  if (enough < high && stable(enough)) return infinity;
  double low = 0;
  for (double middle = high / 2; low < middle && middle < high; middle = (low + high) / 2) {
    (stable(middle) ? low : high) = middle;
  }
  return low;
}

std::string Medium::limiting_pole(double dt) const {
  Oscillator worst{0, 0, 0};
  for_each_pole([&](const Oscillator& pole) {
    if (softening(pole, dt) > softening(worst, dt)) worst = pole;
  });
  if (worst.strength == 0) return "";
  if (worst.resonance_squared == 0) return "Drude pole";
  return fmt::format("Lorentz pole at omega_0 = {:.6g}", std::sqrt(worst.resonance_squared));
}

Cell::Cell(const Medium& medium, double dt, double dx) {
  if (const double inertia = medium[permeability]; inertia > 0) {
    const double loss = (medium[drag] + inertia * medium[face_absorption]) * dt / 2;
    h_gain = dt / (dx * (inertia + loss));
    h_kept = (inertia - loss) / (inertia + loss);
  }
  if (medium[permittivity] == 0) return;

  // The trapezoid rule gives P' = a P + b (E' + E). In Q = P - b E that is a step with no memory of
  // its current, and b joins the permittivity.
  double inertia = medium[permittivity];
  const auto add_first_order = [&](double strength, double rate) {
    const double damped = 1 + rate * dt / 2;
    const double prompt = strength * dt / (2 * damped);
    poles[to_size(pole_count++)] = {0, 2 * prompt / damped, rate * dt / damped, prompt, true};
    inertia += prompt;
  };
  medium.for_each_pole([&](const Oscillator& pole) {
    if (pole.is_debye()) return add_first_order(pole.strength, pole.rate);
    const double damped = 1 + pole.rate * dt / 2;
    poles[to_size(pole_count++)] = {(1 - pole.rate * dt / 2) / damped,
                                    pole.strength * square(dt) / damped,
                                    pole.resonance_squared * square(dt) / damped, 0, false};
  });
  if (medium.conducts_as_pole()) add_first_order(medium[conductivity], 0);

  const double conduction = medium.conducts_as_pole() ? 0 : medium[conductivity] * dt / 2;
  const double loss = conduction + inertia * medium[cell_absorption] * dt / 2;
  e_gain = dt / (dx * (inertia + loss));
  e_kept = (inertia - loss) / (inertia + loss);
  // A matched layer damps the whole displacement, polarisation included.
  if (medium[cell_absorption] > 0) absorbed = 1 - e_kept;
  scale = inertia + conduction;
  for (int k = 0; k < pole_count; ++k) {
    poles[to_size(k)].drive /= scale;
    poles[to_size(k)].prompt /= scale;
  }
}

void Cell::write(double* coefficients, int width) const {
  const std::array head{e_gain, h_gain, e_kept, h_kept, absorbed};
  double* next = std::copy_n(head.begin(), lesser(to_size(width), head.size()), coefficients);
  for (int k = 0; k < pole_count; ++k) {
    const Pole& pole = poles[to_size(k)];
    for (const double value : {pole.kept, pole.drive, pole.restoring}) *next++ = value;
  }
}

double Cell::pole_energy(const Pole& pole, double e, double current, double polarisation) const {
  if (pole.first_order) {
    return scale * pole.restoring * square(polarisation + pole.prompt * e) / (2 * pole.prompt);
  }
  const double next = pole.kept * current + pole.drive * e - pole.restoring * polarisation;
  return scale / pole.drive *
         (current * next * (1 + pole.kept) / 2 + pole.restoring * square(polarisation));
}

double layer_rate(double depth, double thickness) {
  const auto integral = [&](double to) {
    const double share = greater(to, 0.0) / thickness;
    return share * square(square(share));
  };
  return layer_absorption / 2 * (integral(depth + 0.5) - integral(depth - 0.5));
}

Update choose_update(bool lossy, int poles) {
  if (poles == 0) return lossy ? Update::yee_lossy : Update::yee;
  return poles <= 3 ? Update::yee_3_poles : poles <= 6 ? Update::yee_6_poles : Update::yee_16_poles;
}

}  // namespace lockstep::yee
