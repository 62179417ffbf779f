#include "model/multidim/plane_wave.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/monitors/flux.hpp"
#include "model/monitors/monitors.hpp"
#include "model/multidim/incident_line.hpp"
#include "model/multidim/start.hpp"
#include "model/yee/materials.hpp"

namespace lockstep::multidim {
namespace {

using monitors::Complex;
using monitors::FluxSurface;

// How many cells outside the grid the total field ends. Flux is taken one cell to either side.
constexpr Index total_field_margin = 2;
constexpr Index least_margin = total_field_margin + 2;

const Band& band_of(const Problem& problem) {
  static const Band none;
  return problem.spectrum ? *problem.spectrum : problem.scattering ? *problem.scattering : none;
}

// The cells whose faces and centres have the total field, but for the last face.
Box total_field_cells(const Space& space) {
  Box cells = space.cells();
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    if (!space.axes[a].periodic) cells[a] = cells[a].widened(total_field_margin);
  }
  return cells;
}

// Where a node and its neighbour lie on different sides of the surface, the node is given the part
// of the incident wave that the neighbour lacks or has too much.
void add_surface(const StaggeredGrid& grid, const double* row, const IncidentLine& line,
                 int first_signal, std::vector<BoxSource>& sources) {
  const Space& space = grid.space;
  const Box total = total_field_cells(space);
  for (std::size_t f = 0; f < grid.components.size(); ++f) {
    const Component& component = grid.components[f];
    const NodeStep step = grid.step(row, f);
    for (std::size_t k = 0; k < component.couplings.size(); ++k) {
      const int other = component.couplings[k].component;
      const auto across = to_size(component.couplings[k].axis);
      if (space.axes[across].periodic || (other != line.leading() && other != line.lagging()))
        continue;
      const bool on_face = has_bit(component.on_faces, across);
      for (int side = 0; side < (space.problem->spectrum ? 1 : 2); ++side) {
        Box nodes = total;
        for (std::size_t a = 0; a < 3; ++a)
          nodes[a].end += Index{has_bit(component.on_faces, a) && !space.axes[a].periodic};
        const Index node = side == 1 ? total[across].end : total[across].begin - Index{!on_face};
        const Index neighbour =
            side == 1 ? total[across].end : total[across].begin - Index{on_face};
        nodes[across] = {node, node + 1};
        BoxSource source{.cells = {},
                         .field = static_cast<int>(f),
                         .signal = first_signal +
                                   line.signal_of(other, across == 0 ? neighbour : nodes[0].begin),
                         .weights = {side == 0 ? -step.gains[k] : step.gains[k]},
                         .signal_stride = int{across != 0}};
        for (std::size_t a = 0; a < 3; ++a)
          source.cells[a] = nodes[a].shifted(space.axes[a].grid.offset);
        sources.push_back(source);
      }
    }
  }
}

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

void plan_decay(const StaggeredGrid& grid, const double* row, const Pulse& pulse,
                double transit_time, Lowered& lowered) {
  const Space& space = grid.space;
  const TimeRequest& time = space.problem->time;
  StopPlan& until = lowered.recording.until;
  if (!time.steps && !time.end && !time.steady && !time.decayed) until.decayed = 1e-8;
  const double pulse_steps = lesser(pulse.duration() / grid.dt, real(limits::steps));
  until.quiet_from = ceil_index(pulse_steps);
  // Checks may miss the peak, which is about what the grid holds of the pulse when that is in it.
  until.launched_energy = grid.medium(row, 0)[yee::permittivity];
  for (std::size_t a = 0; a < 3; ++a) {
    const double length = real(space.axes[a].grid.cells) * space.axes[a].grid.spacing;
    until.launched_energy *= a == 0 ? lesser(length / 2, grid.speed(row) * pulse.energy()) : length;
  }
  const double between =
      greater(pulse_steps / 4, lesser(transit_time / grid.dt / 4, real(limits::steps)));
  lowered.cadences.check_every = 12 * ceil_div(check_interval(between), 12);
}

// An absorber does not hasten a wave that only fades, so a metal substrate needs the depth in which
// that falls to a hundredth. This is in cells.
double fading_depth(const Space& space) {
  const Problem& problem = *space.problem;
  if (problem.equation != Equation::maxwell) return 0;
  const yee::Bulk bulk = yee::bulk_of(problem, space.domain.beyond.back().material);
  const yee::Medium medium(bulk.row.data(), bulk.slots);
  const auto [lowest, highest] = omegas_of_plane_wave(problem);
  double depth = 0;
  for (const double omega : {lowest, (lowest + highest) / 2, highest}) {
    if (medium.permittivity_at(omega)[0] < 0)
      depth = greater(depth, 4.6 / medium.wavenumber(omega));
  }
  return depth / space.axes[0].grid.spacing;
}

}  // namespace

