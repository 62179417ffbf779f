#include "app/stored_run.hpp"

#include "app/console.hpp"
#include "app/signals.hpp"

namespace lockstep {
namespace {

Ending ending_of(RunStatus status, const Standing& standing) {
  return {status, standing.extent, standing.frames, standing.steps, standing.checksum};
}

}  // namespace

WriteOptions write_options(const Config& config, const Schedule& schedule, bool resumed) {
  // The state lets a finished run be extended. A large one is kept only for those who plan on that.
  const bool small = schedule.state_bytes() <= 32 << 20;
  return {.compression = config.compression,
          .keep_state = small || resumed || config.checkpoint.wanted(),
          .may_end_early = schedule.may_end_early()};
}

RunOutcome StoredRun::carry_out() const {
  std::optional<ProgressMeter> meter;
  Simulation simulation(schedule, machine,
                        {.checkpoint = config.checkpoint,
                         .should_stop = stop_requested,
                         .on_progress = [&](double updates) {
                           if (meter) meter->show(updates);
                         }});
  catch_stop_signals();
  if (!claim) return simulation.run(nullptr);

  const Model& first = schedule.first();
  const ResultHeader header{.equation = name_of(first.problem().equation),
                            .precision = name_of(first.scheme().precision),
                            .backend = backend,
                            .device = machine.description(),
                            .steps = schedule.most_steps(),
                            .dt = first.timeline().cadence.dt,
                            .config = config.resolved,
                            .physics = config.physics()};
  const std::unique_ptr<ResultWriter> writer = start_result(
      *claim, schedule.layout(), header, write_options(config, schedule, resumed), resumed);
  if (show_progress) meter.emplace(schedule.updates_left(), schedule.may_end_early());
  RunOutcome outcome;
  try {
    outcome = simulation.run(writer.get());
  } catch (const Error&) {
    try {
      writer->finish(ending_of(RunStatus::failed, simulation.standing()));
    } catch (const Error&) {
      // The first error is the one to tell; the partial file still claims only whole frames.
    }
    throw;
  }
  writer->finish(ending_of(outcome.interrupted ? RunStatus::interrupted : RunStatus::complete,
                           outcome.standing));
  return outcome;
}

}  // namespace lockstep
