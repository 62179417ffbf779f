#include "model/monitors/monitors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/monitors/flux.hpp"
#include "model/monitors/sampling.hpp"
#include "model/recording/layout.hpp"

namespace lockstep::monitors {
namespace {

// One component at the points of a grid, interpolated from its own nodes.
class FieldSampler {
 public:
  FieldSampler(const Lattice& lattice, int component,
               const std::array<std::vector<double>, 3>& positions, FourierSums& group)
      : weights_(weights_of(lattice, component, positions)),
        nodes_(lattice, component, nodes_of(weights_), group),
        time_level_(lattice.fields[to_size(component)].time_level) {
    for (std::size_t a = 0; a < 3; ++a) {
      for (Point& point : weights_[a]) {
        for (auto& [node, weight] : point) node = nodes_.offset_of(a, node);
      }
    }
  }

  // Appends the real parts and the imaginary ones.
  void read(std::span<const double> sums, Complex scale, double angle,
            std::vector<std::vector<double>>& outputs) const {
    scale *= rotation(angle * time_level_);
    std::vector<double> re, im;
    for (const Point& x : weights_[0]) {
      for (const Point& y : weights_[1]) {
        for (const Point& z : weights_[2]) {
          const Complex value = scale * at(sums, x, y, z);
          re.push_back(value.real());
          im.push_back(value.imag());
        }
      }
    }
    outputs.push_back(std::move(re));
    outputs.push_back(std::move(im));
  }

 private:
  using Point = std::vector<std::pair<Index, double>>;  // nodes or offsets, with their weights
  using Weights = std::array<std::vector<Point>, 3>;

  static Weights weights_of(const Lattice& lattice, int component,
                            const std::array<std::vector<double>, 3>& positions) {
    Weights all;
    for (std::size_t a = 0; a < 3; ++a) {
      const bool on_faces = has_bit(lattice.components[to_size(component)].on_faces, a);
      for (const double position : positions[a]) {
        Point& point = all[a].emplace_back();
        for (const auto& [nodes, weight] :
             weights_on(lattice.axes[a], {position, position}, on_faces, lattice.parities[a]))
          point.emplace_back(nodes.begin, weight);
      }
    }
    return all;
  }

  static std::array<std::vector<Index>, 3> nodes_of(const Weights& weights) {
    std::array<std::vector<Index>, 3> nodes;
    for (std::size_t a = 0; a < 3; ++a) {
      for (const Point& point : weights[a]) {
        for (const auto& entry : point) nodes[a].push_back(entry.first);
      }
    }
    return nodes;
  }

  Complex at(std::span<const double> sums, const Point& xs, const Point& ys,
             const Point& zs) const {
    Complex sum;
    for (const auto& x : xs) {
      for (const auto& y : ys) {
        for (const auto& z : zs)
          sum += x.second * y.second * z.second * nodes_.at(sums, x.first + y.first + z.first);
      }
    }
    return sum;
  }

