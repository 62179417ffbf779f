#include "model/recording/stop_criterion.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "model/features.hpp"

namespace lockstep {
namespace {

// On a larger grid, a change spreads to a watched cell long before the next check.
constexpr Index most_watched_cells = Index{1} << 16;

// Whole planes are counted, with their ghost cells.
Index cells_to_watch(const Model& model) { return model.grid.cells * model.scheme.plane(); }

// A stride that shared a factor with a plane's size would miss whole lines of cells.
Index watch_stride(const Model& model) {
  Index stride = ceil_div(cells_to_watch(model), most_watched_cells);
  while (std::gcd(stride, model.scheme.plane()) > 1) ++stride;
  return stride;
}

Index watched_cells(const Model& model) {
  return model.recording.until.steady ? ceil_div(cells_to_watch(model), watch_stride(model)) *
                                            model.recording.until.watched_fields
                                      : 0;
}

Index watched_custom_fields(const Model& model) {
  const StopPlan& plan = model.recording.until;
  return plan.steady && model.problem->equation == Equation::custom ? plan.watched_fields : 0;
}

// The times at which a signal is taken from `step` to the end of the run.
Function::Interval times_from(const Model& model, const Signal& signal, Index step) {
  const double dt = model.signals.dt;
  const double from = greater(0.0, real(step) + signal.lead) * dt;
  return {from, greater(from, (real(model.timeline.steps) + signal.lead) * dt)};
}

// Roughly how far a lasting change of 1 in each signal's function can move the field.
std::vector<double> gains_of(const Model& model) {
  const std::vector<Signal>& signals = model.signals.list;
  const double steps = model.recording.until.slowest_time / model.signals.dt;
  std::vector<double> gains(signals.size());
  for (const Source& source : model.scheme.sources) {
    gains[to_size(source.signal)] +=
        std::abs(source.weight) * steps * real(source.cells.size()) / real(model.scheme.cells);
  }
  for (const BoxSource& source : model.scheme.box_sources) {
    const auto& [x, y, z] = source.cells;
    const double share =
        real(x.size() * y.size() * z.size()) / real(std::ssize(source.weights) * model.cells());
    for (const double weight : source.weights)
      gains[to_size(source.signal)] += std::abs(weight) * steps * share;
  }
  for (std::size_t i = 0; i < gains.size(); ++i) {
    const double gain = signals[i].gain.value_or(gains[i]);
    gains[i] = std::abs(signals[i].scale) * (gain > 0 && std::isfinite(gain) ? gain : 1);
  }
  return gains;
}

}  // namespace

StopCriterion::StopCriterion(const Model& model)
    : model_(model),
      plan_(model.recording.until),
      stride_(watch_stride(model)),
      watched_(to_size(watched_cells(model))),
      custom_fields_(to_size(watched_custom_fields(model))) {
  seen_.peak = plan_.launched_energy;
}

bool StopCriterion::is_due(Index step) const {
  const Timeline& timeline = model_.timeline;
  return ((timeline.cadence.check_every > 0 && step == 0) || timeline.is_check(step)) &&
         real(step) != seen_.step;
}

void StopCriterion::read_chunk(const StateView& view, Range cells) {
  if (watched_.empty()) return;
  const Index plane = view.chunk.plane;
  for (Index k = ceil_div(cells.begin * plane, stride_); k * stride_ < cells.end * plane; ++k) {
    for (int f = 0; f < plan_.watched_fields; ++f) {
      const double value = view.at(f, k * stride_);
      const double change =
          std::abs(value - std::exchange(watched_[to_size(k * plan_.watched_fields + f)], value));
      change_ = greater(change_, change);
      seen_.lowest = lesser(seen_.lowest, value);
      seen_.highest = greater(seen_.highest, value);
      if (custom_fields_.empty()) continue;
      FieldWatch& own = custom_fields_[to_size(f)];
      own = {lesser(own.lowest, value), greater(own.highest, value), greater(own.change, change)};
    }
  }
}

void StopCriterion::conclude(Index step, double energy) {
  if (seen_.watched > 0) {
    // The range of the whole run so far: that of the moment may shrink along with the change.
    const double range = lesser(seen_.highest - seen_.lowest, plan_.widest_range);
    const double elapsed = (real(step) - seen_.step) * model_.timeline.cadence.dt;
    const std::vector<Signal>& signals = model_.signals.list;
    const bool may_yet_start =
        std::any_of(signals.begin(), signals.end(),
                    [](const Signal& signal) { return !signal.function.constant(); });
    seen_.unsteadiness = range > 0 ? change_ * greater(1.0, plan_.slowest_time / elapsed) / range
                         : may_yet_start ? infinity
                                         : 0;
    // Nothing is known of a user's slowest time scale, but a field that still moves has one that is
    // at least as long as the run so far. Otherwise an even drift would pass after 1 / TOL checks.
    const double slowest = greater(plan_.slowest_time, real(step) * model_.timeline.cadence.dt);
    for (const FieldWatch& field : custom_fields_) {
      if (field.range() == 0) continue;
      seen_.unsteadiness =
          greater(seen_.unsteadiness, field.change * (slowest / elapsed) / field.range());
    }
  }
  change_ = 0;
  for (FieldWatch& field : custom_fields_) field.change = 0;
  seen_.watched = real(std::ssize(watched_));
  seen_.step = real(step);
  seen_.peak = greater(seen_.peak, energy);
  seen_.energy = energy;
}

// What is left must be small beside what has been, in height and also in area, since a brief early
// pulse may be far higher than a later one that matters as much.
const Signal* StopCriterion::unfinished_signal(Index step, double share) const {
  const double small = std::sqrt(share);
  for (const Signal& signal : model_.signals.list) {
    const Function& function = signal.function;
    const auto [now, end] = times_from(model_, signal, step);
    if (signal.scale == 0 || now == end) continue;
    const double allowed = small * largest_deviation(function, {0, now}, 0, 0, infinity);
    const double height = largest_deviation(function, {now, end}, 0, allowed / 1e6, allowed);
    if (height > allowed) return &signal;
    if (height == 0) continue;
    const auto area = [&](double from, double to) {
      return average(function, {from, to}, 0, 256).magnitude * (to - from);
    };
    if (lesser(height * plan_.slowest_time, area(now, end)) > 4 * small * area(0, now)) {
      return &signal;
    }
  }
  return nullptr;
}

const Signal* StopCriterion::unsettled_signal() const {
  // The tolerance is only a rough measure, and so are the gains.
  double range = lesser(seen_.highest - seen_.lowest, plan_.widest_range);
  for (const FieldWatch& field : custom_fields_) {
    if (field.range() > 0) range = lesser(range, field.range());
  }
  const double allowed = 4 * plan_.steady.value_or(0) * range;
  const std::vector<double> gains = gains_of(model_);
  for (std::size_t i = 0; i < gains.size(); ++i) {
    const Signal& signal = model_.signals.list[i];
    if (gains[i] == 0) continue;
    const Function::Interval rest = times_from(model_, signal, static_cast<Index>(seen_.step) - 1);
    const double most = allowed / gains[i];
    const double last_value = signal.function(rest.first);
    if (largest_deviation(signal.function, rest, last_value, most, most) > most) return &signal;
  }
  return nullptr;
}

double StopCriterion::share_of_peak(double energy) const {
  return energy == 0 ? 0 : std::abs(energy) / seen_.peak;
}

bool StopCriterion::has_decayed(Index step, double energy, double share) const {
  if (!(share_of_peak(energy) <= share)) return false;
  return plan_.quiet_from ? step >= *plan_.quiet_from : !unfinished_signal(step, share);
}

bool StopCriterion::is_met() const {
  if (seen_.step <= 0) return false;
  if (plan_.steady) return seen_.unsteadiness <= *plan_.steady && !unsettled_signal();
  return plan_.decayed && has_decayed(static_cast<Index>(seen_.step), seen_.energy, *plan_.decayed);
}

double StopCriterion::progress() const {
  if (seen_.step <= 0) return 0;
  const double level = plan_.steady ? seen_.unsteadiness : share_of_peak(seen_.energy);
  const double target = plan_.steady.value_or(plan_.decayed.value_or(0));
  // A field that is quiet while its sources have yet to act says nothing of the time left.
  if (level <= target) return is_met() ? 1 : 0;
  return level < 1 ? std::log(level) / std::log(target) : 0;
}

std::vector<std::string> StopCriterion::warnings(Index last_step) const {
  if ((!plan_.steady && !plan_.decayed) || is_met()) return {};
  std::string found =
      fmt::format("the first check was due at step {}", model_.timeline.cadence.check_every);
  if (seen_.step > 0 && plan_.steady) {
    const Signal* unsettled = seen_.unsteadiness <= *plan_.steady ? unsettled_signal() : nullptr;
    found = unsettled ? unsettled->key + " was still to change"
                      : fmt::format("the last check found {:.2g}", seen_.unsteadiness);
  } else if (seen_.step > 0) {
    const double share = share_of_peak(seen_.energy);
    found = share <= plan_.decayed ? "the sources had not ended"
                                   : fmt::format("the last check found {:.2g}", share);
  }
  return {model_.problem->about(
      "time", fmt::format("the run reached its cap of {} steps before it was {} to {:g} ({}); "
                          "give a later `end`",
                          last_step, plan_.steady ? "steady" : "decayed",
                          plan_.steady.value_or(plan_.decayed.value_or(0)), found))};
}

std::vector<std::string> StopCriterion::notes() const {
  if (!is_met()) return {};
  return {fmt::format("{} to {:.2g} at step {:.0f} (t = {:g})", plan_.steady ? "steady" : "decayed",
                      plan_.steady ? seen_.unsteadiness : share_of_peak(seen_.energy), seen_.step,
                      seen_.step * model_.timeline.cadence.dt)};
}

Index StopCriterion::memory_size(const Model& model) {
  return Index{least_memory} + watched_cells(model) + 2 * watched_custom_fields(model);
}

void StopCriterion::save(std::vector<double>& memory) const {
  const auto values = std::bit_cast<std::array<double, least_memory>>(seen_);
  memory.insert(memory.end(), values.begin(), values.end());
  memory.insert(memory.end(), watched_.begin(), watched_.end());
  for (const FieldWatch& field : custom_fields_)
    memory.insert(memory.end(), {field.lowest, field.highest});
}

// The saved run may have had another `until`, and so have watched no cells.
void StopCriterion::restore(std::span<const double> memory) {
  std::array<double, least_memory> values{};
  std::copy_n(memory.begin(), least_memory, values.begin());
  seen_ = std::bit_cast<Seen>(values);
  const std::span<const double> rest = memory.subspan(least_memory);
  if (seen_.watched == real(std::ssize(watched_)) &&
      rest.size() >= watched_.size() + 2 * custom_fields_.size()) {
    std::copy_n(rest.begin(), watched_.size(), watched_.begin());
    const std::span<const double> ranges = rest.subspan(watched_.size());
    for (std::size_t f = 0; f < custom_fields_.size(); ++f)
      custom_fields_[f] = {ranges[2 * f], ranges[2 * f + 1]};
  } else {
    seen_.watched = 0;
  }
}

}  // namespace lockstep
