// The part of a cut cell's inverse permittivity that couples the components of E.
//
// It lies on the cells' corners. The displacement is averaged to a corner from the edges that meet
// there, and the product is averaged back. So the whole operator is symmetric.
#include <algorithm>
#include <cmath>

#include "model/math.hpp"
#include "model/multidim/staggered_rows.hpp"

namespace lockstep::multidim {
namespace {

bool is_on_wall(const Space& space, const Cell& corner) {
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    const Axis& axis = space.axes[a];
    const Range inner = axis.nodes(true).widened(space.problem->plane_wave() ? 0 : -1);
    if (!axis.periodic && !inner.contains(corner[a])) return true;
  }
  return false;
}

// Fields would grow unless the operator is positive. It is sufficient that the tensor at each
// corner is, with the harmonic means of its edges' terms on the diagonal.
double stable_share(const StaggeredRows& rows, Mixture& mixture, const Region& corner,
                    const Matrix& tensor) {
  const std::size_t axes = rows.space.dimensions;
  Point diagonal{};
  for (std::size_t a = 0; a < axes; ++a) {
    double sum = 0;
    for (const double by : {-0.5, 0.5}) {
      const Region edge = corner.with(a, corner.low[a] + by, corner.high[a] + by);
      sum += 1 / mixture.inverse_tensor(edge, rows.electric())[a][a];
    }
    diagonal[a] = 2 / sum;
  }
  double largest = 0;
  for (std::size_t a = 0; a < axes; ++a) {
    double sum = 0;
    for (std::size_t b = 0; b < axes; ++b)
      sum += std::abs(tensor[a][b]) / std::sqrt(diagonal[a] * diagonal[b]);
    largest = greater(largest, sum);
  }
  return lesser(1.0, 0.98 / largest);
}

}  // namespace

// Losses, poles, conductors and absorbers act on each component by itself, and would spoil the
// symmetry. So the corners next to them have nothing off the diagonal.
Matrix off_diagonal_at(const StaggeredRows& rows, const Surroundings& near, const Cell& shift) {
  const Space& space = rows.space;
  Mixture& mixture = near.mixture;
  const Cell node{near.cell[0] + shift[0], near.cell[1] + shift[1], near.cell[2] + shift[2]};
  const Region corner = near.around(0b111, shift);
  if (is_on_wall(space, node) || !space.scene->is_slanted(mixture.shapes_in(corner))) return {};

  const Region edges = region_around(position_of(node), 1, 1, space.dimensions);
  bool is_plain = !space.scene->has_conductor(mixture.shapes_in(edges));
  double least_inverse = infinity;
  mixture.for_each_part(edges, [&](int, const double* quantities, double) {
    const yee::Medium medium(quantities, rows.slots);
    is_plain = is_plain && !medium.is_lossy() && medium.pole_count() == 0;
    least_inverse = lesser(least_inverse, quantities[rows.electric().inverse]);
  });
  if (!is_plain) return {};

  Matrix tensor = mixture.inverse_tensor(corner, rows.electric());
  double largest = 0;
  for (std::size_t a = 0; a < 3; ++a) {
    tensor[a][a] = 0;
    largest =
        greater(largest, std::abs(tensor[a][0]) + std::abs(tensor[a][1]) + std::abs(tensor[a][2]));
  }
  const double share =
      largest < 0.98 * least_inverse ? 1 : stable_share(rows, mixture, corner, tensor);
  for (Point& row : tensor) {
    for (double& entry : row) entry = std::abs(entry) > 1e-9 * least_inverse ? entry * share : 0;
  }
  return tensor;
}

}  // namespace lockstep::multidim
