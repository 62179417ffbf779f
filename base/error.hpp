// The errors that end a command, and the exit status of each.
#pragma once

#include <stdexcept>
#include <string>

namespace lockstep {

enum class ExitStatus { done = 0, mismatch = 1, bad_input = 2, run_failed = 3 };

// The message gives the cause and then the fix. main prints it once.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

// The command line, the config or a file that it names is wrong.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message) : Error(ExitStatus::bad_input, message) {}
};

// The input is sound, but the machine or the arithmetic could not carry it out.
class RunError : public Error {
 public:
  explicit RunError(const std::string& message) : Error(ExitStatus::run_failed, message) {}
};

}  // namespace lockstep
