#include "model/recording/monitor_writer.hpp"

#include "model/monitors/sampling.hpp"

namespace lockstep {

void MonitorWriter::write_coordinates() const {
  for (const MonitorPlan& plan : model_.recording.monitors) {
    writers_[plan.path + "/frequency"].write(0, 0, plan.frequencies);
    writers_[plan.path + "/wavelength"].write(0, 0, plan.wavelengths);
    for (std::size_t a = 0; a < plan.axes.size(); ++a)
      writers_[plan.path + "/" + axis_names[a]].write(0, 0, plan.axes[a]);
  }
}

void MonitorWriter::write(Index step, std::size_t group, std::size_t angle,
                          std::span<const double> sums) {
  const MonitorPlan& plan = model_.recording.monitors[group];
  const MonitorReference& reference = model_.recording.reference;
  const std::vector<double>& angles = model_.scheme.fourier[group].angles;
  if (angle == 0) {
    spectrum_ = monitors::spectrum_of(model_.signals, reference.signal, step,
                                      model_.scheme.fourier_every, angles);
  }
  const std::complex<double> given = spectrum_[angle] * reference.response(angles[angle]);
  const std::vector<std::vector<double>> outputs =
      plan.evaluate(angle, std::conj(given) / std::norm(given), sums);
  Box cells{{{0, 1}, {0, 1}, {0, 1}}};
  for (std::size_t a = 0; a < plan.axes.size(); ++a) cells[a].end = std::ssize(plan.axes[a]);
  for (std::size_t k = 0; k < outputs.size(); ++k)
    writers_[plan.path + "/" + plan.outputs[k].name].write(static_cast<Index>(angle), cells,
                                                           outputs[k]);
}

}  // namespace lockstep
