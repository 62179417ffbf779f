// What a person at the terminal sees. Results go to stdout, and all else to stderr.
#pragma once

#include <string>
#include <vector>

#include "app/arguments.hpp"

namespace lockstep {

using TextRows = std::vector<std::vector<std::string>>;

// Whether results are to be printed as text.
inline bool wants_text(const Arguments& arguments) { return !arguments.json && !arguments.quiet; }

// In aligned columns. A row's last cell may be of any width.
void print_table(const TextRows& rows);
void print_warnings(const std::vector<std::string>& warnings);
void print_error(const std::string& message);

// A bar on a terminal, and a line now and then in a log. A short run shows neither.
class ProgressMeter {
 public:
  // With `until`, `updates` is only a cap.
  ProgressMeter(double updates, bool is_cap);
  ~ProgressMeter();
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;

  void show(double done);

 private:
  double updates_;
  bool is_cap_;
  bool terminal_;
  double start_;
  double next_;
  bool drawn_ = false;
};

}  // namespace lockstep
