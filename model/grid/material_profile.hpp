// The materials along the grid, as quantities that can be integrated over any stretch.
#pragma once

#include <memory>
#include <vector>

#include "model/grid/domain.hpp"
#include "model/grid/material_law.hpp"

namespace lockstep {

// Beyond a wall the material at the wall goes on unchanged, unless the domain is periodic. A
// formula is sampled in the middle of each half of a cell, or of the part of it in the layer.
class MaterialProfile {
 public:
  // Contact resistances add to this quantity, so heat makes it the resistivity.
  static constexpr int contact_quantity = 0;

  MaterialProfile(std::shared_ptr<const Problem> problem, Domain domain,
                  std::vector<MaterialLaw> laws, int width);

  const Problem& problem() const { return *problem_; }
  const std::shared_ptr<const Problem>& shared_problem() const { return problem_; }
  const Domain& domain() const { return domain_; }
  int width() const { return width_; }
  bool varies(const Segment& segment) const { return constants_[to_size(segment.medium)].empty(); }

  // The means over each half cell from position `from` to `to`, as [half][quantity]. A half that
  // the stretch covers in part counts as 0 elsewhere.
  std::vector<double> halves(double from, double to) const;
  // The integral over a short stretch of positions. A contact at an end counts half, but one at
  // a wall lies wholly inside the grid.
  double integral(int quantity, double from, double to) const;
  // The part of the integral over [from, from + 1] that lies left of `position`.
  double share(int quantity, double from, double position) const;

 private:
  struct Window;
  void add_segments(const Window& window, double shift) const;
  void add_formula(const Window& window, const Segment& segment, double shift) const;

  std::shared_ptr<const Problem> problem_;
  Domain domain_;
  std::vector<MaterialLaw> laws_;
  int width_;
  std::vector<std::vector<double>> constants_;  // by medium; empty for one that varies
  std::vector<double> beyond_left_, beyond_right_;
};

}  // namespace lockstep
