#include "engine/simulation.hpp"

#include <numeric>

#include "base/host.hpp"

namespace lockstep {

Simulation::Simulation(const Schedule& schedule, const Machine& machine, Controls controls)
    : schedule_(schedule),
      ranks_(*machine.ranks),
      controls_(std::move(controls)),
      ledger_(schedule, ranks_) {
  const Setting setting{schedule, ledger_, tally_, controls_.checkpoint.every.value_or(0),
                        controls_.paced};
  course_ =
      schedule.layout().sweep ? sweep_course(setting, machine) : single_course(setting, machine, 0);
}

// The ranks of a sweep work apart, and meet only a few times a second.
void Simulation::proceed() {
  const bool apart = schedule_.layout().sweep && ranks_.size > 1;
  const double meeting = clock_seconds() + 0.25;
  while (!course_->done()) {
    course_->proceed();
    if (!apart || course_->at_checkpoint() || clock_seconds() > meeting ||
        ledger_.backlog() > (64 << 20))
      break;
  }
}

RunOutcome Simulation::run(Store* store) {
  ledger_.attach(store);
  try {
    return follow();
  } catch (...) {
    course_.reset();  // the writing thread must be done with the store
    throw;
  }
}

RunOutcome Simulation::follow() {
  RunOutcome outcome;
  double last_checkpoint = clock_seconds();
  const bool sweep = schedule_.layout().sweep;
  for (bool running = true; running;) {
    proceed();
    // A large variant's frames may still be on their way to the ledger.
    if (sweep && ranks_.size > 1) course_->flush();
    ledger_.collect();

    const std::optional<double> period = controls_.checkpoint.wall_time;
    const bool due =
        course_->at_checkpoint() || (period && clock_seconds() - last_checkpoint >= *period);
    std::vector<double> news{static_cast<double>(!course_->done()), static_cast<double>(due),
                             static_cast<double>(controls_.should_stop && controls_.should_stop()),
                             tally_.stepping};
    constexpr std::size_t first_rank = 4;
    news.resize(first_rank + to_size(sweep ? ranks_.size : 1));
    news[first_rank + to_size(sweep ? ranks_.rank : 0)] = tally_.updates;
    ranks_.maximise(news);

    outcome.interrupted = news[0] != 0 && news[2] != 0;
    running = news[0] != 0 && !outcome.interrupted;
    outcome.tally = tally_;
    outcome.tally.stepping = news[3];
    outcome.tally.updates = std::accumulate(news.begin() + first_rank, news.end(), 0.0);
    if (running && ranks_.is_root() && controls_.on_progress)
      controls_.on_progress(outcome.tally.updates);
    if (outcome.interrupted || (running && news[1] != 0)) {
      ledger_.checkpoint(course_->settle(), [&] { course_->save(); });
      last_checkpoint = clock_seconds();
    }
  }
  course_.reset();
  outcome.standing = ledger_.standing();
  outcome.warnings = ledger_.warnings().lines();
  outcome.notes = ledger_.notes();
  return outcome;
}

}  // namespace lockstep
