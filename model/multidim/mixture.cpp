#include "model/multidim/mixture.hpp"

#include <algorithm>
#include <cmath>

#include "model/math.hpp"

namespace lockstep::multidim {

Laws::Laws(Space own_space, std::vector<MaterialLaw> own_laws, int count)
    : space(std::move(own_space)), laws(std::move(own_laws)), quantities(count) {
  const std::array origin{0.0};
  for (const MaterialLaw& law : laws) {
    varying |= law.axes();
    constants.push_back(law.varies() ? std::vector<double>()
                                     : law.at(*space.problem, {origin}, quantities));
  }
}

void Mixture::move_to(const Cell& cell) {
  near_ = scene_.near(region_around(position_of(cell), 1, 2, space_.dimensions));
}

double Mixture::filled_share(const Region& region) const {
  double filled = 0;
  scene_.for_each_piece(region, [&](const Region& piece, double share) {
    scene_.share_out(near_, piece, share, true,
                     [&](int shape, double own) { filled += shape >= 0 ? own : 0; });
  });
  return filled;
}

// A law that varies is sampled at the centre of the piece's cell, or as near as its layer allows.
const double* Mixture::quantities_of(const Segment& segment, const Region& piece) {
  const std::vector<double>& constant = laws_.constants[to_size(segment.medium)];
  if (!constant.empty()) return constant.data();
  Cell cell;
  for (std::size_t a = 0; a < 3; ++a)
    cell[a] = space_.axes[a].nearest(floor_index(piece.middle(a)));
  std::vector<double>& values = sampled_[{&segment, cell}];
  if (values.empty()) {
    std::array<double, 3> point = space_.coordinates(cell, 0);
    point[0] = space_.domain.x_at(
        (greater(real(cell[0]), segment.from) + lesser(real(cell[0] + 1), segment.to)) / 2);
    PointList points(space_.dimensions);
    points.add(point);
    values = laws_.laws[to_size(segment.medium)].at(*space_.problem, points, laws_.quantities);
  }
  return values.data();
}

// Divides a piece at the cells' faces along each axis from this one on, if a law varies along it.
void Mixture::add_cell_parts(const Region& piece, double share, std::size_t axis,
                             const Segment& under, const PartVisitor& visit) {
  if (laws_.varying >> axis == 0) {
    const auto take = [&](int shape, double own) {
      visit(shape, quantities_of(shape < 0 ? under : space_.domain.shapes[to_size(shape)], piece),
            own);
    };
    return scene_.share_out(near_, piece, share, false, std::cref(take));
  }
  for (double from = piece.low[axis], to = 0; from < piece.high[axis]; from = to) {
    to = lesser(std::floor(from) + 1, piece.high[axis]);
    add_cell_parts(piece.with(axis, from, to), share * (to - from) / piece.width(axis), axis + 1,
                   under, visit);
  }
}

void Mixture::for_each_part(const Region& region, const PartVisitor& visit) {
  scene_.for_each_piece(region, [&](const Region& piece, double share) {
    for (double from = piece.low[0], to = 0; from < piece.high[0]; from = to) {
      const Segment& under = space_.domain.segment_at(from);
      to = under.to > from ? lesser(under.to, piece.high[0]) : piece.high[0];
      add_cell_parts(piece.with(0, from, to), share * (to - from) / piece.width(0), 0, under,
                     visit);
    }
  });
}

// Adding up differences from the first part keeps one material exact.
std::vector<double> Mixture::means(const Region& region) {
  std::vector<double> sums;
  const double* first = nullptr;
  const auto add = [&](int, const double* quantities, double share) {
    if (!first) sums.assign(first = quantities, quantities + laws_.quantities);
    for (std::size_t q = 0; q < sums.size(); ++q) sums[q] += share * (quantities[q] - first[q]);
  };
  for_each_part(region, std::cref(add));
  return sums;
}

double Mixture::mean(const Region& region, int quantity) {
  double sum = 0;
  const auto add = [&](int, const double* quantities, double share) {
    sum += share * quantities[quantity];
  };
  for_each_part(region, std::cref(add));
  return sum;
}

// The mean gradient, which is the difference between opposite faces, points along the normal. A
// film that lies between two faces has none, but both differ from the mean in the same way.
Matrix Mixture::normal_products(const Region& region, int quantity, double own_mean) {
  Point gradient{}, film{};
  double total = 0;
  for (std::size_t a = 0; a < space_.dimensions; ++a) {
    const double skin = region.width(a) * 0x1p-10;
    const double low =
        mean(region.with(a, region.low[a], region.low[a] + skin), quantity) - own_mean;
    const double high =
        mean(region.with(a, region.high[a] - skin, region.high[a]), quantity) - own_mean;
    const double scale =
        space_.axes[0].grid.spacing / (own_mean * region.width(a) * space_.axes[a].grid.spacing);
    gradient[a] = (high - low) * scale;
    film[a] = low * high > 0 ? square(lesser(std::abs(low), std::abs(high)) * scale) : 0;
    total += square(gradient[a]) + film[a];
  }
  Matrix products{};
  for (std::size_t a = 0; total > 0 && a < 3; ++a) {
    for (std::size_t b = 0; b < 3; ++b)
      products[a][b] = (gradient[a] * gradient[b] + (a == b ? film[a] : 0)) / total;
  }
  return products;
}

Matrix Mixture::inverse_tensor(const Region& region, Admittance admittance) {
  double direct = 0, inverse = 0;
  const double* first = nullptr;
  bool is_mixed = false;
  const auto add = [&](int, const double* quantities, double share) {
    if (!first) first = quantities;
    is_mixed = is_mixed || quantities[admittance.quantity] != first[admittance.quantity];
    direct += share * quantities[admittance.quantity];
    inverse += share * quantities[admittance.inverse];
  };
  for_each_part(region, std::cref(add));
  Matrix tensor = is_mixed ? normal_products(region, admittance.quantity, direct) : Matrix{};
  for (std::size_t a = 0; a < 3; ++a) {
    for (double& entry : tensor[a]) entry *= inverse - 1 / direct;
    tensor[a][a] += is_mixed ? 1 / direct : first[admittance.inverse];
  }
  return tensor;
}

double Mixture::link_inverse(const Region& region, std::size_t axis, Admittance admittance) {
  if (!scene_.is_slanted(shapes_in(region))) return inverse_tensor(region, admittance)[axis][axis];
  Box strands{{{0, 1}, {0, 1}, {0, 1}}};
  for (std::size_t a = 0; a < space_.dimensions; ++a)
    strands[a].end = a == axis ? 1 : space_.dimensions == 2 ? 4 : 2;
  double sum = 0;
  for_each_cell(strands, [&](const Cell& number) {
    Region strand = region;
    for (std::size_t a = 0; a < 3; ++a) {
      const double width = region.width(a) / real(strands[a].end);
      strand = strand.with(a, region.low[a] + real(number[a]) * width,
                           region.low[a] + real(number[a] + 1) * width);
    }
    sum += 1 / inverse_tensor(strand, admittance)[axis][axis];
  });
  return real(size_of(strands)) / sum;
}

}  // namespace lockstep::multidim
