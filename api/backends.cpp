#include "api/backends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/host.hpp"
#include "engine/split/placement.hpp"
#include "validation/conformance.hpp"

namespace lockstep::api {
namespace {

std::string gpu_or_host_backend(const RunOptions& options, const Workload& workload) {
  for (const char* name : backend_names) {
    const Backend* backend = find_backend(name).backend;
    if (backend && !backend->devices().front().is_host &&
        why_unsupported(*backend, options, workload).empty())
      return name;
  }
  return host_backend();
}

// Why a backend can do none of the workloads, or an empty string.
std::string why_unusable(const std::string& name, const RunOptions& options,
                         const std::vector<Workload>& workloads) {
  const BackendStatus& status = find_backend(name);
  if (!status.backend) return status.reason;
  std::string first_reason;
  for (const Workload& workload : workloads) {
    const std::string reason = why_unsupported(*status.backend, options, workload);
    if (reason.empty()) return "";
    if (first_reason.empty()) first_reason = reason;
  }
  return first_reason;
}

}  // namespace

std::vector<BackendInfo> devices() {
  std::vector<BackendInfo> backends;
  for (const char* name : backend_names) {
    const BackendStatus& status = find_backend(name);
    backends.push_back({name, status.backend != nullptr, status.reason});
    if (!status.backend) continue;
    for (const DeviceInfo& device : status.backend->devices())
      backends.back().devices.push_back(device.name);
  }
  return backends;
}

std::string host_backend() { return find_backend("cpu").backend ? "cpu" : "reference"; }

Workload workload_of(const RunPlan& plan) {
  Workload workload{.precision = plan.first().scheme.precision};
  for (const Variant& variant : plan.variants()) workload.updates.insert(variant.update);
  return workload;
}

std::string choose_backend(const RunOptions& options, const RunPlan& plan) {
  if (options.backend != "auto") return options.backend;
  // A GPU takes some tenths of a second to start, in which a core does this many operations.
  constexpr double operations_to_start = 6e9;
  // A step on a GPU takes at least 0.1 us, in which a core does this many operations.
  constexpr double operations_a_step = 3000;
  const double operations = operations_per_update(plan.variant(0).update);
  const bool worth_a_gpu = plan.updates_left() * operations > operations_to_start &&
                           static_cast<double>(plan.cells()) * operations > operations_a_step;
  return worth_a_gpu || !options.devices.empty() ? gpu_or_host_backend(options, workload_of(plan))
                                                 : host_backend();
}

Machine open_checked_machine(const std::string& backend, const RunOptions& options, Ranks& ranks,
                             const RunPlan& plan) {
  Machine machine = open_machine(require_backend(backend), options, ranks, workload_of(plan));
  if (!require_backend(backend).compiles_updates() || backend == host_backend()) return machine;
  std::set<Update> checked;
  for (Index number = 0; number < plan.layout().variants; ++number) {
    const Update& update = plan.variant(number).update;
    if (update.is_compiled_ahead() || !checked.insert(update).second) continue;
    Device& device = *machine.devices.front();
    const std::string fault = check_kernel(plan.model(number)->scheme, options.fuse, device,
                                           *first_device(host_backend()));
    if (fault.empty()) continue;
    throw RunError(fmt::format(
        "the {} compiler made a wrong kernel of this update for {}: in a trial, {}. Use {}another "
        "backend, or another version of the driver and its compiler",
        backend, device.info().name, fault, options.fuse == 1 ? "" : "--fuse 1, "));
  }
  return machine;
}

void require_room(const Study& study, const RunOptions& options, Ranks& ranks) {
  Scheme least;
  try {
    least = least_scheme(study.problem(0));
    Scheme last = least_scheme(study.problem(study.variants() - 1));
    if (last.cells * last.plane() > least.cells * least.plane()) least = std::move(last);
  } catch (const InputError&) {
    return;  // Lowering reports it, with the variant's name.
  }
  // Opening a device takes a while, so this is skipped for a grid that is small or fits the host.
  const double needed = device_bytes(least, least.cells / ranks.size) * ranks.local_size;
  constexpr Index quickly_lowered = 1 << 22;
  if (least.cells * least.plane() < quickly_lowered ||
      ranks.maximum(needed > real(free_host_memory())) == 0)
    return;
  const Workload workload{{least.update}, least.precision};
  const std::string backend =
      options.backend == "auto" ? gpu_or_host_backend(options, workload) : options.backend;
  place(least, 1, open_machine(require_backend(backend), options, ranks, workload));
}

std::shared_ptr<Device> first_device(const std::string& backend) {
  const int first = 0;
  return require_backend(backend).open({&first, 1}).front();
}

BackendSelection select_backends(const BackendRequest& request, const RunOptions& options,
                                 const std::vector<Workload>& workloads) {
  std::vector<std::string> names = request.wanted;
  std::vector<std::string> required = request.required;
  if (names.empty() && options.backend != "auto") required.push_back(options.backend);
  if (names.empty() && options.backend == "auto")
    names.assign(backend_names.begin(), backend_names.end() - 1);
  const std::size_t optional = names.size();
  names.insert(names.end(), required.begin(), required.end());

  BackendSelection found;
  for (auto name = names.begin(); name != names.end(); ++name) {
    for (char& c : *name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    const bool is_required = to_size(name - names.begin()) >= optional;
    if (is_required) require_backend(*name);
    const std::string reason = why_unusable(*name, options, workloads);
    if (is_required && !reason.empty()) throw RunError(reason);
    if (std::find(names.begin(), name, *name) != name) continue;
    if (reason.empty()) {
      found.available.push_back(*name);
    } else {
      found.skipped.push_back({*name, reason});
    }
  }
  return found;
}

}  // namespace lockstep::api
