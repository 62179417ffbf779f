// What was put on a grid of two or three dimensions, for pictures.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "equations/zone.hpp"

namespace lockstep {

struct MaterialMaps {
  struct Map {
    std::string name, unit;
  };

  std::vector<Map> maps;
  bool stored = false;  // a result leaves them out if they are the same everywhere
  // For each map, the values of some cells.
  std::function<std::vector<std::vector<double>>(const Box& cells)> values = {};
};

}  // namespace lockstep
