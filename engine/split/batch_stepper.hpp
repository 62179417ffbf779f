// Steps many small schemes side by side on one device, all in each launch.
#pragma once

#include <array>

#include "engine/machine.hpp"
#include "engine/split/passes.hpp"
#include "engine/split/values.hpp"

namespace lockstep {

// The host has a copy of the whole state, which upload and download bring up to date. Calls that
// name a member may run side by side for different members.
class BatchStepper {
 public:
  // The schemes have one update and precision. A window's tables get about `window_bytes`.
  BatchStepper(std::vector<const Scheme*> schemes, Index most_steps, Index window_bytes,
               Device& device, const Machine& machine, const std::string& name);

  // The most steps that a member may take in one window.
  Index window() const { return window_; }
  Index depth() const { return program_->depth(); }

  void set_state(std::size_t member, std::span<const double> fields);
  void get_field(std::size_t member, int field, std::span<double> values) const;
  void upload();
  void download();

  // A window: plan, set_signals for each member, start, wait, and then get_samples.
  void plan(std::vector<Range> steps);
  void set_signals(std::size_t member, std::span<const double> signals);
  void start();
  void wait() { done_->wait(); }
  void get_samples(std::size_t member, std::span<double> samples) const;

 private:
  void pass(Index skipped, Index count);

  std::vector<const Scheme*> schemes_;
  Precision precision_ = schemes_.front()->precision;
  std::vector<Index> origins_;
  StateLayout layout_;
  Index window_;
  std::vector<Range> steps_;
  std::vector<Index> signals_at_, samples_at_;  // for each member, and then the total
  std::unique_ptr<Program> program_;
  std::unique_ptr<Staging> host_;
  std::array<std::unique_ptr<Buffer>, 2> state_;  // the current one first
  MirroredBuffer signals_, samples_;
  std::unique_ptr<Queue> queue_;
  EventPtr done_;
};

}  // namespace lockstep
