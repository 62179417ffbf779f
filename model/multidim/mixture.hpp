// The means of materials over regions that shapes cut.
#pragma once

#include <map>

#include "model/grid/material_law.hpp"
#include "model/multidim/space.hpp"

namespace lockstep::multidim {

// The laws of a space's segments, with `quantities` each.
struct Laws {
  Laws(Space own_space, std::vector<MaterialLaw> own_laws, int count);

  Space space;
  std::vector<MaterialLaw> laws;
  int quantities;
  std::vector<std::vector<double>> constants;  // for each law; empty if it varies
  unsigned varying = 0;                        // the axes, as bits, on which any depends
};

// A quantity and its inverse, such as a permittivity or a conductivity. It multiplies a field to
// give a flux.
struct Admittance {
  int quantity, inverse;
};

using Matrix = std::array<Point, 3>;

// Serves one thread, and one cell at a time.
class Mixture {
 public:
  using PartVisitor = std::function<void(int shape, const double* quantities, double share)>;

  explicit Mixture(const Laws& laws) : laws_(laws) {}

  // Regions must then lie within a cell's width of this one.
  void move_to(const Cell& cell);
  bool has_shapes() const { return !near_.solids.empty(); }
  Scene::Nearby shapes_in(const Region& region) const { return scene_.among(near_, region); }
  bool has_shapes(const Region& region) const {
    return has_shapes() && !shapes_in(region).solids.empty();
  }
  bool conducts_at(const Point& point) const { return scene_.conducts_at(near_, point); }
  double filled_share(const Region& region) const;

  // Visits the materials of a region. A shape of -1 stands for the layers.
  void for_each_part(const Region& region, const PartVisitor& visit);
  // The means of all quantities. If the region has only one material, they are exactly its own.
  std::vector<double> means(const Region& region);
  double mean(const Region& region, int quantity);

  // The products of the components of the normal to the interfaces of a quantity with this mean.
  Matrix normal_products(const Region& region, int quantity, double own_mean);
  // The tensor that gives the mean field from the mean flux. Across an interface the flux is
  // continuous, so the inverse is averaged there. Along it the field is, so the quantity is.
  Matrix inverse_tensor(const Region& region, Admittance admittance);
  // The mean inverse along a link that runs through a region: in series along an axis, and then in
  // parallel across it.
  double link_inverse(const Region& region, std::size_t axis, Admittance admittance);

 private:
  const double* quantities_of(const Segment& segment, const Region& piece);
  void add_cell_parts(const Region& piece, double share, std::size_t axis, const Segment& under,
                      const PartVisitor& visit);

  const Laws& laws_;
  const Space& space_ = laws_.space;
  const Scene& scene_ = *space_.scene;
  Scene::Nearby near_;
  std::map<std::pair<const Segment*, Cell>, std::vector<double>> sampled_;  // of laws that vary
};

}  // namespace lockstep::multidim
