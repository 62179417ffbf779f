#include "model/problem.hpp"

namespace lockstep {

std::vector<std::string> preset_names() { return {"gold", "silver", "fused_silica"}; }

}  // namespace lockstep
