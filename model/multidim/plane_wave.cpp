#include "model/multidim/plane_wave.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/monitors/monitors.hpp"

namespace lockstep::multidim {
namespace {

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
  lowered.cadences.check_every = wave_check_interval(between);
}

}  // namespace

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
  plan_plane_wave_results(grid, lattice, line, recording);
  plan_decay(grid, row.data(), pulse, transit_time, lowered);
}

}  // namespace lockstep::multidim