  Weights weights_;
  SummedNodes nodes_;
  double time_level_;
};

// The centres of the cells within a stretch, or else its middle.
std::vector<double> points_within(Function::Interval ends) {
  std::vector<double> points;
  for (Index cell = ceil_index(ends.first - 0.5); real(cell) + 0.5 <= ends.second; ++cell)
    points.push_back(real(cell) + 0.5);
  if (points.empty()) points.push_back((ends.first + ends.second) / 2);
  return points;
}

void add_field_monitor(const Lattice& lattice, const Monitor& monitor, const Positions& positions,
                       MonitorPlan& plan, FourierSums& group) {
  std::array<std::vector<double>, 3> points;
  for (std::size_t a = 0; a < 3; ++a) {
    points[a] = points_within(positions[a]);
    if (a >= lattice.dimensions()) continue;
    const Grid& grid = lattice.axes[a].grid;
    for (double& point : plan.axes.emplace_back(points[a]))
      point = grid.origin + point * grid.spacing;
  }
  for (const std::string& name : monitor.fields)
    field_number(*lattice.problem, lattice.fields, monitor.key + ".fields", name);
  std::vector<FieldSampler> samplers;
  for (int f = 0; f < std::ssize(lattice.components); ++f) {
    const FieldInfo& field = lattice.fields[to_size(f)];
    if (!monitor.fields.empty() && std::ranges::count(monitor.fields, field.name) == 0) continue;
    samplers.emplace_back(lattice, f, points, group);
    for (const char* part : {"_re", "_im"}) plan.outputs.push_back({field.name + part, field.unit});
  }
  plan.evaluate = [samplers, angles = group.angles](std::size_t point, Complex scale,
                                                    std::span<const double> sums) {
    std::vector<std::vector<double>> outputs;
    for (const FieldSampler& sampler : samplers) sampler.read(sums, scale, angles[point], outputs);
    return outputs;
  };
}

void add_flux_monitor(const Lattice& lattice, const Monitor& monitor, const Positions& positions,
                      MonitorPlan& plan, FourierSums& group) {
  if (std::ranges::count_if(positions, [](auto ends) { return ends.first == ends.second; }) > 1) {
    throw lattice.problem->error(
        monitor.key, fmt::format("power crosses a {} or leaves a box; let `from` and `to` share at "
                                 "most one coordinate, or use `type: field`",
                                 lattice.dimensions() == 2 ? "line" : "plane"));
  }
  constexpr const char* units[] = {"W/m2", "W/m", "W"};
  plan.outputs = {{"power", units[lattice.dimensions() - 1]}};
  plan.evaluate = [surface = FluxSurface(lattice, positions, group), angles = group.angles](
                      std::size_t point, Complex scale, std::span<const double> sums) {
    return std::vector<std::vector<double>>{
        {std::norm(scale) * surface.power(sums, angles[point])}};
  };
}

Signal signal_of_source(const Lattice& lattice, const Excitation& source) {
  const bool is_light = lattice.problem->equation == Equation::maxwell;
  const bool lags = is_light && lattice.dimensions() > 1 && source.field.starts_with('H');
  return {source.value, source.key + ".value", lags ? 0 : 0.5};
}

// Whatever else drives the fields may have frequencies that the samples would fold into the band.
Index choose_stride(const Lattice& lattice, const RecordingPlan& recording,
                    std::span<const double> angles, const SignalStart& reference) {
  constexpr std::size_t most_surveyed = 64;
  const Problem& problem = *lattice.problem;
  const auto has_start = [](const Layer* layer) {
    return layer->initial && !layer->initial->empty();
  };
  if (!problem.initial.empty() || std::ranges::any_of(problem.all_layers(), has_start)) return 1;
  const Signals signals{lattice.problem, lattice.dt, {recording.reference.signal}};
  std::vector<SignalStart> starts{reference};
  for (std::size_t s = 1; s < problem.sources.size();
       s += 1 + problem.sources.size() / most_surveyed) {
    if (problem.sources[s].value.constant() != 0)
      starts.emplace_back(signals, signal_of_source(lattice, problem.sources[s]), angles);
  }
  return longest_stride(starts, std::ranges::max(angles));
}

}  // namespace

void start_group(const Lattice& lattice, const std::string& key, std::string path,
                 const std::vector<double>& points, bool in_hertz, std::optional<double> speed,
                 RecordingPlan& recording) {
  MonitorPlan plan{.path = std::move(path), .frequencies = {}, .by_wavelength = !in_hertz};
  FourierSums group;
  for (const double point : points) {
    const double frequency = in_hertz ? point : speed.value_or(0) / point;
    plan.frequencies.push_back(frequency);
    if (speed) plan.wavelengths.push_back(in_hertz ? *speed / point : point);
    group.angles.push_back(2 * pi * frequency * lattice.dt);
    if (group.angles.back() > 0 && group.angles.back() < pi) continue;
    throw lattice.problem->error(
        key, fmt::format("steps of {:g} cannot show a frequency of {:g}; check its unit, or refine "
                         "the grid",
                         lattice.dt, frequency));
  }
  recording.monitors.push_back(std::move(plan));
  recording.sums.push_back(std::move(group));
}

void add_monitors(const Lattice& lattice, RecordingPlan& recording, CadenceNeeds& cadences,
                  std::vector<std::string>& warnings) {
  const Problem& problem = *lattice.problem;
  if (!problem.plane_wave() && !problem.monitors.empty()) {
    if (problem.sources.empty()) {
      throw problem.error("monitors",
                          "their results are divided by the first source's spectrum, and there is "
                          "no source; add one with a `pulse`, or record a start with probes");
    }
    recording.reference = {signal_of_source(lattice, problem.sources.front())};
  }
  const Signals signals{lattice.problem, lattice.dt, {}};
  const bool is_light = problem.equation == Equation::maxwell;
  for (const Monitor& monitor : problem.monitors) {
    start_group(lattice, monitor.key, monitor_path(monitor.name), monitor.points, monitor.in_hertz,
                is_light ? std::optional(constants_of(problem.units).c) : std::nullopt, recording);
    // Its coordinate is the frequency, whichever was given.
    recording.monitors.back().by_wavelength = false;
    FourierSums& group = recording.sums.back();
    const auto add = monitor.type == Monitor::Type::field ? add_field_monitor : add_flux_monitor;
    add(lattice, monitor, locate(problem, lattice.axes, monitor.key, monitor.place),
        recording.monitors.back(), group);
    const std::optional<double> silent =
        SignalStart(signals, recording.reference.signal, group.angles).silent_angle();
    if (!silent) continue;
    warnings.push_back(problem.about(
        monitor.key,
        fmt::format("{} has almost no power at a frequency of {:g}, so the result there is noise; "
                    "keep within its band, or widen that",
                    recording.reference.signal.key, *silent / (2 * pi * lattice.dt))));
  }
  std::vector<double> angles;
  for (const FourierSums& group : recording.sums)
    angles.insert(angles.end(), group.angles.begin(), group.angles.end());
  if (angles.empty()) return;
  std::ranges::sort(angles);
  const SignalStart start(signals, recording.reference.signal, angles);
  recording.sums_every = choose_stride(lattice, recording, angles, start);
  if (!problem.plane_wave())
    cadences.peak_step = ceil_div(start.peak_step(), recording.sums_every) * recording.sums_every;
}

}  // namespace lockstep::monitors
