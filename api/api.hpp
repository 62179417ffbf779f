// Lockstep's jobs, each a function from a request to plain data. They print nothing, install no
// signal handler and report failure by throwing Error. Call prepare_hdf5 once before the first.
#pragma once

#include <limits>

#include "engine/outcome.hpp"
#include "engine/ranks.hpp"
#include "engine/trace.hpp"
#include "io/config/config.hpp"
#include "io/results/report_writer.hpp"
#include "validation/convergence.hpp"
#include "validation/difference.hpp"
#include "validation/exact/cases.hpp"

namespace lockstep::api {

struct Output {
  std::filesystem::path file = {};  // each request says what an empty path means
  bool force = false;               // whether to replace a file that Lockstep did not write

  std::filesystem::path file_or(const std::filesystem::path& usual) const {
    return file.empty() ? usual : file;
  }
};

// An update is one cell advanced by one step.
struct RunProgress {
  double updates_done = 0;
  double updates_total = 0;
  bool may_end_early = false;  // with `until`, the total is only a cap
  double until_progress = 0;   // from 0 to 1: the share of the decades that `until` asks for
  bool ended = false;          // the run is complete or interrupted, and its file is closed
};

// How a caller follows a job and stops it. Each is called on the caller's thread, and by default
// does nothing. Warnings and progress come only on rank 0.
struct Callbacks {
  // Receives each warning as soon as it is known, so most come before the first step.
  std::function<void(const std::string&)> on_warning = [](const std::string&) {};
  // Called before the job makes files that a kill would leave behind, and before each run once its
  // drivers have loaded. Drivers may replace signal handlers, so this is the time to install them.
  std::function<void()> on_ready = [] {};
  // Called before a run's first step, between its windows of steps, and when it has ended.
  std::function<void(const RunProgress&)> on_progress = [](const RunProgress&) {};
  // Asked between windows of steps. If it returns true, the run saves a checkpoint and ends.
  std::function<bool()> should_stop = [] { return false; };

  void warn(const std::vector<std::string>& warnings) const {
    for (const std::string& warning : warnings) on_warning(warning);
  }
};

// Rows of results as named columns. The HDF5 report and the caller's own output are both made from
// a Table, so each column is named in one place.
using Table = std::vector<ReportColumn>;

// A file of configs/, which is built in.
struct Example {
  std::string name;     // without ".yaml"
  std::string summary;  // the comment on its first line
  std::string text;
};

// In alphabetical order.
const std::vector<Example>& examples();
// The name may end in ".yaml". Throws InputError if there is no such example.
const Example& find_example(const std::string& name);

// Each override has the form "key.path=value".
Config load_example(const std::string& name, const std::vector<std::string>& overrides = {});
// Reads the file of that name or, if there is none, the example.
Config load_config(const std::string& name, const std::vector<std::string>& overrides = {});
// The same, from the path or the tree of a request.
Config load_config(ConfigRequest request);

struct BackendInfo {
  std::string name;
  bool available = false;
  std::string reason;  // why it is not available
  std::vector<std::string> devices = {};
};

// Every backend, with the names of its devices.
std::vector<BackendInfo> devices();

// The backends for a job that tries several. If `wanted` is empty, the job takes the one that its
// RunOptions name or, for `auto`, all but `reference`.
struct BackendRequest {
  std::vector<std::string> wanted = {};    // skipped if unavailable
  std::vector<std::string> required = {};  // added to those, and a RunError if unavailable
};

struct SkippedBackend {
  std::string name, reason;
};

struct RunRequest {
  Config config;
  Output output = {};                // by default the config's own
  bool resume = false;               // continues from the checkpoint, or extends the result
  bool plot = false;                 // also draws the result, as a .png beside it
  std::filesystem::path trace = {};  // if given, a Chrome trace is written there
  Ranks* ranks = &solo();            // every rank makes the same call
  Callbacks callbacks = {};
  // Writes no file, whatever `output` and the config say, and returns RunResult::contents instead.
  // Such a run cannot resume, plot or trace.
  bool in_memory = false;
};

// What a result's file would hold, less its state.
struct ResultContents {
  struct Values {
    Array array;
    std::vector<double> values;  // not yet rounded to the array's type; NaN where it is padded
  };
  Attributes attributes;
  std::string config;
  std::vector<Values> datasets;
};

// On every rank but 0, only `interrupted` is set.
struct RunResult {
  bool interrupted = false;
  std::filesystem::path output = {};      // the partial file, if the run was interrupted
  std::filesystem::path checkpoint = {};  // empty unless it was interrupted
  std::filesystem::path picture = {};     // if one was drawn
  std::string checksum = {};
  std::shared_ptr<ResultContents> contents = {};  // of a complete run in memory

