// A tile in a thread's own memory, as [row][field][lane]. Lane l holds the cells of the span from
// l * rows() on. Nothing here depends on the update or the instruction set.
#pragma once

#include <vector>

#include "backends/tiling/work.hpp"
#include "equations/stage.hpp"

namespace lockstep {

struct LaneShape {
  int lanes;
  int least_rows;
  int margin;  // rows before the first and after the last
};

template <class T>
class LaneGrid {
 public:
  // Lays out the coefficients: one row for a uniform tile. A thread has one LaneGrid at a time.
  LaneGrid(const Work& work, const Tile& tile, const Job& job, UpdateShape update, LaneShape shape);

  Index rows() const { return rows_; }
  T* fields() { return fields_; }
  const T* coefficients() const { return coefficients_; }

  void load(const std::byte* from, Index steps);
  void store() const;

  // Before each step of a general tile.
  LOCKSTEP_INLINE void record() {
    if (taps_.empty() || until_sample_-- != 0) return;
    for (const Contact& tap : taps_) samples_[tap.column] = *tap.value;
    samples_ += job_.taps;
    until_sample_ = job_.tap_every - 1;
  }
  // After it.
  LOCKSTEP_INLINE void drive() {
    if (sources_.empty()) return;
    for (const Contact& source : sources_) {
      *source.value = mul_add(source.weight, signals_[source.column], *source.value);
    }
    signals_ += job_.signals;
  }

 private:
  struct Contact {
    T* value;
    Index column;
    T weight;
  };

  // Calls body(cells, first) for each lane's share of `cells`; `first` is where the first of them
  // lies in rows of `width` values a lane.
  template <class Body>
  void for_each_lane(Range cells, Index width, const Body& body) const;
  void lay_out_coefficients();
  void find_contacts();

  const Work& work_;
  const Tile& tile_;
  const Job& job_;
  UpdateShape update_;
  LaneShape shape_;
  Index rows_;
  T* fields_ = nullptr;
  T* coefficients_ = nullptr;
  std::vector<Contact> sources_, taps_;
  const T* signals_ = nullptr;
  T* samples_ = nullptr;
  Index until_sample_;
};

extern template class LaneGrid<double>;
extern template class LaneGrid<float>;

}  // namespace lockstep
