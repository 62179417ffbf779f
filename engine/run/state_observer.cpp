#include "engine/run/state_observer.hpp"

#include <xxhash.h>

namespace lockstep {

StateObserver::StateObserver(const RunPlan& plan, Index variant, const Model& model,
                             ResultCollector& collector)
    : plan_(plan),
      variant_(variant),
      scheme_(model.scheme),
      whole_(whole_state(model.scheme)),
      frame_part_(model.recording.frame_part.value_or(whole_)),
      collector_(collector),
      recorder_(model, plan.study(), plan.layout(), variant, collector) {
  plan.restore(variant, recorder_);
  fault_.good_step = plan.variant(variant).first_step();
  if (const auto& resumed = plan.variant(variant).resumed) expected_ = resumed->checksum;
}

void StateObserver::begin_state(Index step, Purpose purpose) {
  if (faulty_) return;
  step_ = step;
  purpose_ = purpose;
  checksum_ = 0;
  if (records()) recorder_.begin_state(step, purpose == Purpose::last);
}

void StateObserver::read_chunk(const StateChunk& chunk) {
  if (faulty_) return;
  if (const std::optional<Index> cell = first_non_finite(chunk, part(), whole_.cells[2].size())) {
    fault_.step = step_;
    fault_.cell = *cell;
    faulty_ = true;
    return;
  }
  if (records()) recorder_.read_chunk(chunk);
  if (!saves() && !expected_) return;
  for (const int f : whole_.fields) {
    const std::span<const double> values = chunk.field(f);
    checksum_ = XXH3_64bits_withSeed(values.data(), values.size_bytes(), checksum_);
    if (saves() && !values.empty()) {
      collector_.write(plan_.state_dataset(), variant_,
                       plan_.state_offset(scheme_, f, chunk.cells.begin), values);
    }
  }
}

void StateObserver::read_sums(const SumsOfAngle& sums) {
  if (faulty_) return;
  const std::span<const double> values = sums.values;
  if (purpose_ == Purpose::last) recorder_.read_sums(sums.group, sums.angle, values);
  checksum_ = XXH3_64bits_withSeed(values.data(), values.size_bytes(), checksum_);
  if (saves() && !values.empty())
    collector_.write(plan_.state_dataset(), variant_, plan_.sums_offset(scheme_) + sums.offset,
                     values);
}

void StateObserver::end_state() {
  if (faulty_) return;
  if (expected_ && *expected_ != checksum_) {
    throw InputError(
        "the saved state does not match its checksum, so the file is damaged; restore "
        "it from a copy, or run again without --resume");
  }
  expected_.reset();
  if (part() == whole_) fault_.good_step = step_;
  if (records()) {
    recorder_.end_state();
    until_progress_ = purpose_ == Purpose::last ? 1 : recorder_.until_progress();
    collector_.recorded(variant_, step_);
  }
  if (saves()) {
    const std::vector<double> memory = recorder_.memory();
    if (!memory.empty()) collector_.write(plan_.memory_dataset(), variant_, 0, memory);
    collector_.saved(variant_,
                     {step_, purpose_ == Purpose::last, plan_.variant(variant_).timeline().cadence,
                      checksum_, std::ssize(memory)});
  }
  if (purpose_ != Purpose::last) return;
  for (const std::string& text : recorder_.warnings()) collector_.warn(variant_, text);
  if (plan_.layout().sweep) return;
  for (const std::string& text : recorder_.notes()) collector_.note(text);
}

void StateObserver::read_samples(Range steps, std::span<const double> samples) {
  if (!faulty_) recorder_.read_samples(steps, samples);
}

}  // namespace lockstep
