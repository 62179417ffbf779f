// The kernels of each instruction set.
#pragma once

#include <string>
#include <vector>

#include "backends/tiling/work.hpp"

namespace lockstep {

using TileKernel = void (*)(const Work& work, Index tile);

struct CpuTarget {
  std::string name;
  TileKernel (*kernel)(Update update, Precision precision, bool plain);
  // Returns the number of operations done.
  double (*burn)(Precision precision, void* sink);
};

// Those that this processor runs, the best first.
std::vector<CpuTarget> supported_cpu_targets();

}  // namespace lockstep
