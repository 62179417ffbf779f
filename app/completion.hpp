// Scripts that complete commands and flags in a shell.
#pragma once

#include <string>
#include <vector>

namespace lockstep {

struct CommandOutline {
  std::string name, purpose;
  std::vector<std::string> flags;
};

// Throws InputError unless `shell` is bash, zsh or fish.
std::string completion_script(const std::string& shell,
                              const std::vector<CommandOutline>& commands);

}  // namespace lockstep
