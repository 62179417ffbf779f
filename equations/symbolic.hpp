// Point updates traced with symbols in place of numbers.
#pragma once

#include <string>

#include "equations/scheme.hpp"

namespace lockstep {

// One stage as C statements over `real cell[]`, `const real near[]` and `const real c[]`.
struct StageSource {
  int reads, left, right;  // as in Stage
  std::string statements;
};
std::vector<StageSource> trace_stages(Update update);

// Additions, multiplications and fused multiply-adds for one cell and step, counting once what
// neighbours share.
int operations_per_update(Update update);

}  // namespace lockstep
