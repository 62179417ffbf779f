// How an equation's physical quantities follow from the raw state.
//
// Cells are numbered from the left wall. A node is a cell for a field at the centres, and a cell's
// left face for a field on the faces. In two or three dimensions, ranges are of planes.
#pragma once

#include <array>

#include "equations/state_layout.hpp"
#include "model/math.hpp"
#include "model/recording/observable.hpp"
#include "model/signal.hpp"

namespace lockstep {

// The engine hands over a state in chunks whose bounds no split changes: chunk k is the scheme's
// cells or planes from k * chunk_size on. Sums over cells therefore have the same bits everywhere.
constexpr Index chunk_cells = Index{1} << 18;
constexpr Index chunk_size(Index plane) { return greater<Index>(chunk_cells / plane, 4); }
constexpr Index chunk_margin(Index plane) { return plane == 1 ? 2 : 1; }

struct StateChunk {
  Range cells;
  // In the StateLayout of `cells` and its margins. Beyond the scheme lie zeros or periodic images.
  std::span<const double> values;
  Index plane = 1;                 // as in Scheme
  const Scheme* scheme = nullptr;  // only needed if it has confined fields

  bool is_confined(int field) const { return scheme && field >= shape_of(scheme->update).dense(); }
  StateLayout layout() const { return {*scheme, cells.widened(chunk_margin(plane))}; }
  // A dense field's values from the cell or the plane `cell` on.
  const double* from(int field, Index cell) const {
    const Range held = cells.widened(chunk_margin(plane));
    return values.data() + (field * held.size() + cell - held.begin) * plane;
  }
  // `cell` is counted through all planes.
  const double& at(int field, Index cell) const {
    const Range held = cells.widened(chunk_margin(plane));
    return values[to_size((field * held.size() - held.begin) * plane + cell)];
  }
  std::span<const double> field(int index) const {
    if (!is_confined(index)) return {from(index, cells.begin), to_size(cells.size() * plane)};
    return values.subspan(to_size(layout().position(index, cells.begin)),
                          to_size(layout().count(index, cells)));
  }
};

// Some fields of a state, in a box of the scheme's cells.
struct StatePart {
  Box cells;
  std::vector<int> fields;

  friend bool operator==(const StatePart&, const StatePart&) = default;
};

inline StatePart whole_state(const Scheme& scheme) {
  StatePart part{{scheme.all(), {0, scheme.across[0]}, {0, scheme.across[1]}}, {}};
  for (int f = 0; f < shape_of(scheme.update).fields; ++f) part.fields.push_back(f);
  return part;
}

// A chunk at one step, with its cells numbered from the left wall.
struct StateView {
  const StateChunk& chunk;
  Index offset;
  Index step;
  const Signals& signals;

  const double* from(int field, Index cell) const { return chunk.from(field, cell + offset); }
  const double& at(int field, Index cell) const {
    return chunk.at(field, cell + offset * chunk.plane);
  }
  double value_of(const LinearForm& form) const {
    double sum = 0;
    for (const auto& [index, field, weight] : form) {
      sum += weight * (field == Term::signal ? signals.sample(index, step)[0] : at(field, index));
    }
    return sum;
  }
};

struct FieldInfo {
  std::string name;
  std::string unit;           // in SI
  std::string integral_unit;  // of its integral over x, in 1D
  unsigned faces = 0;         // the axes, as bits, along which it lies on the cells' faces
  bool stored = true;
  double time_level = 0;        // after n steps, the state holds it at (n + time_level) dt
  std::string state_name = {};  // if the state holds something else in its place
};

// Sums and extremes over the stated domain. Checkpoints store these members in this order.
struct Totals {
  double heat = 0;
  double energy = 0;  // where there is no physical one, the square of the field
  double norm = 0;
  double moment = 0;  // of the norm, about x = 0
  // Only add_extremes sets these.
  double lowest = infinity;
  double highest = -infinity;
  double largest_rise = 0;
};

struct TotalInfo {
  std::string name;
  std::string unit;
  double (*value)(const Totals&);
};

constexpr std::size_t time_integral_count = 3;

// What a Recorder saw of a whole run.
struct RunSummary {
  Index steps = 0;
  Index tap_every = 1;
  Totals first, last;
  std::array<double, time_integral_count> integrals{};  // those of RecordingPlan::time_integrals
};

// Along each axis, in cells from its first wall.
using Position = std::array<double, 3>;

// Each equation has one subclass. Every method is thread-safe.
class Diagnostics {
 public:
  virtual ~Diagnostics() = default;

  // The first stands for the state's own field 0, and the others are derived.
  std::vector<FieldInfo> fields;
  std::vector<TotalInfo> totals;

  // A field's value at a position, for a probe.
  virtual Observable observable(int field, const Position& position) const = 0;
  // In 1D: the values of a field that the state does not hold, at the step's own time.
  virtual void derive(int /*field*/, const StateView&, Range /*nodes*/, std::span<double>) const {}
  // In two or three dimensions: any field at the step's own time, at the centres of some cells.
  virtual void at_centres(int /*field*/, const StateView&, const Box&, std::span<double>) const {}
  // What that reads of the state. Along x, it also reads the margins of a chunk.
  virtual StatePart part_read_for(std::span<const int> /*fields*/, const Box&) const { return {}; }
  virtual void add_totals(const StateView& view, Range cells, Totals& sums) const = 0;
  // Called at the first and the last step only.
  virtual void add_extremes(const StateView&, Range /*cells*/, Totals&) const {}
  // In 1D: the mean area between two positions, by which integrals over x are weighted.
  virtual double mean_area(double /*from*/, double /*to*/) const { return 1; }
  // Why a cell's value may have stopped being finite, if the equation knows.
  virtual std::string explain_fault(Index /*cell*/) const { return ""; }
  // The potential of Schrödinger's equation; empty for the others.
  virtual std::vector<double> potential(Range /*cells*/) const { return {}; }

  // Doubts about a finished run, and lines for its summary.
  virtual std::vector<std::string> warnings(const RunSummary&) const { return {}; }
  virtual std::vector<std::string> notes(const RunSummary&) const { return {}; }
};

}  // namespace lockstep
