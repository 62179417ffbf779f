#include "model/multidim/staggered_rows.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "model/math.hpp"
#include "model/multidim/absorbers.hpp"
#include "model/multidim/screening.hpp"

namespace lockstep::multidim {
namespace {

// The mean of value(y, z) over the cells across x that touch a node.
template <class Value>
double across(const Component& component, const Value& value) {
  const auto along_z = [&](Index y) {
    return component.is_on_face(2) ? (value(y, -1) + value(y, 0)) / 2 : value(y, 0);
  };
  return component.is_on_face(1) ? (along_z(-1) + along_z(0)) / 2 : along_z(0);
}

// Sound's flux, the velocity, follows the inverse of the density.
constexpr Admittance magnetic{yee::permeability, yee::inverse_permeability};
constexpr Admittance mobility{yee::inverse_permeability, yee::permeability};

// The length of the grid that a node stands for.
double length_within(const Axis& axis, Index node, bool on_face) {
  if (!axis.nodes(on_face).contains(node)) return 0;
  const bool is_end = on_face && !axis.periodic && (node == 0 || node == axis.grid.cells);
  return axis.grid.spacing / (is_end ? 2 : 1);
}

}  // namespace

bool wall_holds(const Axis& axis, int side) {
  const Wall::Type type = axis.walls[to_size(side)]->type;
  return type == Wall::Type::rigid || type == Wall::Type::pec;
}

StaggeredRows::StaggeredRows(const Space& own_space, std::vector<Component> own_components,
                             int own_slots)
    : space(own_space), components(std::move(own_components)), slots(own_slots) {
  const auto count = static_cast<int>(std::ranges::count(components, true, &Component::leads));
  if (space.problem->smoothing == Smoothing::tensor && !space.scene->empty())
    weights = 2 * count * (count - 1);
}

// Along an axis on which a field's flux is continuous, the inverse of its material is averaged,
// and along the others the material itself. For sound that is 1 / density along the layers.
void StaggeredRows::add_layered(const Component& component, const Surroundings& near,
                                double* block) const {
  const bool on_face = component.is_on_face(0);
  const auto mean = [&](int quantity) {
    return across(component,
                  [&](Index y, Index z) { return near.along_x(quantity, on_face, y, z); });
  };
  const auto harmonic = [&](int inverse) {
    return across(component,
                  [&](Index y, Index z) { return 1 / near.along_x(inverse, on_face, y, z); });
  };
  if (!component.leads) {
    const bool is_normal = component.name[1] == 'x';
    const double plain = mean(yee::permeability);
    if (!maxwell) {
      block[yee::permeability] = is_normal ? plain : harmonic(yee::inverse_permeability);
    } else {
      block[yee::permeability] = 1 / (is_normal || on_face ? mean(yee::inverse_permeability)
                                                           : harmonic(yee::permeability));
    }
    block[yee::drag] = mean(yee::drag) * block[yee::permeability] / plain;
    return;
  }
  block[yee::conductivity] = mean(yee::conductivity);
  for (int q = yee::first_pole; q < columns; ++q) block[q] = mean(q);
  // The mean of the poles could outweigh the harmonic mean of the permittivity, which is
  // unstable.
  const bool in_series = maxwell && !on_face && yee::Medium(block, slots).pole_count() == 0;
  block[yee::permittivity] = in_series ? harmonic(electric().inverse) : mean(yee::permittivity);
}

void StaggeredRows::add_cut(const Component& component, const Region& region, Mixture& mixture,
                            double* block) const {
  const std::vector<double> means = mixture.means(region);
  const auto direction = static_cast<std::size_t>(component.name[1] - 'x');
  const auto averaged = [&](Admittance admittance) {
    const double mean = means[to_size(admittance.quantity)];
    if (mean * means[to_size(admittance.inverse)] < 1 + 1e-12) return mean;
    return 1 / mixture.inverse_tensor(region, admittance)[direction][direction];
  };
  if (!component.leads) {
    block[yee::permeability] =
        maxwell ? averaged(magnetic) : mixture.link_inverse(region, direction, mobility);
    block[yee::drag] = means[yee::drag] * block[yee::permeability] / means[yee::permeability];
    return;
  }
  block[yee::conductivity] = means[yee::conductivity];
  std::copy(means.begin() + yee::first_pole, means.begin() + columns, block + yee::first_pole);
  const bool is_plain = maxwell && yee::Medium(block, slots).pole_count() == 0;
  block[yee::permittivity] = is_plain ? averaged(electric()) : means[yee::permittivity];
  if (maxwell && !is_plain) screen_poles(mixture, region, direction, slots, block);
  if (is_plain && block[yee::conductivity] > 0)
    block[yee::conductivity] = screened_conductivity(mixture, region, block[yee::permittivity]);
}

// The means of whole halves do not serve where a layer with poles ends.
bool StaggeredRows::is_cut(const Region& region, Mixture& mixture) const {
  if (mixture.has_shapes(region)) return true;
  if (slots == 0 || space.domain.segments.size() == 1) return false;
  std::set<const double*> parts;
  mixture.for_each_part(region,
                        [&](int, const double* quantities, double) { parts.insert(quantities); });
  return parts.size() > 1;
}

double StaggeredRows::effective_spacing() const {
  double inverse_squares = 0;
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    if (has_width(a)) inverse_squares += 1 / square(space.axes[a].grid.spacing);
  }
  return inverse_squares > 0 ? 1 / std::sqrt(inverse_squares) : space.axes[0].grid.spacing;
}

