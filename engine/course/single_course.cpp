#include <algorithm>
#include <utility>

#include "base/host.hpp"
#include "engine/course/course.hpp"
#include "engine/course/solver.hpp"

namespace lockstep {
namespace {

class SingleCourse final : public Course {
 public:
  SingleCourse(const Setting& setting, const Machine& machine, Index variant)
      : setting_(setting),
        ranks_(*machine.ranks),
        variant_(variant),
        model_(setting.schedule.model(variant)),
        timeline_(model_->timeline()),
        step_(setting.schedule.variant(variant).first_step()),
        chronicle_(setting.schedule, variant, model_, setting.ledger),
        setup_began_(clock_seconds()),
        solver_(model_, machine),
        pacer_(make_pacer(machine)) {
    Tally& tally = setting.tally;
    tally.setup += clock_seconds() - setup_began_;
    tally.upload += solver_.fill(setting.schedule.start(variant, model_));
    const Placement& placement = solver_.placement();
    tally.parts = placement.partition.parts();
    tally.fuse = placement.streaming && machine.fuse > 0 ? std::min(machine.fuse, solver_.depth())
                                                         : solver_.depth();
    if (placement.streaming) tally.visit = solver_.depth();
  }

  void proceed() override {
    const bool first = !std::exchange(started_, true);
    const bool stop = first || take_window();
    done_ = step_ == timeline_.steps;
    const bool checks = stop && !done_ && (first || timeline_.is_check(step_));
    const double began = clock_seconds();
    if (stop || inspect_) show(done_ ? Purpose::last : stop ? Purpose::record : Purpose::inspect);
    if (checks || done_ || inspect_) solver_.drain();
    if (stop || inspect_) pacer_.inspected(began);
    if (agree(checks && chronicle_.settled())) {
      show(Purpose::last);
      solver_.drain();
      done_ = true;
    }
    if (done_) setting_.tally.download += clock_seconds() - began;
    at_checkpoint_ = !first && pacer_.is_checkpoint(step_);
  }

  bool done() const override { return done_; }
  bool at_checkpoint() const override { return at_checkpoint_; }

  void flush() override { solver_.drain(); }

  Extent settle() override {
    show(Purpose::inspect);  // a checkpoint with a fault in it would replace a good one
    solver_.drain();
    agree(false);
    return extent_at(timeline_, step_);
  }

  void save() override {
    show(Purpose::save);
    solver_.drain();
  }

 private:
  Pacer make_pacer(const Machine& machine) const {
    const Placement& placement = solver_.placement();
    const Scheme& scheme = model_->scheme();
    const Index values = placement.partition.cells_of(0).size() * shape_of(scheme.update).fields;
    const Index least = placement.streaming && !machine.is_host()
                            ? solver_.depth()
                            : std::min<Index>(solver_.depth(), 8);
    return {setting_,        machine, static_cast<double>(values),
            solver_.depth(), least,   placement.window};
  }

  // Returns whether it ended on a stop.
  bool take_window() {
    const Range steps{step_, pacer_.end_of_window(timeline_, step_, window_)};
    if (!setting_.paced) solver_.wake();
    const double began = clock_seconds();
    setting_.tally.stepping += solver_.advance(
        steps, [this, steps](std::span<const double> samples) { chronicle_.take(steps, samples); });
    pacer_.stepped(steps.size(), clock_seconds() - began);
    if (ranks_.is_root()) {
      setting_.tally.updates +=
          static_cast<double>(model_->grid().cells) * static_cast<double>(steps.size());
    }
    step_ = steps.end;
    return step_ == timeline_.next_stop(steps.begin);
  }

  void show(Purpose purpose) {
    solver_.post([this, step = step_, purpose] { chronicle_.begin(step, purpose); });
    solver_.show([this](const StateChunk& chunk) { chronicle_.look(chunk); });
    solver_.post([this] { chronicle_.end(); });
  }

  // Spreads what rank 0 knows, and returns its `settled`.
  bool agree(bool settled) {
    const bool root = ranks_.is_root();
    std::array<double, 4> news{
        -static_cast<double>(pacer_.window()), static_cast<double>(chronicle_.faulty()),
        static_cast<double>(root && settled), static_cast<double>(root && pacer_.inspection_due())};
    ranks_.maximise(news);
    window_ = static_cast<Index>(-news[0]);
    inspect_ = news[3] != 0;
    if (news[1] != 0) {
      solver_.drain();
      const Schedule& schedule = setting_.schedule;
      solver_.throw_fault(schedule.start(variant_, model_), schedule.variant(variant_).first_step(),
                          chronicle_.good_step(), chronicle_.fault());
    }
    return news[2] != 0;
  }

  Setting setting_;
  Ranks& ranks_;
  Index variant_;
  std::shared_ptr<const Model> model_;
  const Timeline& timeline_;
  Index step_;
  Chronicle chronicle_;
  double setup_began_;
  Solver solver_;
  Pacer pacer_;
  Index window_ = 1;
  bool started_ = false;
  bool inspect_ = false;
  bool done_ = false;
  bool at_checkpoint_ = false;
};

}  // namespace

std::unique_ptr<Course> single_course(const Setting& setting, const Machine& machine,
                                      Index variant) {
  return std::make_unique<SingleCourse>(setting, machine, variant);
}

}  // namespace lockstep
