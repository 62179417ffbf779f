#include "model/multidim/staggered.hpp"

#include <algorithm>
#include <cmath>

#include "model/multidim/absorbers.hpp"
#include "model/multidim/plane_wave.hpp"
#include "model/multidim/staggered_rows.hpp"
#include "model/yee/materials.hpp"

namespace lockstep::multidim {
namespace {

Physics::Kind kind_of(const Problem& problem) {
  if (problem.equation == Equation::wave) return Physics::Kind::acoustics;
  if (problem.across.size() == 2) return Physics::Kind::maxwell;
  return problem.polarization == Polarization::ez ? Physics::Kind::maxwell_ez
                                                  : Physics::Kind::maxwell_hz;
}

// Each property that some material has.
MaterialMaps wave_maps(const Materials& materials, int slots) {
  const Laws& laws = *materials.laws();
  const Problem& problem = *laws.space.problem;
  const auto is_given = [&](Property property) {
    return std::ranges::any_of(Domain::all_of(laws.space.domain), [&](const Segment* segment) {
      return find_property(segment->material, property) != nullptr;
    });
  };
  std::vector<Materials::Property> maps;
  const auto add = [&](bool wanted, const char* name, const char* unit, auto value) {
    if (wanted) maps.push_back({{name, unit}, value});
  };
  if (problem.equation == Equation::wave) {
    add(true, "speed", "m/s",
        [](const double* q) { return 1 / std::sqrt(q[yee::permittivity] * q[yee::permeability]); });
    add(true, "density", "kg/m3", [](const double* q) { return q[yee::permeability]; });
    add(is_given(Property::damping), "damping", "1/s",
        [](const double* q) { return q[yee::drag] / q[yee::permeability]; });
    return materials.maps(maps);
  }
  const Constants constants = constants_of(problem.units);
  add(true, "epsilon", "1", [=](const double* q) { return q[yee::permittivity] / constants.eps0; });
  add(is_given(Property::mu), "mu", "1",
      [=](const double* q) { return q[yee::permeability] / constants.mu0; });
  add(is_given(Property::conductivity), "conductivity", "S/m",
      [](const double* q) { return q[yee::conductivity]; });
  add(slots > 0, "plasma_frequency", "rad/s", [=](const double* q) {
    return std::sqrt(yee::Medium(q, slots).total_strength() / constants.eps0);
  });
  return materials.maps(maps);
}

}  // namespace

StaggeredGrid::StaggeredGrid(const ProblemPtr& problem)
    : space(problem),
      physics{kind_of(*problem), static_cast<int>(space.dimensions)},
      components(components_of(physics.kind, physics.axes)) {
  check_walls_of_plane_wave(space);
  add_ends(space);
  yee::Media media = yee::make_media(*problem, space.domain);
  if (media.slots > 0 && physics.kind != Physics::Kind::maxwell_ez)
    choose_damping_ends(space, media.laws);
  const StaggeredRows rows(space, components, media.slots);
  slots_ = media.slots;
  block_ = to_size(rows.block());
  weights_ = to_size(rows.weights);
  add_inverse(media.laws, yee::permittivity, rows.columns);
  const Materials materials(space, std::move(media.laws), rows.columns + 1);
  laws = materials.laws();
  check_plane_wave(*laws);
  table = materials.tabulate(rows.width(), rows);
  maps = wave_maps(materials, slots_);
}

double StaggeredGrid::speed(const double* row) const {
  const double product =
      medium(row, 0)[yee::permittivity] * medium(row, components.size() - 1)[yee::permeability];
  return product > 0 ? 1 / std::sqrt(product) : 0;
}

std::vector<double> StaggeredGrid::coupling_terms(const NodeStep& step, std::size_t component,
                                                  const StateView& view, const Cell& first,
                                                  Index count) const {
  std::vector<double> sums(to_size(count));
  // Between the ends of a line, the cells have their neighbours at the same distances.
  for (const Range part :
       {Range{0, 1}, Range{1, count - 1}, Range{greater<Index>(count - 1, 1), count}}) {
    if (part.empty()) continue;
    const Cell cell = moved(first, space.dimensions - 1, part.begin);
    const double* gain = step.gains.data();
    for (const Coupling& coupling : components[component].couplings) {
      const auto values = [&](const Cell& from) {
        const std::optional<Index> number = space.find(from);
        return number ? &view.at(coupling.component, *number) : nullptr;
      };
      const std::array<Cell, 2> coupled = coupled_cells(component, coupling, cell);
      const double *high = values(coupled[0]), *low = values(coupled[1]);
      for (Index i = 0; i < part.size(); ++i)
        sums[to_size(part.begin + i)] += *gain * ((high ? high[i] : 0) - (low ? low[i] : 0));
      ++gain;
    }
  }
  return sums;
}

NodeStep StaggeredGrid::step(const double* row, std::size_t component) const {
  const yee::Medium own = medium(row, component);
  const double* extras = row + (component + 1) * block_ - StaggeredRows::block_extras;
  const bool leads = components[component].leads;
  const yee::Cell cell(own, dt, 1);
  const double gain = leads ? cell.e_gain : cell.h_gain;
  NodeStep step{cell,
                {},
                leads ? cell.e_kept : cell.h_kept,
                gain,
                own[leads ? yee::permittivity : yee::permeability] * extras[0],
                extras[0]};
  for (std::size_t k = 0; gain > 0 && k < 3; ++k)
    step.gains[k] = gain * gain_factor * extras[1 + k];
  return step;
}

bool StaggeredGrid::holds(std::size_t axis, int side) const {
  return wall_holds(space.axes[axis], side);
}

}  // namespace lockstep::multidim
