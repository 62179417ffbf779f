#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <new>

#include "app/command_line.hpp"
#include "app/console.hpp"
#include "app/output.hpp"
#include "app/signals.hpp"
#include "io/results/result_writer.hpp"

namespace lockstep {
namespace {

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return RunError(api::out_of_host_memory);
  } catch (const std::exception& error) {
    return RunError(error.what());
  }
}

// If the program starts with a standard stream closed, the next file that it opens would take that
// number, and messages would be written into it. Writing to this stand-in still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

RunError unwritable_stdout() { return RunError("could not write to stdout; check where it goes"); }

ExitStatus run_program(int count, char** words) {
  Arguments arguments;
  Ranks* ranks = &solo();
  try {
    occupy_closed_streams();
    prepare_hdf5();
    // A write beyond `ulimit -f` now fails as on a full disk, and does not kill the process.
    std::signal(SIGXFSZ, SIG_IGN);
    ranks = &join_ranks();
    const ExitStatus status = parse_command_line(count, words, arguments)(*ranks);
    if (std::fflush(stdout) != 0 && !reader_has_gone(errno)) throw unwritable_stdout();
    ranks->finish();
    return status;
  } catch (const std::exception&) {
    const Error error = std::ferror(stdout) != 0 ? unwritable_stdout() : current_error();
    if (!ranks->is_root()) ranks->report(error);
    print_error(error.what());
    if (arguments.json) print_json(error);
    std::fflush(stdout);
    ranks->abort(error.status());
    return error.status();
  }
}

}  // namespace
}  // namespace lockstep

int main(int count, char** words) {
  try {
    return static_cast<int>(lockstep::run_program(count, words));
  } catch (...) {
    // Not even the error could be printed.
    return static_cast<int>(lockstep::ExitStatus::run_failed);
  }
}
