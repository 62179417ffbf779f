// Writes the results of monitors, and those of a plane wave in two or three dimensions.
#pragma once

#include "model/recording/layout.hpp"

namespace lockstep {

class MonitorWriter {
 public:
  // Both must outlive this.
  MonitorWriter(const Model& model, const DatasetWriters& writers)
      : model_(model), writers_(writers) {}

  void write_coordinates() const;
  // Is given each angle of each group in order, once the run has ended at `step`.
  void write(Index step, std::size_t group, std::size_t angle, std::span<const double> sums);

 private:
  const Model& model_;
  const DatasetWriters& writers_;
  std::vector<std::complex<double>> spectrum_;  // of the reference, at the latest group's angles
};

}  // namespace lockstep
