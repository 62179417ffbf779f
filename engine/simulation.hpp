// Runs a schedule on a machine, into a store.
#pragma once

#include "engine/course/course.hpp"

namespace lockstep {

struct Controls {
  CheckpointOptions checkpoint;
  // Asked between windows of steps. True ends the run with a checkpoint.
  std::function<bool()> should_stop;
  // Told on rank 0 between windows, with the updates done by all ranks.
  std::function<void(double updates)> on_progress;
  // False takes each stretch between stops in one go, as a benchmark should.
  bool paced = true;
};

// Every rank makes the same calls.
class Simulation {
 public:
  // Puts the first state on the devices, so that what cannot run is refused before a file is made.
  // The schedule and the machine must outlive this.
  Simulation(const Schedule& schedule, const Machine& machine, Controls controls = {});

  // Call it once. `store` is null on other ranks than 0, whose RunOutcome says only `interrupted`.
  RunOutcome run(Store* store);
  // After run has thrown: how far the results are good.
  Standing standing() const { return ledger_.standing(); }

 private:
  void proceed();
  RunOutcome follow();

  const Schedule& schedule_;
  Ranks& ranks_;
  Controls controls_;
  Tally tally_;
  Ledger ledger_;
  std::unique_ptr<Course> course_;
};

}  // namespace lockstep
