#include "engine/run_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include "base/parallel.hpp"
#include "engine/outcome.hpp"
#include "engine/split/part_sums.hpp"
#include "engine/split/placement.hpp"

namespace lockstep {
namespace {

const std::string progress_path = "/state/progress";
const std::string memory_path = "/state/memory";

Index whole(double value) { return static_cast<Index>(value); }

InputError no_state() {
  return InputError(
      "there is no state to continue from: a large result keeps it only if its config "
      "has `checkpoint`. Run it again without --resume");
}

}  // namespace

VariantProgress::Row VariantProgress::row() const {
  return {real(step),
          real(finished),
          cadence.dt,
          cadence.frame_stride,
          real(cadence.probe_every),
          real(cadence.tap_every),
          real(cadence.check_every),
          static_cast<double>(checksum >> 32),
          static_cast<double>(checksum & 0xffffffff),
          real(memory_size)};
}

std::optional<VariantProgress> VariantProgress::of(std::span<const double> row) {
  if (std::isnan(row[0])) return std::nullopt;
  return VariantProgress{
      whole(row[0]),
      row[1] != 0,
      {row[2], row[3], whole(row[4]), whole(row[5]), whole(row[6])},
      static_cast<std::uint64_t>(row[7]) << 32 | static_cast<std::uint64_t>(row[8]),
      whole(row[9])};
}

void Warnings::add(Index variant, const std::string& label, const std::string& text) {
  ++count_;
  const auto later = std::find_if(first_.begin(), first_.end(),
                                  [&](const auto& kept) { return kept.first > variant; });
  first_.emplace(later, variant, label + text);
  if (first_.size() > (label.empty() ? 20 : 3)) first_.pop_back();
}

std::vector<std::string> Warnings::lines() const {
  std::vector<std::string> lines;
  lines.reserve(first_.size() + 1);
  for (const auto& kept : first_) lines.push_back(kept.second);
  if (count_ > std::ssize(first_))
    lines.push_back(fmt::format("and {} more warnings", count_ - std::ssize(first_)));
  return lines;
}

RunPlan::RunPlan(Study study, const SavedResults* saved)
    : study_(std::move(study)), saved_(saved), variants_(to_size(study_.variants())) {
  if (saved_) read_progress();
  std::mutex mutex;
  std::set<Update> updates;  // so that equal ones share their memory
  parallel_for(std::ssize(variants_), [&](Index number) {
    with_label(number, [&] {
      const std::shared_ptr<const Model> model = lower_variant(number, true);
      const Scheme& scheme = model->scheme;
      Variant& variant = variants_[to_size(number)];
      variant.outline = outline_of(*model);
      variant.cells = scheme.cells * scheme.plane();
      variant.plane = scheme.plane();
      variant.further_values =
          StateLayout(scheme, scheme.all(), 0).values() + sum_values(scheme, scheme.all());
      variant.device_bytes = device_bytes(scheme, scheme.cells);
      if (variant.timeline().steps < variant.first_step()) {
        throw model->problem->error(
            "time",
            fmt::format("the run has reached step {}, and this ends at step {}; end it later, "
                        "or run it again without --resume",
                        variant.first_step(), variant.timeline().steps));
      }
      if (number == 0) first_ = model;
      const std::lock_guard lock(mutex);
      variant.update = *updates.insert(scheme.update).first;
      for (const std::string& text : model->warnings) warnings_.add(number, label(number), text);
    });
  });
  std::vector<VariantOutline> outlines;
  outlines.reserve(variants_.size());
  for (const Variant& variant : variants_) outlines.push_back(variant.outline);
  layout_ = result_layout(study_, *first_, outlines);
  add_state_datasets();
}

void RunPlan::read_progress() {
  if (saved_->shape(progress_path).empty() || saved_->shape(state_path).empty()) throw no_state();
  for (Index number = 0; number < std::ssize(variants_); ++number) {
    VariantProgress::Row row{};
    saved_->read(progress_path, number, 0, row);
    variants_[to_size(number)].resumed = VariantProgress::of(row);
  }
}

void RunPlan::add_state_datasets() {
  Index fields = 0;
  Index cells = 0;
  Index memory = 1;
  for (const Variant& variant : variants_) {
    cells = std::max(cells, variant.cells);
    memory = std::max(memory, variant.outline.memory_size);
  }
  for (const Variant& variant : variants_)
    fields = std::max(fields,
                      shape_of(variant.update).dense() + ceil_div(variant.further_values, cells));
  const auto add = [&](const std::string& path, ValueType type, const std::vector<Index>& shape) {
    Dataset dataset{path, "1", "", type, layout_.sweep, {}};
    for (const Index size : shape) dataset.dimensions.push_back({"", size, Growth::fixed});
    layout_.datasets.push_back(dataset);
  };
  add(state_path, first_->scheme.precision == Precision::f64 ? ValueType::f64 : ValueType::f32,
      {fields, cells});
  add(progress_path, ValueType::f64, {std::ssize(VariantProgress::Row{})});
  add(memory_path, ValueType::f64, {memory});
}

std::shared_ptr<const Model> RunPlan::lower_variant(Index number, bool warned) const {
  LowerOptions options{
      .resumed = std::nullopt, .summarised = study_.sweep.empty(), .warned = warned};
  if (const auto& resumed = variant(number).resumed) options.resumed = resumed->cadence;
  return lower(study_.problem(number), options);
}

std::shared_ptr<const Model> RunPlan::model(Index number) const {
  return number == 0 ? first_ : lower_variant(number, false);
}

StateSource RunPlan::start(Index number, const Model& model) const {
  if (!variant(number).resumed) return model.initial;
  return [this, number, &scheme = model.scheme](Range cells, std::span<double> fields) {
    const StateLayout layout(scheme, cells);
    for (int f = 0; f < layout.fields; ++f) {
      if (layout.count(f, cells) == 0) continue;
      saved_->read(state_path, number, state_offset(scheme, f, cells.begin),
                   fields.subspan(to_size(layout.position(f, cells.begin)),
                                  to_size(layout.count(f, cells))));
    }
    if (std::isnan(fields.front())) throw no_state();
  };
}

void RunPlan::read_sums(Index number, const Scheme& scheme, Index offset,
                        std::span<double> values) const {
  saved_->read(state_path, number, sums_offset(scheme) + offset, values);
}

void RunPlan::restore(Index number, Recorder& recorder) const {
  const std::optional<VariantProgress>& resumed = variant(number).resumed;
  if (!resumed) return;
  std::vector<double> memory(to_size(resumed->memory_size));
  if (!memory.empty()) saved_->read(memory_path, number, 0, memory);
  recorder.restore(memory);
}

Index RunPlan::state_row() const {
  return layout_.datasets[to_size(state_dataset())].dimensions.back().size;
}

Index RunPlan::state_offset(const Scheme& scheme, int field, Index cell) const {
  const StateLayout confined(scheme, scheme.all(), 0);
  return field < confined.dense ? field * state_row() + cell * scheme.plane()
                                : confined.dense * state_row() + confined.position(field, cell);
}

Index RunPlan::sums_offset(const Scheme& scheme) const {
  return state_offset(scheme, shape_of(scheme.update).fields, 0);
}

std::string RunPlan::label(Index number) const {
  if (study_.sweep.empty()) return "";
  std::string values;
  for (std::size_t p = 0; p < study_.sweep.size(); ++p) {
    const Study::Parameter& parameter = study_.sweep[p];
    values +=
        fmt::format("{}{} = {}{}{}", p > 0 ? ", " : "", parameter.name, study_.value(number, p),
                    parameter.unit.empty() ? "" : " ", parameter.unit);
  }
  return fmt::format("variant {} ({}): ", number, values);
}

void RunPlan::with_label(Index number, const std::function<void()>& work) const {
  try {
    work();
  } catch (const NonFiniteError& error) {
    throw NonFiniteError(label(number) + error.what(), error.cell());
  } catch (const InputError& error) {
    throw InputError(label(number) + error.what());
  } catch (const RunError& error) {
    throw RunError(label(number) + error.what());
  } catch (const Error& error) {
    throw Error(error.status(), label(number) + error.what());
  }
}

Index RunPlan::most_steps() const {
  Index steps = 0;
  for (const Variant& variant : variants_) steps = std::max(steps, variant.timeline().steps);
  return steps;
}

Index RunPlan::cells() const {
  Index cells = 0;
  for (const Variant& variant : variants_) cells += cells_in(variant.outline.axes);
  return cells;
}

double RunPlan::updates_left() const {
  double updates = 0;
  for (const Variant& variant : variants_) {
    updates += real(updated_cells(variant.outline.axes)) *
               real(variant.timeline().steps - variant.first_step());
  }
  return updates;
}

double RunPlan::state_bytes() const {
  const auto& shape = layout_.datasets[to_size(state_dataset())].dimensions;
  return real(layout_.variants) * real(shape[0].size) * real(shape[1].size) *
         real(value_bytes(first_->scheme.precision));
}

}  // namespace lockstep
