// The power that crosses a plane or leaves a box.
//
// It is the flux that Yee's scheme conserves: each node of the leading field times its lagging
// neighbour, weighted by how much more of the one's cell lies before the surface than of the
// other's. So a box in a lossless medium gives 0 to rounding, wherever it lies.
#pragma once

#include "model/monitors/lattice.hpp"

namespace lockstep::monitors {

class FluxSurface {
 public:
  // It is a plane if the positions are equal along one axis. They may lie beyond an open end.
  FluxSurface(const Lattice& lattice, const Positions& positions, FourierSums& group);

  // The mean power along the plane's axis or out of the box, if the sums were the amplitudes.
  // `angle` is that of a step.
  double power(std::span<const double> sums, double angle) const;

 private:
  // Two nodes' offsets along one axis.
  struct Link {
    Index leading, lagging;
    double weight;
  };
  // All products of one pair of components.
  struct Products {
    SummedNodes leading, lagging;
    std::array<std::vector<Link>, 3> links;
  };

  static std::vector<Link> links_across(const multidim::Axis& axis, bool leads_on_faces,
                                        double position, double sign);

  std::vector<Products> products_;
};

}  // namespace lockstep::monitors
