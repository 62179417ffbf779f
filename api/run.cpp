#include <fmt/format.h>

#include <algorithm>

#include "api/backends.hpp"
#include "api/outputs.hpp"
#include "api/run_parts.hpp"
#include "base/host.hpp"
#include "model/fit_checks.hpp"

namespace lockstep::api {
namespace {

namespace fs = std::filesystem;

fs::path picture_of(const fs::path& output) { return fs::path(output).replace_extension(".png"); }

// Neither the picture nor the trace may replace an input, or another file of the run.
void check_side_files(const RunRequest& request, const fs::path& output) {
  std::vector<fs::path> taken = request.config.inputs;
  taken.insert(taken.end(), {output, partial_path(output), checkpoint_path(output),
                             old_checkpoint_path(output)});
  if (request.plot) {
    refuse_same_file("the picture", picture_of(output), taken);
    require_drawable({picture_of(output), request.output.force});
    taken.push_back(picture_of(output));
  }
  if (!request.trace.empty()) check_trace_file({request.trace, request.output.force}, taken);
}

std::vector<std::string> early_warnings(const RunRequest& request, const RunPlan& plan,
                                        const fs::path& output) {
  std::vector<std::string> warnings = plan.warnings().lines();
  for (const auto& [file, format] : {std::pair(output, "HDF5"), std::pair(request.trace, "JSON")})
    std::ranges::copy(name_warnings(file, format), std::back_inserter(warnings));
  if (!request.resume && fs::exists(checkpoint_path(output))) {
    warnings.push_back(
        fmt::format("this run starts afresh; --resume would continue from {}, which becomes {} "
                    "if this run saves one, and goes when this run completes",
                    checkpoint_path(output).string(), old_checkpoint_path(output).string()));
  }
  return warnings;
}

RunResult summarise(const RunSetup& setup, const fs::path& output, const RunOutcome& outcome,
                    std::vector<std::string> warnings) {
  const RunPlan& plan = setup.plan;
  const Machine& machine = setup.machine;
  warnings.insert(warnings.end(), outcome.warnings.begin(), outcome.warnings.end());
  return {.interrupted = outcome.interrupted,
          .output = outcome.interrupted ? partial_path(output) : output,
          .checkpoint = outcome.interrupted ? checkpoint_path(output) : fs::path(),
          .checksum = outcome.progress.checksum,
          .backend = setup.backend,
          .device = machine.description(),
          .ranks = machine.ranks->size,
          .devices = std::ssize(machine.devices),
          .device_memory = machine.memory,
          .sweep = plan.layout().sweep,
          .variants = plan.layout().variants,
          .cells = plan.first().cells(),
          .shape = shape_of(plan.first().axes()),
          .total_cells = plan.cells(),
          .steps = outcome.progress.steps,
          .dt = plan.first().timeline.cadence.dt,
          .timings = outcome.timings,
          .notes = outcome.notes,
          .warnings = std::move(warnings),
          .fits = distinct_fits(*plan.first().problem)};
}

}  // namespace

RunResult run(const RunRequest& request) {
  const double began = clock_seconds();
  const Config& config = request.config;
  const Callbacks& callbacks = request.callbacks;
  const bool is_root = request.ranks->is_root();
  const bool traced = is_root && !request.trace.empty();
  const fs::path output = request.in_memory ? "" : request.output.file_or(config.output);
  if (request.in_memory && request.resume)
    throw InputError("a run that writes no file has nothing to resume; give its output");
  require_same_request(request, output);

  const std::unique_ptr<ResumePoint> resumed =
      request.resume ? open_earlier_run(output, config) : nullptr;
  require_room(config.study, config.run, *request.ranks);
  const RunPlan plan(config.study, resumed.get());
  require_same_plan(*request.ranks, plan);

  // Rank 0 writes every file, and finds out whether it can before any time goes into stepping.
  std::optional<OutputLock> lock;
  std::vector<std::string> warnings;
  std::shared_ptr<ResultContents> contents;
  if (request.in_memory) {
    contents = std::make_shared<ResultContents>();
    warnings = plan.warnings().lines();
  } else if (is_root) {
    check_side_files(request, output);
    lock.emplace(output, config.inputs, request.output.force);
    warnings = early_warnings(request, plan, output);
  }
  callbacks.warn(warnings);

  Trace trace;
  const std::string backend = choose_backend(config.run, plan);
  Machine machine = open_checked_machine(backend, config.run, *request.ranks, plan);
  if (traced) machine.trace = &trace;
  const RunSetup setup{config,        plan,          backend, machine, lock ? &*lock : nullptr,
                       resumed.get(), contents.get()};
  const RunOutcome outcome = run_and_store(setup, callbacks);
  if (!is_root) return {.interrupted = outcome.interrupted};

  callbacks.warn(outcome.warnings);
  RunResult result = summarise(setup, output, outcome, std::move(warnings));
  result.contents = contents;
  if (traced) {
    write_trace_file(request.trace, trace);
    if (trace.is_full())
      callbacks.on_warning("the trace holds only the first million spans; trace a shorter run");
    result.overlap = trace.overlap();
  }
  if (request.plot && !outcome.interrupted)
    result.picture = plot(output, {picture_of(output), request.output.force});
  result.total_seconds = clock_seconds() - began;
  return result;
}

}  // namespace lockstep::api
