#include <fmt/core.h>

#include <fstream>
#include <iostream>

#include "app/commands/commands.hpp"
#include "app/json.hpp"
#include "app/output/export_csv.hpp"

namespace lockstep {

ExitStatus export_command(const Arguments& arguments) {
  namespace fs = std::filesystem;
  const std::string& output = arguments.output;
  if (output.empty()) {
    if (arguments.json)
      throw InputError("with --json the table cannot go to stdout; name a file with -o");
    export_csv(arguments.input, arguments.second, std::cout);
    return ExitStatus::done;
  }
  std::error_code ignored;
  if (fs::equivalent(output, arguments.input, ignored)) {
    throw InputError(fmt::format("{} is the file being read; name another with -o", output));
  }
  if (fs::exists(output, ignored) && !arguments.force) {
    throw InputError(
        fmt::format("{} exists; name another file, or replace it with --force", output));
  }
  const std::string draft = output + ".partial";
  std::ofstream out(draft, std::ios::binary);
  if (!out)
    throw InputError(
        fmt::format("cannot write {}; name a file in a folder that you can write to", output));
  try {
    export_csv(arguments.input, arguments.second, out);
    out.close();
    if (!out)
      throw RunError(fmt::format("could not write {}; check the space on its disk", output));
    fs::rename(draft, output);
  } catch (...) {
    fs::remove(draft, ignored);
    throw;
  }
  if (arguments.json) print_json({{"output", output}});
  return ExitStatus::done;
}

}  // namespace lockstep
