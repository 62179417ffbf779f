#include "model/multidim/incident_line.hpp"

#include <algorithm>
#include <cmath>

#include "model/yee/spectrum.hpp"

namespace lockstep::multidim {
namespace {

constexpr Index line_absorber_cells = 96;

int incident_component(const StaggeredGrid& grid) {
  const Problem& problem = *grid.space.problem;
  const std::string_view name = problem.equation == Equation::wave         ? "p"
                                : problem.polarization == Polarization::ez ? "Ez"
                                                                           : "Ey";
  return static_cast<int>(std::ranges::find(grid.components, name, &Component::name) -
                          grid.components.begin());
}

// The place among a component's couplings of the one along x.
std::size_t coupling_along_x(const Component& component) {
  return to_size(std::ranges::find(component.couplings, 0, &Coupling::axis) -
                 component.couplings.begin());
}

}  // namespace

IncidentLine::IncidentLine(const StaggeredGrid& grid, const double* row, Range cells,
                           Function pulse)
    : cells_(cells),
      pulse_(std::move(pulse)),
      dt_(grid.dt),
      leading_(incident_component(grid)),
      lagging_(grid.components[to_size(leading_)]
                   .couplings[coupling_along_x(grid.components[to_size(leading_)])]
                   .component),
      leads_on_faces_(grid.components[to_size(leading_)].is_on_face(0)),
      cell_(grid.step(row, to_size(leading_)).cell) {
  const auto gain_of = [&](int component) {
    return grid.step(row, to_size(component))
        .gains[coupling_along_x(grid.components[to_size(component)])];
  };
  leading_gain_ = gain_of(leading_);
  lagging_gain_ = gain_of(lagging_);
  const double crossing = std::sqrt(leading_gain_ * lagging_gain_);
  for (Index cell = -1 - cells.size() - 1; cell < line_absorber_cells; ++cell) {
    const auto at = [&](bool on_face) {
      return absorption_at(real(cell) + (on_face ? 0 : 0.5), line_absorber_cells, crossing, 0);
    };
    absorption_.push_back({at(leads_on_faces_), at(!leads_on_faces_)});
  }
  reset();
}

int IncidentLine::signal_of(int component, Index cell) const {
  return static_cast<int>((component == leading_ ? 0 : cells_.size()) + cell - cells_.begin);
}

void IncidentLine::reset() {
  step_ = 0;
  values_.assign(absorption_.size() + 1, {});
  memories_.assign(absorption_.size(), {});
  poles_.assign(absorption_.size() * to_size(cell_.pole_count), {});
  values_[0][0] = pulse_(0);
}

void IncidentLine::advance_lagging() {
  for (std::size_t i = leads_on_faces_ ? 0 : 1; i < absorption_.size(); ++i) {
    const std::size_t high = i + std::size_t{leads_on_faces_};
    const double difference = values_[high][0] - values_[high - 1][0];
    const auto [kept, taken] = absorption_[i][1];
    memories_[i][1] = kept * memories_[i][1] + taken * difference;
    values_[i][1] += lagging_gain_ * (difference + memories_[i][1]);
  }
}

void IncidentLine::advance_leading() {
  const auto count = to_size(cell_.pole_count);
  for (std::size_t i = 1; i < absorption_.size(); ++i) {
    const std::size_t high = i + std::size_t{!leads_on_faces_};
    const double difference = values_[high][1] - values_[high - 1][1];
    const auto [kept, taken] = absorption_[i][0];
    memories_[i][0] = kept * memories_[i][0] + taken * difference;
    double change = leading_gain_ * (difference + memories_[i][0]);
    for (std::size_t k = 0; k < count; ++k) {
      const yee::Cell::Pole& pole = cell_.poles[k];
      auto& [current, polarisation] = poles_[i * count + k];
      current = pole.kept * current + pole.drive * values_[i][0] - pole.restoring * polarisation;
      polarisation += current;
      change -= current;
    }
    values_[i][0] += change;
  }
  values_[0][0] = pulse_(real(++step_) * dt_);
}

void IncidentLine::generate(Range steps, double* first_row, Index row_size) {
  const std::lock_guard lock(mutex_);
  if (steps.begin < step_) reset();
  while (step_ < steps.end) {
    advance_lagging();
    for (Index i = 0; step_ >= steps.begin && i < cells_.size(); ++i) {
      double* row = first_row + (step_ - steps.begin) * row_size;
      row[i] = values_[to_size(i + 1)][0];
      row[cells_.size() + i] = values_[to_size(i + 1)][1];
    }
    advance_leading();
  }
}

// The sine of half the phase that the wave gains in a cell.
double IncidentLine::half_sine(double angle) const {
  const std::complex<double> back(portable::cos(angle), portable::sin(angle));
  const double bend =
      -(e_response(cell_, std::conj(back)) * (1.0 - back)).real() / (leading_gain_ * lagging_gain_);
  return std::sqrt(bend) / 2;
}

bool IncidentLine::travels(double angle) const { return half_sine(angle) < 1; }

std::complex<double> IncidentLine::response(double angle) const {
  const double sine = half_sine(angle);
  const std::complex<double> half_cell(std::sqrt(1 - square(sine)), sine);
  std::complex<double> factor = 1;
  for (Index half = 2 * (cells_.begin - 1) + Index{!leads_on_faces_}; half < 0; ++half)
    factor *= half_cell;
  return factor;
}

double IncidentLine::intensity(double angle) const {
  const double sine = half_sine(angle);
  return std::abs(lagging_gain_) * sine * std::sqrt(1 - square(sine)) /
         (2 * portable::sin(angle / 2));
}

}  // namespace lockstep::multidim
