#include "api/backends.hpp"
#include "api/outputs.hpp"
#include "api/table.hpp"

namespace lockstep::api {

Table ConvergeResult::table() const {
  using Row = ConvergenceRow;
  if (rows.empty()) return {};
  const auto changes = [](const Row& row) { return std::vector{row.change[0], row.change[1]}; };
  return {column("quantity", rows, &Row::quantity), column("unit", rows, &Row::unit),
          column("order", rows, &Row::order), column("error", rows, &Row::error),
          column("change", rows, changes)};
}

ConvergeResult converge(const ConvergeRequest& request) {
  const Config& config = request.config;
  require_room(config.study, config.run, solo());
  const RunPlan plan(config.study);
  std::optional<ReportLock> lock;
  if (!request.output.file.empty()) lock.emplace(request.output, config.inputs, request.callbacks);
  request.callbacks.warn(plan.warnings().lines());
  const Machine machine =
      open_checked_machine(choose_backend(config.run, plan), config.run, solo(), plan);
  ConvergeResult result{study_convergence(config.study, machine)};
  if (!result.doubt.empty()) request.callbacks.warn({result.doubt});
  if (lock) write_report(*lock, {"/converge", {}, config.resolved, result.table(), {}});
  return result;
}

}  // namespace lockstep::api