// It is sufficient for any arrangement of materials that each cell is stable by itself.
double StaggeredRows::layered_limit(const Surroundings& near) const {
  const double spacing = effective_spacing();
  std::vector<double> medium(to_size(columns));
  double least = infinity;
  for (int half = 0; half < (maxwell ? 2 : 1); ++half) {
    for (int q = 0; q < columns; ++q)
      medium[to_size(q)] = maxwell ? near.half(q, half) : near.along_x(q, false);
    if (maxwell) {
      medium[yee::permittivity] = 1 / near.half(electric().inverse, half);
      medium[yee::inverse_permeability] =
          greater(near.half(yee::inverse_permeability, 0), near.half(yee::inverse_permeability, 1));
    }
    least = lesser(least, yee::Medium(medium.data(), slots).dt_limit(spacing, least));
  }
  return least;
}

// For light, no mean is faster than its fastest part. For sound, the limit follows from
// Gershgorin's circles, since a stiff cell may have light faces.
double StaggeredRows::cut_limit(const Surroundings& near, const double* blocks) const {
  Mixture& mixture = near.mixture;
  if (!maxwell) {
    double sum = 0;
    for (std::size_t a = 0; a < space.dimensions; ++a) {
      for (int side = 0; side < 2 && has_width(a); ++side) {
        sum += 1 / (mixture.link_inverse(near.around(1U << a, moved({}, a, side)), a, mobility) *
                    square(space.axes[a].grid.spacing));
      }
    }
    return sum > 0 ? std::sqrt(2 * mixture.mean(near.around(0), yee::permittivity) / sum)
                   : layered_limit(near);
  }
  std::vector<const double*> parts;
  double inverse_permeability = 0;
  mixture.for_each_part(region_around(position_of(near.cell, 0), 1, 1, space.dimensions),
                        [&](int, const double* quantities, double) {
                          if (std::ranges::count(parts, quantities) == 0)
                            parts.push_back(quantities);
                          inverse_permeability =
                              greater(inverse_permeability, quantities[yee::inverse_permeability]);
                        });
  // A mean of two materials with poles may be a little faster than both.
  for (const Component& component : components) {
    if (component.leads && yee::Medium(blocks, slots).pole_count() > 0) parts.push_back(blocks);
    blocks += block();
  }
  double least = infinity;
  for (const double* part : parts) {
    std::vector<double> medium(part, part + columns);
    medium[yee::inverse_permeability] = inverse_permeability;
    least = lesser(least, yee::Medium(medium.data(), slots).dt_limit(effective_spacing(), least));
  }
  return least;
}

void StaggeredRows::operator()(const Surroundings& near, double* row) const {
  Mixture& mixture = near.mixture;
  for (const Component& component : components) {
    double* own = std::exchange(row, row + block());
    const Point node = position_of(near.cell, component.on_faces);
    bool held = component.leads && mixture.conducts_at(node);
    double volume = 1;
    for (std::size_t a = 0; a < 3; ++a) {
      const bool on_face = has_bit(component.on_faces, a);
      held = held || !space.axes[a].live_nodes(on_face).contains(near.cell[a]);
      volume *= length_within(space.axes[a], near.cell[a], on_face);
    }
    double* factor = own + columns + 1;
    for (const Coupling& coupling : component.couplings) {
      const Axis& axis = space.axes[to_size(coupling.axis)];
      const Index place = near.cell[to_size(coupling.axis)];
      const bool on_face = component.is_on_face(coupling.axis);
      held = held || (on_face && axis.wall_on(place) >= 0 && wall_holds(axis, axis.wall_on(place)));
      *factor++ = coupling.sign / axis.width(place, on_face);
    }
    if (held) continue;
    own[columns] = volume;
    const Region region = space.problem->smoothing == Smoothing::none
                              ? region_around(node, 0, 0x1p-14, space.dimensions)
                              : near.around(component.on_faces);
    is_cut(region, mixture) ? add_cut(component, region, mixture, own)
                            : add_layered(component, near, own);
    damp_poles(space, node, slots, own);
  }
  const bool has_cut =
      is_cut(region_around(position_of(near.cell, 0), 1, 1, space.dimensions), mixture);
  *row = has_cut ? cut_limit(near, row - limit_column()) : layered_limit(near);
  ++row;
  if (weights == 0 || !has_cut) return;
  const Matrix first = off_diagonal_at(*this, near, {});
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    for (const Matrix& corner : {first, off_diagonal_at(*this, near, moved({}, a, 1))}) {
      for (std::size_t b = 0; b < space.dimensions; ++b) {
        if (b != a) *row++ = corner[a][b] / 4;
      }
    }
  }
}

}  // namespace lockstep::multidim
