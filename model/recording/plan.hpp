// What a run records. Lowering settles it, and a Recorder follows it.
#pragma once

#include <memory>

#include "model/function.hpp"
#include "model/recording/diagnostics.hpp"
#include "model/recording/material_maps.hpp"
#include "model/recording/monitor_plan.hpp"

namespace lockstep {

class SpectrumPlan;

struct ProbePlan {
  int field = 0;
  int observable = -1;         // of a point; its number in the Readout
  Function::Interval stretch;  // of an integral, in cells from the left wall
  std::string unit;
  // In two or three dimensions, this gives the share of an integral that some planes hold.
  std::function<double(const StateView&, Range planes)> integral = {};
};

// The config's `until`, with what the equation knows about how the run settles.
struct StopPlan {
  std::optional<double> steady, decayed;
  double slowest_time = 0;  // a bound on the time in which the slowest mode decays or returns
  // Where the sources are known: the energy that they put in, and the step at which they end.
  double launched_energy = 0;
  std::optional<Index> quiet_from;
  // Of the temperature, where the state is an enthalpy, whose own range the latent heat swells.
  double widest_range = infinity;
  int watched_fields = 1;  // `steady` looks at the first so many fields of the state
};

struct RecordingPlan {
  Readout readout = {};
  std::vector<ProbePlan> probes = {};
  std::vector<int> time_integrals = {};  // the observables that are integrated over the whole run
  StopPlan until = {};
  std::vector<int> stored_fields = {};
  Box stored = {};                           // the cells whose fields are stored
  std::optional<StatePart> frame_part = {};  // all that a frame needs, unless it has totals
  std::shared_ptr<const SpectrumPlan> spectrum = {};  // in 1D
  std::vector<MonitorPlan> monitors = {};
  std::vector<FourierSums> sums = {};  // for each of those
  Index sums_every = 1;
  MonitorReference reference = {};
  MaterialMaps materials = {};
  std::vector<Function::Interval> layers = {};  // the x of both ends of each layer, for pictures

  void integrate(Observable observable) {
    time_integrals.push_back(readout.add(std::move(observable)));
  }
};

}  // namespace lockstep
