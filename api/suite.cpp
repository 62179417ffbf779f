#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "api/backends.hpp"
#include "api/outputs.hpp"
#include "api/table.hpp"
#include "validation/conformance.hpp"
#include "validation/memory_store.hpp"
#include "validation/synthetic.hpp"

namespace lockstep::api {
namespace {

void add_skipped(const SkippedBackend& skip, std::vector<SkippedBackend>& skipped) {
  const auto is_same = [&](const SkippedBackend& other) {
    return other.name == skip.name && other.reason == skip.reason;
  };
  if (std::none_of(skipped.begin(), skipped.end(), is_same)) skipped.push_back(skip);
}

// Adds a row for each group of conformance cases. A device that lacks a case's precision takes the
// case in the other one, so that all its kernels are still tried.
void add_conformance_rows(const std::string& name, int index, Device& device, SuiteResult& result) {
  const auto is_supported = [&](const SyntheticSpec& spec) {
    const std::string reason =
        require_backend(name).why_unsupported(index, spec.update, spec.precision);
    if (!reason.empty()) add_skipped({name, reason}, result.skipped);
    return reason.empty();
  };
  struct Group {
    int cases = 0;
    int failed = 0;
    std::string first_fault;
  };
  std::map<std::string, Group> groups;
  const std::shared_ptr<Device> reference = first_device("reference");
  for (ConformanceCase& test : conformance_cases(false)) {
    if (!is_supported(test.spec)) {
      Precision& precision = test.spec.precision;
      precision = precision == Precision::f64 ? Precision::f32 : Precision::f64;
      if (!is_supported(test.spec)) continue;
    }
    Group& group = groups[test.group];
    ++group.cases;
    const std::string fault = check_conformance(test, device, *reference);
    if (!fault.empty() && group.failed++ == 0) group.first_fault = test.describe() + ": " + fault;
  }
  for (const auto& [title, group] : groups) {
    result.rows.push_back(
        {{title, fmt::format("of {} cases, those that differ from reference", group.cases),
          static_cast<double>(group.failed), 0, group.failed == 0},
         name,
         group.first_fault});
  }
}

void add_physics_rows(const std::string& name, const Machine& machine,
                      std::vector<SuiteRow>& rows) {
  const ExampleRunner runner = [&](const std::string& example,
                                   const std::vector<std::string>& overrides) {
    const RunPlan plan(load_example(example, overrides).study);
    return ExampleRun{plan.model(0), run_in_memory(plan, machine).datasets};
  };
  for (const Finding& finding : check_physics(runner)) rows.push_back({finding, name, ""});
}

}  // namespace

Index SuiteResult::failures() const {
  return std::count_if(rows.begin(), rows.end(), [](const SuiteRow& row) { return !row.passed; });
}

Table SuiteResult::table() const {
  return {column("backend", rows, &SuiteRow::backend),   column("case", rows, &SuiteRow::name),
          column("quantity", rows, &SuiteRow::quantity), column("value", rows, &SuiteRow::value),
          column("limit", rows, &SuiteRow::limit),       column("passed", rows, &SuiteRow::passed),
          column("detail", rows, &SuiteRow::detail)};
}

SuiteResult validate_suite(const SuiteRequest& request) {
  // Any built-in update shows whether a device has a precision.
  const Workload doubles{{Update::heat}, Precision::f64};
  const Workload floats{{Update::heat}, Precision::f32};
  const BackendSelection backends =
      select_backends(request.backends, request.options, {doubles, floats});
  std::optional<ReportLock> lock;
  if (!request.output.file.empty())
    lock.emplace(request.output, std::vector<std::filesystem::path>{}, request.callbacks);
  const auto supports = [&](const std::string& name, const Workload& workload) {
    return why_unsupported(require_backend(name), request.options, workload).empty();
  };

  SuiteResult result{.skipped = backends.skipped};
  for (const std::string& name : backends.available) {
    const Machine machine = open_machine(require_backend(name), request.options, solo(),
                                         supports(name, doubles) ? doubles : floats);
    for (std::size_t i = 0; i < machine.devices.size(); ++i)
      add_conformance_rows(name, machine.indices[i], *machine.devices[i], result);
  }

  // The conformance cases show that the backends agree, so the physics needs only one of them.
  // It must also run users' updates, which `cuda` cannot without NVRTC.
  const Workload custom{{synthetic_update(Precision::f64, 1, true)}, Precision::f64};
  const bool only_one =
      backends.available.size() == 1 && supports(backends.available.front(), custom);
  const std::string name = only_one ? backends.available.front() : host_backend();
  RunOptions options = request.options;
  if (!only_one) options.devices.clear();
  add_physics_rows(name, open_machine(require_backend(name), options, solo(), doubles),
                   result.rows);

  if (lock) write_report(*lock, {"/suite", {}, "", result.table(), {}});
  return result;
}

}  // namespace lockstep::api
