// Reads the command line.
#pragma once

#include <functional>

#include "app/arguments.hpp"
#include "engine/ranks.hpp"

namespace lockstep {

// Fills `arguments` and returns what to do with them, which may be to print help. Throws InputError
// for bad usage.
std::function<ExitStatus(Ranks&)> parse_command_line(int count, char** words, Arguments& arguments);

}  // namespace lockstep
