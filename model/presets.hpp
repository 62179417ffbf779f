// Named optical materials, from published fits. Frequencies and wavelengths are in SI.
#pragma once

#include <string>
#include <vector>

#include "model/problem.hpp"

namespace lockstep {

// The permittivity is 1 plus the poles.
struct Preset {
  std::string name;
  std::string source;
  double shortest, longest;  // the vacuum wavelengths between which the fit holds
  std::vector<Pole> poles;
};

// Null if there is no such preset.
const Preset* find_preset(const std::string& name);

}  // namespace lockstep
