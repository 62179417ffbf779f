// The nodes of Yee's scheme in any dimension, and the sums that monitors take of them.
//
// An `angle` stands for a frequency: it is the phase by which that advances in a step, omega dt.
#pragma once

#include <complex>

#include "equations/physics.hpp"
#include "model/math.hpp"
#include "model/multidim/space.hpp"
#include "model/recording/diagnostics.hpp"

namespace lockstep::monitors {

using Complex = std::complex<double>;
using multidim::Positions;

struct Lattice {
  std::shared_ptr<const Problem> problem;
  std::array<multidim::Axis, 3> axes;
  std::vector<Component> components;
  std::vector<FieldInfo> fields;
  // Beyond a wall, a field at the centres continues as its mirror image times this.
  std::array<std::array<double, 2>, 3> parities{};
  double dt = 0;

  std::size_t dimensions() const { return 1 + problem->across.size(); }
};

// The sums of one component at some nodes, as a part of a group of Fourier sums.
class SummedNodes {
 public:
  // Adds the part to the group. It has at least these nodes along each axis.
  SummedNodes(const Lattice& lattice, int component, std::array<std::vector<Index>, 3> nodes,
              FourierSums& group);

  // How far apart a node and the part's first lie in its values.
  Index offset_of(std::size_t axis, Index node) const;
  // `sums` are those of the whole group, at one angle.
  Complex at(std::span<const double> sums, Index offset) const {
    return {sums[to_size(start_ + offset)], sums[to_size(start_ + size_ + offset)]};
  }

 private:
  Zone zone_;
  std::array<Index, 3> shifts_{};
  Index start_ = 0, size_ = 0;
};

// exp(i angle)
inline Complex rotation(double angle) { return {portable::cos(angle), portable::sin(angle)}; }

}  // namespace lockstep::monitors
