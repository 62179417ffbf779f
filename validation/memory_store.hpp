// Results kept in memory, for runs that are made only to be checked.
#pragma once

#include <map>

#include "engine/simulation.hpp"

namespace lockstep {

// Drops what is written, and takes no checkpoints.
class NullStore : public Store {
 public:
  void write(int /*dataset*/, Index /*variant*/, Index /*offset*/,
             std::span<const double> /*values*/) override {}
  void claim(Index /*frames*/) override {}
  void checkpoint(Extent /*extent*/, const std::function<void(Sink&)>& /*add_state*/) override {}
};

struct RunInMemory {
  RunOutcome outcome;
  std::map<std::string, std::vector<double>> datasets;  // by path, cut to what was written
};

// For a schedule that is not a sweep.
RunInMemory run_in_memory(const Schedule& schedule, const Machine& machine);

}  // namespace lockstep
