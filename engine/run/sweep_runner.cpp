// Runs a sweep: small 1D variants without monitors in batches that fit the devices, and any other
// by itself.
#include <algorithm>
#include <bit>
#include <tuple>

#include "engine/run/runner.hpp"
#include "engine/run/state_observer.hpp"

namespace lockstep {
namespace {

class SweepRunner final : public Runner {
 public:
  SweepRunner(const RunContext& context, const Machine& machine)
      : context_(context), machine_(machine) {
    machine_.ranks = &solo();
    // Neighbouring variants cost about the same, so dealing them out in turn balances the ranks.
    const RunPlan& plan = context.plan;
    for (Index v = machine.ranks->rank; v < plan.layout().variants; v += machine.ranks->size) {
      if (is_finished(v)) {
        ++finished_;
      } else {
        waiting_.push_back(v);
      }
    }
    std::stable_sort(waiting_.begin(), waiting_.end(),
                     [&](Index a, Index b) { return kind_of(a) < kind_of(b); });
    start_next();
  }

  void advance() override {
    if (current_->done()) start_next();
    with_label([&] { current_->advance(); });
  }
  bool done() const override { return !current_ || (current_->done() && next_ == waiting_.size()); }
  bool at_checkpoint() const override { return live() && current_->at_checkpoint(); }
  double until_progress() const override {
    return finished_ + (current_ ? current_->until_progress() : 0);
  }
  void flush() override {
    if (current_) with_label([&] { current_->flush(); });
  }
  Extent prepare_checkpoint() override {
    Extent extent;
    if (live()) with_label([&] { extent = current_->prepare_checkpoint(); });
    return extent;
  }
  void save_states() override {
    if (live()) current_->save_states();
  }

 private:
  bool live() const { return current_ && !current_->done(); }

  // A resumed sweep already has the results of such a variant.
  bool is_finished(Index number) const {
    const RunPlan& plan = context_.plan;
    const Variant& variant = plan.variant(number);
    if (!variant.resumed || !variant.resumed->finished) return false;
    if (variant.resumed->step == variant.timeline().steps) return true;
    const std::shared_ptr<const Model> model = plan.model(number);
    return StateObserver(plan, number, *model, context_.collector).until_is_met();
  }

  // A batch shares a kernel, and its thread blocks are all as large as its widest variant needs.
  std::tuple<Update, Index> kind_of(Index number) const {
    const Variant& variant = context_.plan.variant(number);
    return {variant.update, std::bit_width(to_size(std::max<Index>(variant.cells, 255)))};
  }

  void start_next() {
    finished_ = until_progress();
    current_.reset();
    if (next_ == waiting_.size()) return;
    constexpr std::size_t most_members = 16384;
    const double room = 0.75 * real(std::min({machine_.memory, machine_.largest_buffer(),
                                              machine_.host_memory / 2, Index{1} << 30}));
    const std::size_t devices = machine_.devices.size();
    const std::size_t first = next_;
    std::vector<double> used(devices);
    for (; next_ < waiting_.size() && next_ - first < most_members * devices; ++next_) {
      const Variant& variant = context_.plan.variant(waiting_[next_]);
      double& bytes = used[(next_ - first) % devices];
      bytes += variant.device_bytes;
      if (bytes > room || variant.cells > chunk_cells || shape_of(variant.update).axes > 1 ||
          variant.further_values > 0 || kind_of(waiting_[next_]) != kind_of(waiting_[first]))
        break;
    }
    alone_ = next_ == first ? std::optional(waiting_[next_++]) : std::nullopt;
    with_label([&] {
      current_ = alone_ ? single_runner(context_, machine_, *alone_)
                        : batch_runner(context_, machine_,
                                       std::span(waiting_).subspan(first, next_ - first));
    });
  }

  // Errors must name their variant. A batch does that itself.
  void with_label(const std::function<void()>& work) const {
    alone_ ? context_.plan.with_label(*alone_, work) : work();
  }

  RunContext context_;
  Machine machine_;
  std::vector<Index> waiting_;
  std::size_t next_ = 0;
  double finished_ = 0;         // the variants before the current runner's
  std::optional<Index> alone_;  // the current variant, if it is too large for a batch
  std::unique_ptr<Runner> current_;
};

}  // namespace

std::unique_ptr<Runner> sweep_runner(const RunContext& context, const Machine& machine) {
  return std::make_unique<SweepRunner>(context, machine);
}

}  // namespace lockstep
