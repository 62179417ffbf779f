// Monitors in one dimension.
#include "model/monitors/monitors.hpp"

#include "model/yee/yee.hpp"

namespace lockstep::yee {

void add_monitors(const YeeScheme& scheme, Discretisation& parts) {
  const Mesh& mesh = scheme.mesh;
  monitors::Lattice lattice{
      .problem = mesh.materials->shared_problem(),
      .axes = {},
      .components = {{"E", 0, {{h_field, 0, -1}}, true}, {"H", 1, {{e_field, 0, -1}}, false}},
      .fields = fields_of(mesh.problem()),
      .dt = parts.clock.dt};
  multidim::Axis& axis = lattice.axes[0] = {mesh.grid, mesh.periodic(), {}, mesh.cells};
  for (const Side side : {Side::left, Side::right}) {
    const End end = end_at(mesh.problem(), side);
    const auto number = static_cast<std::size_t>(side);
    lattice.parities[0][number] = end == End::zero_e ? -1 : 1;
    if (end == End::layer)
      axis.absorbers[number] = number == 0 ? -mesh.cells.begin : mesh.cells.end - mesh.grid.cells;
  }
  monitors::add_monitors(lattice, parts.recording, parts.cadences, parts.warnings);
}

}  // namespace lockstep::yee
