#include <algorithm>
#include <set>

#include "api/backends.hpp"
#include "api/outputs.hpp"
#include "api/table.hpp"
#include "base/host.hpp"
#include "validation/ceilings.hpp"
#include "validation/spot_check.hpp"

namespace lockstep::api {
namespace {

// The same steps, with no frames between the first and the last.
Study without_frames(Study study) {
  study.problem = [problem = study.problem](Index variant) {
    Problem bare = problem(variant);
    bare.output = {.every = {},
                   .interval = {},
                   .frames = {},
                   .probe_every = bare.output.probe_every,
                   .fields = false};
    return bare;
  };
  return study;
}

double median_of(const std::vector<Timings>& runs, double Timings::*phase) {
  std::vector<double> times;
  times.reserve(runs.size());
  for (const Timings& timings : runs) times.push_back(timings.*phase);
  std::sort(times.begin(), times.end());
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

// In two or three dimensions, a spot's cone soon covers the whole grid. Where `reference` would
// take minutes over that, the host's plain kernel stands in for it.
std::string checker_of(const RunPlan& plan) {
  const bool too_long = plan.first().scheme.axes() > 1 && !SpotCheck::takes_all(plan);
  return too_long ? host_backend() : "reference";
}

// Thrown when the caller asks to stop.
struct Interruption : std::exception {};

// Times one plan on any number of machines, and checks that all of them get the same result.
class Benchmark {
 public:
  Benchmark(const RunPlan& plan, int repeats, const Callbacks& callbacks)
      : plan_(plan),
        repeats_(repeats),
        callbacks_(callbacks),
        checker_(checker_of(plan)),
        check_(plan, first_device(checker_)) {}

  BenchRow measure(const std::string& backend, const Machine& machine) {
    BenchRow row{backend, machine.description(), machine.streams};
    Timings warm_up;
    std::vector<Timings> timed;
    try {
      for (int repeat = 0; repeat <= repeats_ && row.identical; ++repeat) {
        // A run is timed in one go, unless it is so long that pauses to be stopped cost nothing.
        const RunOutcome outcome = run(machine, check_, repeat == 0 || warm_up.stepping > 2);
        (repeat == 0 ? warm_up : timed.emplace_back()) = outcome.timings;
        row.identical = is_right(outcome);
      }
    } catch (const NonFiniteError&) {
      if (checksum_.empty()) require_finite_reference();
      row.identical = false;
      warm_up.fuse = machine.fuse;
    }
    row.fuse = warm_up.fuse;
    row.out_of_core = warm_up.visit > 0;
    row.setup = warm_up.setup;
    for (const Timings& timings : timed)
      row.times.push_back(row.identical ? timings.stepping : BenchRow::unknown);
    if (!row.identical) return row;

    row.median = median_of(timed, &Timings::stepping);
    row.fastest = *std::min_element(row.times.begin(), row.times.end());
    row.slowest = *std::max_element(row.times.begin(), row.times.end());
    row.upload = median_of(timed, &Timings::upload);
    row.download = median_of(timed, &Timings::download);
    row.rate = warm_up.updates / row.median;
    return row;
  }

  // The plain kernel's rate comes from a row that timed it, or else from a run of its own. That
  // may be a hundred times slower than the others, so it is stopped after half a second.
  double plain_rate(std::span<const BenchRow> rows, Machine machine) const {
    for (const BenchRow& row : rows) {
      if (row.fuse == 1) return row.rate;
    }
    if (!rows.front().identical) return BenchRow::unknown;
    machine.streams = static_cast<int>(rows.front().streams);
    machine.fuse = 1;
    double deadline = 0;
    NullStore store;
    const auto late = [&] {
      if (deadline == 0) deadline = clock_seconds() + 0.5;
      return clock_seconds() > deadline;
    };
    const Timings timings =
        Simulation(plan_, machine, {.checkpoint = {}, .should_stop = late, .on_progress = {}})
            .run(&store)
            .timings;
    return timings.updates / timings.stepping;
  }

  std::string coverage() const { return check_.coverage(); }
  const std::string& checker() const { return checker_; }

 private:
  RunOutcome run(const Machine& machine, Store& store, bool paced) const {
    RunProgress progress{.updates_total = plan_.updates_left(),
                         .may_end_early = plan_.may_end_early()};
    const auto report = [&](double done, double until_progress) {
      progress.updates_done = done;
      progress.until_progress = until_progress;
      callbacks_.on_progress(progress);
    };
    report(0, 0);
    RunOutcome outcome =
        Simulation(plan_, machine, {{}, callbacks_.should_stop, report, paced}).run(&store);
    progress.ended = true;
    report(outcome.timings.updates, 0);
    if (outcome.interrupted || callbacks_.should_stop()) throw Interruption();
    return outcome;
  }

  // The reference may see only some cells, so all are also compared with the first good run's.
  bool is_right(const RunOutcome& outcome) {
    if (!check_.passed()) return false;
    if (checksum_.empty()) checksum_ = outcome.progress.checksum;
    return outcome.progress.checksum == checksum_;
  }

  // Throws if it is the problem that overflows, and not the backend that is wrong.
  void require_finite_reference() const {
    NullStore store;
    run(open_machine(require_backend("reference"), {}, solo()), store, true);
  }

  const RunPlan& plan_;
  int repeats_;
  const Callbacks& callbacks_;
  std::string checker_;
  SpotCheck check_;
  std::string checksum_;
};

// The host has one pair of ceilings, whichever backend drives it, and `cpu` measures them best.
void add_ceilings(std::span<BenchRow> rows, const Machine& machine, const RunOptions& options,
                  const Scheme& scheme) {
  const auto device = machine.is_host() ? first_device(host_backend()) : machine.devices.front();
  // The measurement splits this memory into two buffers.
  const Index memory = 2 * std::min(device->free_memory() / 2, device->largest_buffer());
  const Ceilings one = measure_ceilings(*device, memory, scheme.precision);
  const auto devices = static_cast<double>(
      std::max<std::size_t>(std::set(options.devices.begin(), options.devices.end()).size(), 1));
  for (BenchRow& row : rows) {
    row.bandwidth_ceiling =
        devices * one.bytes_per_s / real(2 * StateLayout(scheme, {0, 1}).bytes() / scheme.plane());
    if (one.operations_per_s > 0)
      row.arithmetic_ceiling =
          devices * one.operations_per_s / operations_per_update(scheme.update);
  }
}

}  // namespace

bool BenchResult::all_identical() const {
  return std::all_of(rows.begin(), rows.end(), [](const BenchRow& row) { return row.identical; });
}

Table BenchResult::table() const {
  return {column("backend", rows, &BenchRow::backend),
          column("device", rows, &BenchRow::device),
          column("streams", rows, &BenchRow::streams),
          column("fuse", rows, &BenchRow::fuse),
          column("median_s", rows, &BenchRow::median, "s"),
          column("min_s", rows, &BenchRow::fastest, "s"),
          column("max_s", rows, &BenchRow::slowest, "s"),
          column("updates_per_s", rows, &BenchRow::rate, "1/s"),
          column("identical", rows, &BenchRow::identical),
          column("setup_s", rows, &BenchRow::setup, "s"),
          column("upload_s", rows, &BenchRow::upload, "s"),
          column("download_s", rows, &BenchRow::download, "s"),
          column("times_s", rows, &BenchRow::times, "s"),
          column("ratio_to_plain", rows, &BenchRow::ratio_to_plain),
          column("bandwidth_ceiling", rows, &BenchRow::bandwidth_ceiling, "1/s"),
          column("arithmetic_ceiling", rows, &BenchRow::arithmetic_ceiling, "1/s"),
          column("out_of_core", rows, &BenchRow::out_of_core),
          column("interpreted", rows, &BenchRow::interpreted)};
}

BenchResult bench(const BenchRequest& request) try {
  if (request.repeats < 1) throw InputError("there are no repeats to time; give 1 or more");
  const Config& config = request.config;
  require_room(config.study, config.run, solo());
  const RunPlan plan(without_frames(config.study));
  if (plan.most_steps() == 0)
    throw plan.first().problem->error("time", "there are no steps to time; give some");
  const Workload workload = workload_of(plan);
  BackendSelection backends = select_backends(request.backends, config.run, {workload});
  if (backends.available.empty() && request.backends.wanted.empty())
    backends.available = {"reference"};
  const Output report{
      request.output.file_or(std::filesystem::path(config.output).replace_extension(".bench.h5")),
      request.output.force};
  const ReportLock lock(report, config.inputs, request.callbacks);
  const std::vector<int> all_streams =
      request.streams.empty() ? std::vector{config.run.streams} : request.streams;
  const std::vector<Index> fuses =
      request.fuses.empty() ? std::vector{config.run.fuse} : request.fuses;

  BenchResult result{.skipped = backends.skipped, .repeats = request.repeats};
  // It is made after the first machine, which sets the number of threads that it may use.
  std::optional<Benchmark> benchmark;
  for (const std::string& name : backends.available) {
    Machine machine = open_machine(require_backend(name), config.run, solo(), workload);
    if (!benchmark) benchmark.emplace(plan, request.repeats, request.callbacks);
    std::vector<BenchRow> rows;
    for (const int streams : all_streams) {
      for (const Index fuse : fuses) {
        machine.streams = streams;
        machine.fuse = fuse;
        rows.push_back(benchmark->measure(name, machine));
      }
    }
    const double plain_rate = benchmark->plain_rate(rows, machine);
    for (BenchRow& row : rows) {
      row.ratio_to_plain = row.rate / plain_rate;
      row.interpreted = !plan.first().scheme.update.is_compiled_ahead() &&
                        !require_backend(name).compiles_updates();
    }
    add_ceilings(rows, machine, config.run, plan.first().scheme);
    result.rows.insert(result.rows.end(), rows.begin(), rows.end());
  }
  if (!benchmark) return result;

  result.checked = benchmark->coverage();
  result.checker = benchmark->checker();
  result.output = lock.file();
  write_report(lock, {"/bench", {}, config.resolved, result.table(), {}});
  return result;
} catch (const Interruption&) {
  return {.interrupted = true};
}

}  // namespace lockstep::api
