// What the files of heat conduction share.
#pragma once

#include "model/heat/balance.hpp"
#include "model/heat/network.hpp"

namespace lockstep::heat {

// The columns of the mesh's table. A face's conductivity is its conductance times the spacing.
enum Column { capacity, left_conductivity, right_conductivity, heating, columns };

// A constant temperature outside a wall is held by ghost cells. One that varies is a source in the
// cells at the wall, which otherwise see 0 beyond it. So is a flux.
struct WallCondition {
  Wall::Type type = Wall::Type::insulated;
  double film = infinity;  // the resistance from the wall to what lies outside
  std::optional<double> ghost = {};
  int signal = -1;
};

// Appends the wall's signal, if it needs one. Throws InputError if its `h` is negative.
WallCondition condition_of(const Problem& problem, const Wall& wall, std::vector<Signal>& signals);

// The laws that give the quantities of HeatNetwork. Adds the sheets to the domain's contacts.
std::vector<MaterialLaw> make_laws(const Problem& problem, Domain& domain,
                                   std::vector<std::string>& warnings);

std::shared_ptr<const Diagnostics> make_diagnostics(const Discretisation& parts,
                                                    HeatNetwork network, Balance balance);

}  // namespace lockstep::heat
