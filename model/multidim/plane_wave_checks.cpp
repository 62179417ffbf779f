// Refuses the input that a plane wave rules out.
#include <fmt/format.h>

#include "model/multidim/plane_wave.hpp"
#include "model/multidim/start.hpp"

namespace lockstep::multidim {

void check_walls_of_plane_wave(const Space& space) {
  const Problem& problem = *space.problem;
  for (std::size_t a = 0; problem.plane_wave() && a < space.dimensions; ++a) {
    const Axis& axis = space.axes[a];
    const bool wants_periodic = problem.spectrum && a > 0;
    const auto absorbs = [](const Wall* wall) {
      return wall && wall->type == Wall::Type::absorbing;
    };
    if (wants_periodic ? axis.periodic : std::ranges::all_of(axis.walls, absorbs)) continue;
    throw problem.error(
        "boundary",
        fmt::format("`{}` needs {} walls along {}; leave them out", problem.plane_wave(),
                    wants_periodic ? "periodic" : "absorbing", axis_names[a]));
  }
}

void check_plane_wave(const Laws& laws) {
  const Problem& problem = *laws.space.problem;
  if (!problem.plane_wave()) return;
  const auto refuse = [&](bool given, const std::string& key, const char* reason) {
    if (given) throw problem.error(key, fmt::format("`{}` {}", problem.plane_wave(), reason));
  };
  refuse(!problem.sources.empty(), "sources", "sets this up itself; leave it out");
  for (const auto& given : given_starts(problem))
    refuse(true, given.second->key, "starts with no fields; leave it out");
  refuse(problem.scattering && !problem.layers.empty(), "layers",
         "needs the same medium all round its shapes; give a slab as a `box`, or use `spectrum`");
  for (const Segment& medium : laws.space.domain.beyond) {
    const std::vector<double>& row = laws.constants[to_size(medium.medium)];
    refuse(row.empty(), key_of(medium.material),
           "needs plain numbers for the medium beyond the grid; let a shape have what varies");
    refuse(medium.from < 0 &&
               !yee::Medium(row.data(), yee::slots_in(laws.quantities - 1)).is_transparent(),
           key_of(medium.material),
           "has no meaning if the incident medium absorbs; make it lossless, and let a shape or a "
           "layer absorb");
  }
}

}  // namespace lockstep::multidim
