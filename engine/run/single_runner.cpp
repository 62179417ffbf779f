// Runs one variant: step a window, hand its samples to the writing thread, and record at each stop.
#include <algorithm>
#include <array>
#include <utility>

#include "base/host.hpp"
#include "engine/run/pacer.hpp"
#include "engine/run/runner.hpp"
#include "engine/run/state_observer.hpp"

namespace lockstep {
namespace {

class SingleRunner final : public Runner {
 public:
  SingleRunner(const RunContext& context, const Machine& machine, Index variant)
      : context_(context),
        ranks_(*machine.ranks),
        variant_(variant),
        model_(context.plan.model(variant)),
        timeline_(model_->timeline),
        first_step_(context.plan.variant(variant).first_step()),
        observer_(context.plan, variant, *model_, context.collector),
        stepper_(model_->scheme, machine,
                 place(model_->scheme, timeline_.steps, machine, timeline_.stops_on_the_way())),
        transfer_(*model_, machine, stepper_),
        pacer_(stepper_.make_pacer(context.checkpoint_every, context.paced)) {
    Timings& timings = context.timings;
    timings.setup += clock_seconds() - setup_began_;
    timings.upload += transfer_.upload(context.plan.start(variant, *model_));
    if (is_resumed()) {
      upload_sums(model_->scheme, ranks_, stepper_, [&](Index offset, std::span<double> values) {
        context.plan.read_sums(variant, model_->scheme, offset, values);
      });
    }
    const Placement& placement = stepper_.placement();
    timings.parts = placement.partition.parts();
    timings.fuse = placement.streaming && machine.fuse > 0
                       ? std::min(machine.fuse, stepper_.depth())
                       : stepper_.depth();
    if (placement.streaming) timings.visit = stepper_.depth();
  }

  void advance() override {
    const bool first = !std::exchange(started_, true);
    const bool at_stop = first || step_window();
    done_ = step_ == timeline_.steps;
    const bool checks_until = at_stop && !done_ && (first || timeline_.is_check(step_));

    const double began = clock_seconds();
    if (at_stop && !first && !done_ && !inspect_ && model_->recording.frame_part &&
        timeline_.is_only_frame(step_)) {
      observe(Purpose::frame);
    } else if (at_stop || inspect_) {
      observe(done_ ? Purpose::last : at_stop ? Purpose::record : Purpose::inspect);
      // Stepping goes on beside the writing of a frame, but not if it depends on what is found.
      if (checks_until || done_ || inspect_) flush();
      pacer_.inspected(began);
    }
    if (synchronise(checks_until && observer_.until_is_met())) {
      observe(Purpose::last);
      flush();
      done_ = true;
    }
    if (done_) context_.timings.download += clock_seconds() - began;
  }

  bool done() const override { return done_; }
  bool at_checkpoint() const override { return step_ > first_step_ && pacer_.is_checkpoint(step_); }
  double until_progress() const override { return observer_.until_progress(); }
  void flush() override { transfer_.writing_thread().drain(); }

  Extent prepare_checkpoint() override {
    observe(Purpose::inspect);  // a checkpoint with a fault in it would replace a good one
    flush();
    synchronise(false);
    return extent_at(timeline_, step_);
  }

  void save_states() override {
    observe(Purpose::save);
    flush();
  }

 private:
  bool is_resumed() const { return context_.plan.variant(variant_).resumed.has_value(); }

  // Returns whether the window ended on one of the timeline's stops.
  bool step_window() {
    const Range steps{step_, pacer_.end_of_window(timeline_, step_, window_)};
    if (!context_.paced) stepper_.warm_up();
    const double began = clock_seconds();
    const Scheme& scheme = model_->scheme;
    std::vector<double> samples(to_size(scheme.samples_in(steps)) * scheme.taps.size());
    context_.timings.stepping += stepper_.advance(steps, model_->signals.sample(steps), samples);

    if (ranks_.is_root()) {
      // At most two windows of samples wait for the writing thread.
      transfer_.writing_thread().wait(samples_read_[0]);
      samples_read_ = {samples_read_[1], post([this, steps, kept = std::move(samples)] {
                         observer_.read_samples(steps, kept);
                       })};
      context_.timings.updates += real(updated_cells(model_->axes())) * real(steps.size());
    }
    pacer_.stepped(steps.size(), clock_seconds() - began);
    step_ = steps.end;
    return step_ == timeline_.next_stop(steps.begin);
  }

  Worker::Ticket post(std::function<void()> task) {
    return ranks_.is_root() ? transfer_.writing_thread().post(std::move(task)) : 0;
  }

  void observe(Purpose purpose) {
    post([this, step = step_, purpose] { observer_.begin_state(step, purpose); });
    const auto read = [this](const StateChunk& chunk) { observer_.read_chunk(chunk); };
    purpose == Purpose::frame ? transfer_.download(*model_->recording.frame_part, read)
                              : transfer_.download(read);
    if (purpose == Purpose::save || purpose == Purpose::last ||
        (is_resumed() && step_ == first_step_)) {
      Worker::Ticket earlier = 0;
      download_sums(model_->scheme, ranks_, stepper_, [&](SumsOfAngle sums) {
        transfer_.writing_thread().wait(earlier);
        earlier = post([this, kept = std::move(sums)] { observer_.read_sums(kept); });
      });
    }
    post([this] { observer_.end_state(); });
  }

  // Only rank 0 sees the state, so it tells the others what to do next. Returns its `until_is_met`.
  bool synchronise(bool until_is_met) {
    struct Decisions {
      double negated_window;  // so that the maximum is the shortest window
      double faulty, until_is_met, inspect;
    };
    const bool root = ranks_.is_root();
    const Decisions all = ranks_.maximum_of_each(
        Decisions{-real(pacer_.window()), real(observer_.faulty()), real(root && until_is_met),
                  real(root && pacer_.inspection_due())});
    window_ = static_cast<Index>(-all.negated_window);
    inspect_ = all.inspect != 0;
    if (all.faulty != 0) {
      flush();
      throw_first_fault(*model_, ranks_, stepper_, transfer_,
                        context_.plan.start(variant_, *model_), first_step_, observer_.fault());
    }
    return all.until_is_met != 0;
  }

  RunContext context_;
  Ranks& ranks_;
  Index variant_;
  std::shared_ptr<const Model> model_;
  const Timeline& timeline_;
  Index first_step_, step_ = first_step_;
  StateObserver observer_;
  double setup_began_ = clock_seconds();
  SplitStepper stepper_;
  StateTransfer transfer_;
  Pacer pacer_;
  std::array<Worker::Ticket, 2> samples_read_{};
  Index window_ = 1;
  bool started_ = false;
  bool inspect_ = false;
  bool done_ = false;
};

}  // namespace

std::unique_ptr<Runner> single_runner(const RunContext& context, const Machine& machine,
                                      Index variant) {
  return std::make_unique<SingleRunner>(context, machine, variant);
}

}  // namespace lockstep
