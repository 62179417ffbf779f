#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "api/backends.hpp"
#include "api/outputs.hpp"
#include "api/run_parts.hpp"
#include "api/table.hpp"

namespace lockstep::api {
namespace {

namespace fs = std::filesystem;

// Holds each backend's result until the report is written. It lies beside the report, since the
// system's temporary folder is often small.
class ScratchFolder {
 public:
  explicit ScratchFolder(const fs::path& report) {
    std::string name = report.string() + ".runs-XXXXXX";
    if (!mkdtemp(name.data()))
      throw RunError(fmt::format("cannot make the folder {}; check the space on its disk", name));
    path_ = name;
  }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  fs::path file(const std::string& backend) const { return path_ / (backend + ".h5"); }

 private:
  fs::path path_;
};

Verdict not_finite(Index cell) {
  return {.agrees = false,
          .identical = false,
          .max_abs_error = std::numeric_limits<double>::infinity(),
          .max_ulp = std::numeric_limits<Index>::max(),
          .first_difference = cell,
          .where = fmt::format("not finite in cell {}", cell)};
}

}  // namespace

bool ValidateResult::all_identical() const {
  return std::all_of(rows.begin(), rows.end(), [](const Verdict& row) { return row.identical; });
}

Table ValidateResult::table() const {
  return with_verdicts({column("backend", rows, &BackendVerdict::backend),
                        column("device", rows, &BackendVerdict::device)},
                       rows);
}

ValidateResult validate(const ValidateRequest& request) {
  Config config = request.config;
  config.checkpoint = {};
  config.compression = 0;
  require_room(config.study, config.run, solo());
  const RunPlan plan(config.study);
  const Workload workload = workload_of(plan);
  const BackendSelection backends = select_backends(request.backends, config.run, {workload});
  const Output report{
      request.output.file_or(fs::path(config.output).replace_extension(".validation.h5")),
      request.output.force};
  const ReportLock lock(report, config.inputs, request.callbacks);
  request.callbacks.warn(plan.warnings().lines());
  request.callbacks.on_ready();
  const ScratchFolder scratch(lock.file());

  std::vector<std::string> names{"reference"};
  std::copy_if(backends.available.begin(), backends.available.end(), std::back_inserter(names),
               [](const std::string& name) { return name != "reference"; });
  // The reference runs in one piece, so that it checks the other backends' splits too.
  RunOptions unsplit;
  unsplit.threads = config.run.threads;

  ValidateResult result{.skipped = backends.skipped, .output = lock.file()};
  std::vector<FinalFields> finals;
  for (const std::string& name : names) {
    const bool is_reference = name == "reference";
    const Machine machine =
        open_machine(require_backend(name), is_reference ? unsplit : config.run, solo(), workload);
    Verdict verdict;
    try {
      const OutputLock file(scratch.file(name), {}, true);
      if (run_and_store({config, plan, name, machine, &file}, request.callbacks).interrupted)
        return {.interrupted = true};
      if (!is_reference) verdict = compare({scratch.file("reference"), scratch.file(name)}).overall;
      finals.push_back({name, scratch.file(name)});
    } catch (const NonFiniteError& error) {
      if (is_reference) throw;
      verdict = not_finite(error.cell());
    }
    result.rows.push_back({verdict, name, machine.description()});
  }

  const Attributes attributes{{"equation", name_of(plan.first().problem->equation)},
                              {"precision", name_of(plan.first().scheme.precision)}};
  write_report(lock, {"/validation", attributes, config.resolved, result.table(), finals});
  return result;
}

}  // namespace lockstep::api
