// Turns the raw state and the taps of one run into its results.
#pragma once

#include "model/recording/monitor_writer.hpp"
#include "model/recording/stop_criterion.hpp"
#include "model/recording/tap_reader.hpp"

namespace lockstep {

// At each of the timeline's stops, a run calls begin_state, then read_chunk for each chunk in
// order, and then end_state. Between two stops it calls read_samples. If `until` is met, the same
// step is given again as the last. A resumed run begins with the step that it was saved at, whether
// or not that is a stop, and the results come out as if there had been no break. After its first
// state and before its last, a stop that is only a frame needs only RecordingPlan::frame_part.
//
// One thread at a time may use a Recorder.
class Recorder {
 public:
  // `layout` is result_layout's, perhaps with more datasets at its end. All arguments must outlive
  // the Recorder.
  Recorder(const Model& model, const Study& study, const ResultLayout& layout, Index variant,
           ResultSink& sink);

  void begin_state(Index step, bool last);
  void read_chunk(const StateChunk& chunk);
  // After the chunks of the last state, for each angle of each of Scheme::fourier in order.
  void read_sums(std::size_t group, std::size_t angle, std::span<const double> sums) {
    monitors_.write(step_, group, angle, sums);
  }
  void end_state();
  // The taps recorded during `steps`, as [sample][tap]. How steps are grouped changes nothing.
  void read_samples(Range steps, std::span<const double> samples) { taps_.read(steps, samples); }

  // Whether the latest check met `until`.
  bool until_is_met() const { return criterion_.is_met(); }
  double until_progress() const { return criterion_.progress(); }

  // All that a Recorder carries from step to step. A checkpoint stores it.
  std::vector<double> memory() const;
  void restore(std::span<const double> memory);

  // After the last state: doubts about the result, and lines for the summary.
  std::vector<std::string> warnings() const;
  std::vector<std::string> notes() const;

 private:
  // A probe of the integral over a stretch.
  struct Integral {
    const ProbePlan* probe;
    DatasetWriter writer;
    double sum;
  };

  RunSummary summary() const;
  Range nodes_of(Range cells, bool on_faces) const;
  template <class Value>
  void write_each(const std::string& path, Range range, const Value& value_of);
  void write_constants();
  void write_coordinates(Range cells);
  void write_materials(Range planes);
  std::optional<std::string> early_cut() const;
  std::span<const double> values_of(int field, const StateView& view, Range nodes);
  void write_fields(const StateView& view, Range cells);
  void write_planes(int field, const StateView& view, Range planes);
  double integrate(const ProbePlan& probe, const StateView& view, Range cells);

  const Model& model_;
  const RecordingPlan& plan_;
  const Study& study_;
  Index variant_;
  DatasetWriters writers_;
  TapReader taps_;
  MonitorWriter monitors_{model_, writers_};
  StopCriterion criterion_;
  std::vector<DatasetWriter> fields_;
  std::vector<Integral> integrals_;
  std::vector<double> scratch_;
  Totals first_;
  bool started_ = false;

  // These describe the latest state.
  Index step_ = 0;
  Extent rows_;
  bool last_ = false;
  bool is_frame_ = false;
  bool is_sample_ = false;
  bool is_check_ = false;
  Totals totals_;
};

VariantOutline outline_of(const Model& model);

}  // namespace lockstep