void check_plane_wave(const Laws& laws) {
  const Problem& problem = *laws.space.problem;
  if (!problem.plane_wave()) return;
  const auto refuse = [&](bool given, const std::string& key, const char* reason) {
    if (given) throw problem.error(key, fmt::format("`{}` {}", problem.plane_wave(), reason));
  };
  refuse(!problem.sources.empty(), "sources", "sets this up itself; leave it out");
  for (const auto& given : given_starts(problem))
    refuse(true, given.second->key, "starts with no fields; leave it out");
  refuse(problem.scattering && !problem.layers.empty(), "layers",
         "needs the same medium all round its shapes; give a slab as a `box`, or use `spectrum`");
  for (const Segment& medium : laws.space.domain.beyond) {
    const std::vector<double>& row = laws.constants[to_size(medium.medium)];
    refuse(row.empty(), key_of(medium.material),
           "needs plain numbers for the medium beyond the grid; let a shape have what varies");
    refuse(medium.from < 0 &&
               !yee::Medium(row.data(), yee::slots_in(laws.quantities - 1)).is_transparent(),
           key_of(medium.material),
           "has no meaning if the incident medium absorbs; make it lossless, and let a shape or a "
           "layer absorb");
  }
}

// The near field of a grating falls off over its period, or a wavelength, and must not reach the
// absorber.
Index margin_of_plane_wave(const Space& space, int side) {
  const Problem& problem = *space.problem;
  if (!problem.spectrum) return problem.scattering ? least_margin : 0;
  double period = 0;
  for (std::size_t a = 1; a < space.dimensions; ++a)
    period = greater(period, real(space.axes[a].grid.cells - 1) * space.axes[a].grid.spacing);
  const double near_field = lesser(period / space.axes[0].grid.spacing, 100.0);
  return least_margin +
         floor_index(greater(near_field, side == 1 ? lesser(fading_depth(space), 400.0) : 0));
}

Function::Interval omegas_of_plane_wave(const Problem& problem) {
  const Band& band = band_of(problem);
  const auto omega = [&](double point, const char* end) {
    if (!(point > 0))
      throw problem.error(std::string(problem.plane_wave()) + end, "must be positive");
    return 2 * pi * (band.in_hertz ? point : constants_of(problem.units).c / point);
  };
  const double from = omega(band.from, ".from"), to = omega(band.to, ".to");
  return {lesser(from, to), greater(from, to)};
}

// Beyond a grating's band lie wavelengths at which an order grazes it and never leaves, so there
// the pulse has steeper edges.
Pulse pulse_of_plane_wave(const Problem& problem) {
  const auto [lowest, highest] = omegas_of_plane_wave(problem);
  return {lowest, highest, problem.spectrum ? 40.0 : 6.0};
}

void add_plane_wave(const StaggeredGrid& grid, const monitors::Lattice& lattice,
                    double transit_time, Parts& parts, Lowered& lowered) {
  const Space& space = grid.space;
  const Problem& problem = *space.problem;
  const std::string key = problem.plane_wave();
  const std::vector<double> row = grid.table->row({-total_field_margin, 0, 0});
  const Pulse pulse = pulse_of_plane_wave(problem);
  Range cells = total_field_cells(space)[0].widened(1);
  if (problem.spectrum) cells.end = cells.begin + 2;
  const auto line = std::make_shared<IncidentLine>(grid, row.data(), cells, pulse.scaled(1));
  add_surface(grid, row.data(), *line, static_cast<int>(lowered.signals.size()), parts.sources);
  lowered.generated = {line->signals(), std::bind_front(&IncidentLine::generate, line)};

  RecordingPlan& recording = lowered.recording;
  recording.reference = {{pulse.scaled(1), key}, std::bind_front(&IncidentLine::response, line)};
  const bool is_light = problem.equation == Equation::maxwell;
  monitors::start_group(lattice, key, "/" + key, band_of(problem).all(), band_of(problem).in_hertz,
                        is_light ? constants_of(problem.units).c : grid.speed(row.data()),
                        recording);
  for (const double angle : recording.sums.back().angles) {
    if (line->travels(angle)) continue;
    throw problem.error(key,
                        fmt::format("a frequency of {:g} does not travel in the incident medium on "
                                    "a grid of spacing {:g}; check the units, or refine the grid",
                                    angle / (2 * pi * grid.dt), space.axes[0].grid.spacing));
  }
  problem.spectrum ? plan_spectrum(grid, lattice, line, recording)
                   : plan_scattering(space, lattice, line, recording);
  plan_decay(grid, row.data(), pulse, transit_time, lowered);
}

}  // namespace lockstep::multidim
