// Modules: parts of Lockstep whose libraries a machine may lack.
#pragma once

#include <string>

namespace lockstep {

// Loads ../lib/lockstep/NAME.so, relative to the executable, for good, and returns the address of
// `symbol` in it. Throws RunError with the reason if it cannot.
void* load_module_symbol(const std::string& name, const char* symbol);

}  // namespace lockstep