  std::string backend = {}, device = {};
  int ranks = 1;
  Index devices = 1;        // of each rank
  Index device_memory = 0;  // the bytes that each device may hold

  bool sweep = false;
  Index variants = 1;
  Index cells = 0;                // of the first variant
  std::vector<Index> shape = {};  // its cells along each axis
  Index total_cells = 0;          // of all variants
  Index steps = 0;                // the most that any variant reached
  double dt = 0;                  // of the first variant

  Timings timings = {};
  double total_seconds = 0;
  std::optional<Overlap> overlap = {};  // only with a trace
  std::vector<std::string> notes = {}, warnings = {};
  std::vector<FittedMaterial> fits = {};  // of the first variant

  double updates_per_second() const {
    return timings.stepping > 0 ? timings.updates / timings.stepping : 0;
  }
};

// Throws InputError on some rank unless all give the same `settings`, which are lines of the form
// "name = value". The error names the first that differs. Every rank must call it.
void require_same_job(Ranks& ranks, const std::string& settings);

// Runs a config and writes its result. Ranks may differ in the config's `run`, and in nothing else.
RunResult run(const RunRequest& request);

struct CheckRequest {
  Config config;
  std::filesystem::path output = {};  // by default the config's own; it is not written
  // Draws the grid and the fits of indices, into `output` if that names a picture, or else beside
  // it.
  bool plot = false;
  bool force = false;
};

// In a sweep, the grid, dt, steps and frames are the first variant's, and the bytes are for all.
struct CheckResult {
  std::string equation, precision;
  bool sweep = false;
  Index variants = 1;
  std::vector<Grid> axes;
  double dt = 0;
  double dt_limit = 0;  // infinite if every dt is stable
  std::string dt_limit_cause;
  Index steps = 0;
  Index frames = 0;
  bool may_end_early = false;  // with `until`, the steps, frames and file size are only caps
  double memory_bytes = 0;     // on the device
  double file_bytes = 0;
  std::filesystem::path output;
  std::vector<InputTable> tables;
  std::vector<FittedMaterial> fits;
  std::filesystem::path picture;  // if one was drawn
  std::vector<std::string> warnings;
};

// Checks a config and says what a run of it would take, without running it.
CheckResult check(const CheckRequest& request);

// Each of the two is a result. One of them may instead be a .npy file, or "FILE:/path" for a
// dataset of any HDF5 file.
struct CompareRequest {
  std::filesystem::path expected, actual;
  std::optional<Tolerance> tolerance = {};  // without one, only equal bits agree
  // The only dataset to compare. By default an array meets the first field, and a result all.
  std::string dataset = {};
};

// How far one dataset, or a whole file, is from what was expected.
struct Verdict {
  bool agrees = true;  // within the tolerance
  bool identical = true;
  double max_abs_error = 0;
  Index max_ulp = 0;
  Index first_difference = -1;  // the cell, or the last index of a dataset that has no cells
  std::string where = {};       // "u[1, 17]", or why a dataset could not be compared
};

struct DatasetVerdict : Verdict {
  std::string dataset;
};

struct CompareResult {
  Verdict overall;
  std::vector<DatasetVerdict> datasets = {};
  std::string compared = {};  // against an array: which frames and types, in words
};

// Compares two results dataset by dataset, or one dataset with another program's array.
CompareResult compare(const CompareRequest& request);

struct ValidateRequest {
  Config config;
  BackendRequest backends = {};
  Output output = {};  // the report; by default NAME.validation.h5
  Callbacks callbacks = {};
};

struct BackendVerdict : Verdict {
  std::string backend, device;
};

struct ValidateResult {
  bool interrupted = false;               // if so, there are no rows and no report
  std::vector<BackendVerdict> rows = {};  // the first is `reference` itself
  std::vector<SkippedBackend> skipped = {};
  std::filesystem::path output = {};

