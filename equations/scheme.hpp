// A problem as kernels see it: coefficients, sources and taps, with no physics left in it.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "equations/update.hpp"
#include "equations/zone.hpp"

namespace lockstep {

// A row of numbers for each cell of a range, stored once for each stretch of equal rows.
class RunLengthRows {
 public:
  RunLengthRows(int width, Index first_cell) : width_(width), starts_{first_cell} {}

  // Gives `row` to the next `cells` cells.
  void append(Index cells, std::span<const double> row);

  int width() const { return width_; }
  Index size() const { return std::ssize(starts_) - 1; }
  Range cells() const { return {starts_.front(), starts_.back()}; }
  Range cells(Index run) const { return {starts_[to_size(run)], starts_[to_size(run + 1)]}; }
  std::span<const double> row(Index run) const {
    return std::span(values_).subspan(to_size(run * width_), to_size(width_));
  }
  // The run that holds `cell`, which must lie within cells().
  Index find(Index cell) const;
  // The runs cut to `range`, which must lie within cells().
  RunLengthRows slice(Range range) const;

 private:
  int width_;
  std::vector<Index> starts_;
  std::vector<double> values_;
};

// After the last stage of each step n, in the order of Scheme::sources:
//   field = fma(weight, value of the signal for step n, field)   in each of `cells`.
struct Source {
  Range cells;
  int field = 0;  // of a built-in update, only 0 or 1
  int signal = 0;
  double weight = 0;
};

// A source in two or three dimensions. It acts as a Source does, but at once after the stage that
// completes its field.
struct BoxSource {
  Box cells;
  int field = 0;
  int signal = 0;
  std::array<Index, 3> strides{};  // through `weights`; 0 along an axis on which they do not depend
  std::vector<double> weights;
  int signal_stride = 0;  // if it is 1, each further plane takes the next signal
};

// Records a field of a cell as it is before each step n with n % Scheme::tap_every == 0.
struct Tap {
  Index cell = 0;  // in two or three dimensions, counted through all planes
  int field = 0;   // of a built-in update in 1D, only 0 or 1
};

// After each step that leaves n steps taken, with n % Scheme::fourier_every == 0, for each angle
// and each cell of each part:
//   re = fma(field, cos(n angle), re),  im = fma(field, sin(n angle), im).
struct FourierSums {
  struct Part {
    int field = 0;
    Zone cells;
  };
  std::vector<double> angles;
  std::vector<Part> parts;
};

// GPUs move memory in pieces of this size, so rows that fill whole ones are faster.
constexpr Index sector_bytes = 32;

// Is given some consecutive planes with equal coefficients, and the rows of the cells of one.
using PlaneVisitor = std::function<void(Range planes, const RunLengthRows& rows)>;

// Cells are numbered from 0 and include any ghost cells and absorbers. Beyond them every field is
// 0, unless the scheme is periodic. In f32, each coefficient, weight and signal is rounded once.
//
// In two or three dimensions, a whole plane across x takes the place of a cell in `cells` and in
// every range that the engine handles. Within a plane, z varies fastest.
struct Scheme {
  Update update = {};
  Precision precision = Precision::f64;
  Index cells = 0;
  bool periodic = false;

  // The coefficients of a range within [0, cells); thread-safe. They are made on demand, so that a
  // rank or a device holds only its own. A cell's row does not depend on the range asked for.
  std::function<RunLengthRows(Range)> coefficients;
  Index most_runs = 1;  // an upper bound on the runs of all cells, to plan memory by

  std::vector<Source> sources;
  int signals = 0;

  std::vector<Tap> taps;
  Index tap_every = 1;

  std::vector<FourierSums> fourier = {};
  Index fourier_every = 1;

  // These are for two and three dimensions, where they replace `coefficients` and `sources`.
  std::array<Index, 2> across{1, 1};  // the cells along y and z
  std::array<bool, 2> periodic_across{};
  std::function<void(Range, const PlaneVisitor&)> planes = {};  // visits them in order
  Index most_planes = 0;  // an upper bound on the visits to all planes, to plan memory by
  std::vector<BoxSource> box_sources = {};
  std::array<Zone, zone_count> zones{};
  // For each of the update's profiles, a value for each cell of its zone along its axis.
  std::vector<std::vector<double>> profiles = {};

  int axes() const { return shape_of(update).axes; }
  // The cells of a plane.
  Index plane() const { return across[0] * across[1]; }
  // The cell or the plane of `all()` in which a tap lies.
  Index place_of(const Tap& tap) const { return tap.cell / plane(); }
  Range all() const { return {0, cells}; }
  // The zone of a confined field or of a profile.
  const Zone& zone_of_field(int field) const;
  // How many of a zone's planes, or of their images, lie between plane 0 and this one.
  Index plane_rank(const Zone& zone, Index plane) const {
    const Index own = periodic ? wrap(plane, cells) : plane;
    return (plane - own) / cells * zone.axes[0].size() + zone.axes[0].rank_of(own);
  }
  // How many of `steps` record the taps.
  Index samples_in(Range steps) const {
    return ceil_div(steps.end, tap_every) - ceil_div(steps.begin, tap_every);
  }
};

// The coefficients of any range: those of periodic images, or zeros beyond a wall.
RunLengthRows unrolled_coefficients(const Scheme& scheme, Range cells);

// Visits the planes of any range, periodic images included. Those beyond a wall are left out.
void visit_unrolled_planes(const Scheme& scheme, Range planes, const PlaneVisitor& visit);

}  // namespace lockstep
