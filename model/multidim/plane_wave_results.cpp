// R, T and A, or the cross-sections, from the power through surfaces round the grid.
#include "model/monitors/flux.hpp"
#include "model/multidim/plane_wave.hpp"

namespace lockstep::multidim {
namespace {

using monitors::Complex;
using monitors::FluxSurface;

// The grid's ends, so many cells further out wherever they are open.
Positions box_round(const Space& space, Index margin) {
  Positions box;
  for (std::size_t a = 0; a < 3; ++a) {
    const Range cells = space.axes[a].grid.all().widened(space.axes[a].periodic ? 0 : margin);
    box[a] = {real(cells.begin), real(cells.end)};
  }
  return box;
}

// Gives three results at a point of the band.
using PowerResults = std::function<std::array<double, 3>(std::size_t, std::span<const double>)>;

// `results` is given the powers through some surfaces, over the incident wave's through an area.
void plan_powers(const monitors::Lattice& lattice, const std::vector<Positions>& places,
                 double area, const std::shared_ptr<const IncidentLine>& line,
                 const PowerResults& results, RecordingPlan& recording) {
  FourierSums& group = recording.sums.back();
  std::vector<FluxSurface> surfaces;
  surfaces.reserve(places.size());
  for (const Positions& place : places) surfaces.emplace_back(lattice, place, group);
  recording.monitors.back().evaluate = [=, angles = group.angles](std::size_t point, Complex scale,
                                                                  std::span<const double> sums) {
    const double angle = angles[point];
    std::vector<double> powers(surfaces.size(), std::norm(scale) / (line->intensity(angle) * area));
    for (std::size_t k = 0; k < powers.size(); ++k) powers[k] *= surfaces[k].power(sums, angle);
    const auto [a, b, c] = results(point, powers);
    return std::vector<std::vector<double>>{{a}, {b}, {c}};
  };
}

// For each angle of a step, the substrate's share of the loss in a component's nodes on its
// surface.
std::vector<double> substrate_shares(const StaggeredGrid& grid, std::size_t component,
                                     std::span<const double> angles) {
  const auto losses = [&](Index x) {
    std::vector<double> sums(angles.size());
    grid.table->for_each(grid.space.cells({x, x + 1}), [&](const Box& cells, const double* row) {
      for (std::size_t k = 0; k < angles.size(); ++k)
        sums[k] += real(size_of(cells)) *
                   grid.medium(row, component).permittivity_at(angles[k] / grid.dt)[1];
    });
    return sums;
  };
  const std::vector<double> surface = losses(grid.space.axes[0].grid.cells);
  std::vector<double> shares = losses(grid.space.axes[0].grid.cells + 1);
  for (std::size_t k = 0; k < shares.size(); ++k)
    shares[k] = shares[k] < 2 * surface[k] ? shares[k] / (2 * surface[k]) : 1;
  return shares;
}

// What an absorbing substrate takes counts as transmitted. If nodes of E lie on its surface, the
// power is taken on both sides of them.
void plan_spectrum(const StaggeredGrid& grid, const monitors::Lattice& lattice,
                   const std::shared_ptr<const IncidentLine>& line, RecordingPlan& recording) {
  const Space& space = grid.space;
  const Index cells = space.axes[0].grid.cells;
  const auto leading = to_size(line->leading());
  const bool is_clear = grid.medium(grid.table->row({cells + 1, 0, 0}).data(), 0).is_transparent();
  std::vector<double> xs{-real(total_field_margin + 1), real(cells + Index{is_clear})}, shares;
  if (!is_clear && grid.components[leading].is_on_face(0)) {
    xs = {xs[0], real(cells) + 0.5, real(cells) - 0.5};
    shares = substrate_shares(grid, leading, recording.sums.back().angles);
  }
  std::vector planes(xs.size(), box_round(space, 0));
  for (std::size_t k = 0; k < xs.size(); ++k) planes[k][0] = {xs[k], xs[k]};
  double area = 1;
  for (const std::size_t a : {1U, 2U})
    area *= real(space.axes[a].grid.cells) * space.axes[a].grid.spacing;
  recording.monitors.back().outputs = {{"R", "1"}, {"T", "1"}, {"A", "1"}};
  const auto results = [shares](std::size_t point, std::span<const double> powers) {
    const double on = powers[1] + (shares.empty() ? 0 : shares[point] * (powers[2] - powers[1]));
    return std::array{-powers[0], on, 1 + powers[0] - on};
  };
  plan_powers(lattice, planes, area, line, results, recording);
}

void plan_scattering(const Space& space, const monitors::Lattice& lattice,
                     const std::shared_ptr<const IncidentLine>& line, RecordingPlan& recording) {
  const char* unit = space.dimensions == 2 ? "m" : "m2";
  recording.monitors.back().outputs = {
      {"scattering", unit}, {"absorption", unit}, {"extinction", unit}};
  plan_powers(
      lattice, {box_round(space, total_field_margin + 1), box_round(space, total_field_margin - 1)},
      1, line,
      [](std::size_t, std::span<const double> powers) {
        return std::array{powers[0], -powers[1], powers[0] - powers[1]};
      },
      recording);
}

}  // namespace

void plan_plane_wave_results(const StaggeredGrid& grid, const monitors::Lattice& lattice,
                             const std::shared_ptr<const IncidentLine>& line,
                             RecordingPlan& recording) {
  if (grid.space.problem->spectrum) return plan_spectrum(grid, lattice, line, recording);
  plan_scattering(grid.space, lattice, line, recording);
}

}  // namespace lockstep::multidim