  bool compared_any() const { return rows.size() > 1; }
  bool all_identical() const;
  Table table() const;
};

// Runs a config on several backends, and compares each one's whole result with `reference`'s.
ValidateResult validate(const ValidateRequest& request);

struct SuiteRequest {
  RunOptions options = {};
  BackendRequest backends = {};
  Output output = {};        // without a file, no report is written
  Callbacks callbacks = {};  // only on_warning is called
};

struct SuiteRow : Finding {
  std::string backend;
  std::string detail;  // the first conformance case of the group that failed
};

struct SuiteResult {
  std::vector<SuiteRow> rows = {};
  std::vector<SkippedBackend> skipped = {};

  Index failures() const;
  Table table() const;
};

// Runs the built-in conformance cases and exact solutions on this machine's devices.
SuiteResult validate_suite(const SuiteRequest& request);

struct BenchRequest {
  Config config;
  BackendRequest backends = {};
  // Every combination of these two is timed. An empty list stands for the config's own value.
  std::vector<int> streams = {};
  std::vector<Index> fuses = {};
  int repeats = 5;     // the timed runs after the warm-up; at least 1
  Output output = {};  // the report; by default NAME.bench.h5
  Callbacks callbacks = {};
};

// One backend with one choice of streams and fuse. Times are in seconds, and rates in updates a
// second. If the result was wrong, the rate and all times but `setup` are NaN.
struct BenchRow {
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  std::string backend, device;
  Index streams = 1;
  Index fuse = 0;
  bool identical = true;
  bool out_of_core = false;
  bool interpreted = false;  // an update that is not compiled ahead, on a backend with no compiler

  std::vector<double> times = {};  // of stepping, in each repeat
  double median = unknown, fastest = unknown, slowest = unknown;
  double setup = 0;                             // in the warm-up
  double upload = unknown, download = unknown;  // medians

  double rate = unknown;
  double ratio_to_plain = unknown;  // the plain kernel takes one step in each pass
  double bandwidth_ceiling = unknown, arithmetic_ceiling = unknown;
};

// If every backend was skipped, there are no rows, `checked` and `output` are empty, and no report
// is written.
struct BenchResult {
  bool interrupted = false;  // if so, there are no rows and no report either
  std::vector<BenchRow> rows = {};
  std::vector<SkippedBackend> skipped = {};
  int repeats = 0;
  std::string checked = {};  // how many cells were compared with the checker's
  std::string checker = {};  // `reference`, or for a large grid in 2D or 3D, a host's backend
  std::filesystem::path output = {};

  bool all_identical() const;
  Table table() const;
};

// Times backends side by side, and checks each one's result before it gives its time.
BenchResult bench(const BenchRequest& request);

struct ConvergeRequest {
  Config config;
  Output output = {};        // without a file, no report is written
  Callbacks callbacks = {};  // only on_warning is called
};

struct ConvergeResult : Convergence {
  Table table() const;
};

// Estimates a config's discretisation error by halving its spacing twice.
ConvergeResult converge(const ConvergeRequest& request);

// Writes a dataset, or the probe of that name, to a file that appears whole or not at all. The
// file's name sets the format: .npy, .vtkhdf, .tsv or else CSV. One that promises another is
// refused. Only .vtkhdf takes a variant, or an empty `dataset`, which stands for all fields.
void export_dataset(const std::filesystem::path& file, const std::string& dataset,
                    const Output& output, std::optional<Index> variant = {},
                    const Callbacks& callbacks = {});
// Throws InputError unless these suit a format other than .vtkhdf.
void check_table_request(const std::string& dataset, std::optional<Index> variant);

// What a picture shows, where that is not the default. docs/plotting.md describes each.
struct PlotChoice {
  std::vector<std::string> datasets = {};
  std::vector<Index> frames = {};
  std::optional<Index> variant = {};
  std::optional<std::string> range = {}, limits = {};  // "FROM:TO"
  std::vector<std::string> slices = {};                // "z=0.5"
  bool log = false;
};

// Draws any file that Lockstep wrote, by default as a .png beside it. Returns the picture's path.
// It starts Python to do so, and replaces the picture atomically.
std::filesystem::path plot(const std::filesystem::path& file, const Output& output = {},
                           const PlotChoice& choice = {});

}  // namespace lockstep::api
