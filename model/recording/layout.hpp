// The datasets that a Recorder writes, and the way to each.
#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "model/band.hpp"
#include "model/model.hpp"
#include "model/results.hpp"

namespace lockstep {

// For plots; a stack of more layers than this shows as a solid band anyway.
constexpr Index most_stored_layers = 1000;

// The length of a monitor's coordinate, and a number that tells two of that length apart.
struct CoordinateOutline {
  Index size = 0;
  double mark = 0;
  friend bool operator==(const CoordinateOutline&, const CoordinateOutline&) = default;
};

// The little that must be known of every variant of a sweep before any of them runs.
struct VariantOutline {
  std::vector<Grid> axes;
  Box stored;
  Timeline timeline;
  Index memory_size = 0;  // of Recorder::memory
  Index layers = 0;       // that are stored
  Band band = {};
  // For each monitor, its frequencies and then its axes.
  std::vector<std::vector<CoordinateOutline>> monitors = {};
};

// `first` is variant 0.
ResultLayout result_layout(const Study& study, const Model& first,
                           std::span<const VariantOutline> variants);

// In two or three dimensions, every field is averaged to the cells' centres.
inline bool stored_on_faces(const Model& model, const FieldInfo& field) {
  return field.faces != 0 && model.across.empty();
}

std::string probe_path(const std::string& name);
std::string monitor_path(const std::string& name);
std::string parameter_path(const std::string& name);

// One variant's share of one dataset. Writing does nothing if the ResultLayout has no such dataset,
// or if variant 0 writes it for all.
class DatasetWriter {
 public:
  DatasetWriter() = default;
  DatasetWriter(ResultSink& sink, int dataset, Index variant, const std::array<Index, 3>& row_shape)
      : sink_(&sink), dataset_(dataset), variant_(variant), row_shape_(row_shape) {}

  explicit operator bool() const { return sink_ != nullptr; }
  void write(Index row, Index column, std::span<const double> values) const {
    if (sink_ && !values.empty())
      sink_->write(dataset_, variant_, row * row_shape_[0] * row_shape_[1] * row_shape_[2] + column,
                   values);
  }
  void write(Index row, double value) const { write(row, 0, {&value, 1}); }
  // Writes some cells of a frame. In a sweep, the dataset's axes may be longer than the variant's.
  void write(Index frame, const Box& cells, std::span<const double> values) const;

 private:
  ResultSink* sink_ = nullptr;
  int dataset_ = 0;
  Index variant_ = 0;
  std::array<Index, 3> row_shape_{1, 1, 1};
};

class DatasetWriters {
 public:
  DatasetWriters(const ResultLayout& layout, Index variant, ResultSink& sink);
  DatasetWriter operator[](const std::string& path) const;

 private:
  std::unordered_map<std::string, DatasetWriter> writers_;
};

}  // namespace lockstep
