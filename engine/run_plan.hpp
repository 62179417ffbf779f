// A study made ready to run: every variant checked, and the results laid out.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "engine/split/values.hpp"
#include "model/recording/recorder.hpp"

namespace lockstep {

// How far a variant has come. It is stored as a row of /state/progress.
struct VariantProgress {
  Index step = 0;
  bool finished = false;
  Cadence cadence;
  std::uint64_t checksum = 0;  // of the state
  Index memory_size = 0;       // of the Recorder's

  using Row = std::array<double, 10>;
  Row row() const;
  // Nothing for the NaNs of a variant that never started.
  static std::optional<VariantProgress> of(std::span<const double> row);
};

struct Variant {
  VariantOutline outline;
  Update update = Update::heat;
  Index cells = 0;  // of the scheme, in all its planes
  Index plane = 1;
  Index further_values = 0;  // of its confined fields and its Fourier sums
  double device_bytes = 0;   // about
  std::optional<VariantProgress> resumed;

  const Timeline& timeline() const { return outline.timeline; }
  Index first_step() const { return resumed ? resumed->step : 0; }
};

// Collects warnings, so that a sweep's thousands come out as a few.
class Warnings {
 public:
  // `label` names the variant, or is empty.
  void add(Index variant, const std::string& label, const std::string& text);
  std::vector<std::string> lines() const;

 private:
  std::vector<std::pair<Index, std::string>> first_;  // those of the lowest variants
  Index count_ = 0;
};

class RunPlan {
 public:
  // `saved`, if given, is the run to continue, and must outlive this. Throws InputError, naming the
  // variant, if one is invalid.
  explicit RunPlan(Study study, const SavedResults* saved = nullptr);

  const Study& study() const { return study_; }
  const ResultLayout& layout() const { return layout_; }
  const std::vector<Variant>& variants() const { return variants_; }
  const Variant& variant(Index number) const { return variants_[to_size(number)]; }
  const Model& first() const { return *first_; }
  const Warnings& warnings() const { return warnings_; }

  // Models are made again when needed, since a large sweep's would not fit in memory.
  std::shared_ptr<const Model> model(Index number) const;
  // The variant's state at its first step.
  StateSource start(Index number, const Model& model) const;
  // Some of a resumed variant's Fourier sums.
  void read_sums(Index number, const Scheme& scheme, Index offset, std::span<double> values) const;
  // If the variant is resumed, gives its Recorder the memory that it was saved with.
  void restore(Index number, Recorder& recorder) const;

  // "variant 3 (a = 1, b = 2): ", or nothing outside a sweep.
  std::string label(Index number) const;
  // Puts the label before the message of an Error that `work` throws.
  void with_label(Index number, const std::function<void()>& work) const;

  // Over all variants.
  Index most_steps() const;
  Index cells() const;
  double updates_left() const;
  double state_bytes() const;
  bool may_end_early() const { return first_->timeline.cadence.check_every > 0; }

  // The engine's datasets, which are the layout's last.
  int state_dataset() const { return static_cast<int>(layout_.datasets.size()) - 3; }
  int progress_dataset() const { return state_dataset() + 1; }
  int memory_dataset() const { return state_dataset() + 2; }
  // The state dataset has a row for each dense field. The confined fields and then the Fourier sums
  // follow without gaps, through as many rows as they take.
  Index state_row() const;
  Index state_offset(const Scheme& scheme, int field, Index cell) const;
  Index sums_offset(const Scheme& scheme) const;

 private:
  std::shared_ptr<const Model> lower_variant(Index number, bool warned) const;
  void read_progress();
  void add_state_datasets();

  Study study_;
  const SavedResults* saved_;
  std::vector<Variant> variants_;
  std::shared_ptr<const Model> first_;
  ResultLayout layout_;
  Warnings warnings_;
};

}  // namespace lockstep
