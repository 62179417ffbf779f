// A row of numbers for each of the scheme's cells, in two or three dimensions.
#pragma once

#include <map>
#include <mutex>

#include "model/multidim/cuts.hpp"

namespace lockstep::multidim {

// Planes are made on demand, and kept while they take little memory. It is thread-safe.
class RowTable {
 public:
  // Is given the first cell of each box of equal rows in one plane, and returns their rows.
  using PlaneMaker = std::function<std::vector<double>(const std::vector<Cell>& cells)>;
  using Visitor = std::function<void(const Box& cells, const double* row)>;

  RowTable(std::shared_ptr<const Cuts> cuts, int width, PlaneMaker make_plane);

  const Cuts& cuts() const { return *cuts_; }

  // Makes some planes now, so that several threads that then read them need not each do so.
  void prepare(Range planes) const;
  // Visits the boxes of equal rows within some of the scheme's cells, in order.
  void for_each(const Box& cells, const Visitor& visit) const;
  std::vector<double> row(const Cell& cell) const;
  // Gives what Scheme::planes does. `convert` fills a cell's coefficients, which are 0 on entry.
  void visit_planes(Range planes, int coefficients,
                    const std::function<void(const double* row, double* coefficients)>& convert,
                    const PlaneVisitor& visit) const;

 private:
  struct Plane : PlaneCuts {
    std::vector<double> rows;
  };
  using PlanePtr = std::shared_ptr<const Plane>;
  PlanePtr plane(std::size_t number) const;
  // The cells along z of a box in a stretch of y.
  Range box_of(const Plane& plane, Index stretch, std::size_t box) const;

  std::shared_ptr<const Cuts> cuts_;
  std::size_t width_;
  PlaneMaker make_plane_;
  mutable std::mutex mutex_;
  mutable std::map<std::size_t, PlanePtr> kept_;
  mutable std::size_t kept_values_ = 0;
};

}  // namespace lockstep::multidim
