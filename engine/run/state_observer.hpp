// Receives one variant's states and samples: checks them, records them, and saves them.
#pragma once

#include <atomic>

#include "engine/run/fault_search.hpp"
#include "engine/run/result_collector.hpp"
#include "engine/run/sums_transfer.hpp"

namespace lockstep {

// Why a state is brought to the host.
enum class Purpose {
  record,   // the timeline stops here, or the run starts here
  frame,    // the same, with only RecordingPlan::frame_part
  last,     // the run ends here
  save,     // a checkpoint
  inspect,  // only to catch a fault early
};

// One thread at a time may use it. Once it has seen a fault, it ignores all that follows.
class StateObserver {
 public:
  StateObserver(const RunPlan& plan, Index variant, const Model& model, ResultCollector& collector);

  // These are called as a Recorder's are. The sums must follow the chunks of a state that is saved,
  // and of the first of a resumed run.
  void begin_state(Index step, Purpose purpose);
  void read_chunk(const StateChunk& chunk);
  void read_sums(const SumsOfAngle& sums);
  void end_state();
  void read_samples(Range steps, std::span<const double> samples);

  bool until_is_met() const { return recorder_.until_is_met(); }
  // Any thread may ask these two.
  double until_progress() const { return until_progress_; }
  bool faulty() const { return faulty_; }
  const Fault& fault() const { return fault_; }

 private:
  bool records() const { return purpose_ != Purpose::save && purpose_ != Purpose::inspect; }
  const StatePart& part() const { return purpose_ == Purpose::frame ? frame_part_ : whole_; }
  bool saves() const { return purpose_ == Purpose::save || purpose_ == Purpose::last; }

  const RunPlan& plan_;
  Index variant_;
  const Scheme& scheme_;
  StatePart whole_, frame_part_;
  ResultCollector& collector_;
  Recorder recorder_;
  std::optional<std::uint64_t> expected_;  // the checksum of a resumed state, until it is seen
  Index step_ = 0;
  Purpose purpose_ = Purpose::record;
  std::uint64_t checksum_ = 0;
  Fault fault_;
  std::atomic<bool> faulty_ = false;
  std::atomic<double> until_progress_ = 0;
};

}  // namespace lockstep
