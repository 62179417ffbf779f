// What each command prints for a person to read.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/output.hpp"
#include "base/text.hpp"
#include "model/index_fit.hpp"

namespace lockstep {
namespace {

using TextRow = std::vector<std::string>;

// Prints aligned columns. A row's last cell may be of any width.
void print_table(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t c = 0; c + 1 < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t c = 0; c < row.size(); ++c) line += fmt::format("{:<{}}  ", row[c], widths[c]);
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void print_skipped(const std::vector<api::SkippedBackend>& skipped) {
  for (const auto& [name, reason] : skipped) fmt::print("{}: skipped: {}\n", name, reason);
}

std::string three_digits(double value) { return fmt::format("{:.3g}", value); }

std::string counted(Index count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe_overlap(const Overlap& overlap) {
  const auto share = [](double part, double all) {
    return fmt::format("{:.0f}% of {}", all > 0 ? 100 * part / all : 0, format_seconds(all));
  };
  return fmt::format("kernels hid {} of copies and {} of writes, and overlapped each other for {}",
                     share(overlap.copies_hidden, overlap.copies),
                     share(overlap.writes_hidden, overlap.writes),
                     share(overlap.side_by_side, overlap.kernels));
}

TextRow bench_cells(const api::BenchRow& row) {
  TextRow cells{row.backend, std::to_string(row.streams), std::to_string(row.fuse)};
  if (!row.identical) {
    cells.emplace_back("WRONG RESULT, so not timed; `lockstep validate` shows where");
    return cells;
  }
  const auto share = [&](double ceiling) {
    return std::isnan(ceiling) ? "-" : fmt::format("{:.0f}%", 100 * row.rate / ceiling);
  };
  cells.insert(cells.end(),
               {format_seconds(row.median),
                fmt::format("{:.1f}%", 100 * (row.slowest - row.fastest) / row.median),
                three_digits(row.rate), fmt::format("{:.1f}x", row.ratio_to_plain),
                share(row.bandwidth_ceiling), share(row.arithmetic_ceiling),
                format_seconds(row.setup), format_seconds(row.upload), format_seconds(row.download),
                row.device + (row.out_of_core ? ", out of core" : "") +
                    (row.interpreted ? ", interpreted" : "")});
  return cells;
}

void add_fits(const std::vector<FittedMaterial>& fits, std::vector<TextRow>& rows) {
  for (const auto& [key, fit] : fits) {
    rows.push_back({"fit", key + ": " + fit->describe()});
    rows.push_back(
        {"", fmt::format("epsilon {:.6g}, conductivity {:.6g}", fit->epsilon, fit->conductivity)});
    for (const Pole& pole : fit->poles()) {
      const std::string own = pole.kind == Pole::Kind::drude
                                  ? fmt::format("drude: omega_p {:.6g}", pole.omega_p(0))
                                  : fmt::format("lorentz: delta_eps {:.6g}, omega_0 {:.6g}",
                                                pole.delta_eps(0), pole.omega_0(0));
      rows.push_back({"", fmt::format("{}, gamma {:.6g}", own, pole.gamma(0))});
    }
  }
}

}  // namespace

void print_text(const api::RunResult& result) {
  const Timings& timings = result.timings;
  std::vector<TextRow> rows{{"backend", fmt::format("{} on {}", result.backend, result.device)}};
  if (result.ranks > 1 || timings.parts > 1) {
    const std::string shares =
        result.sweep ? "variants over " + counted(result.ranks * result.devices, "device")
                     : counted(timings.parts, "part");
    rows.push_back({"split", shares + " on " + counted(result.ranks, "rank")});
  }
  if (timings.visit > 0) {
    rows.push_back(
        {"memory",
         fmt::format(
             "out of core: the grid streams through {} of device memory, up to {} steps a visit",
             format_bytes(static_cast<double>(result.device_memory)), timings.visit)});
  }
  rows.push_back(
      {"grid", result.sweep
                   ? fmt::format("{} variants, {} cells in all, up to {} steps", result.variants,
                                 result.total_cells, result.steps)
                   : fmt::format("{} cells, {} steps of {:.6g}", fmt::join(result.shape, " x "),
                                 result.steps, result.dt)});
  rows.push_back({"stepping", fmt::format("{} ({:.3g} updates/s)", format_seconds(timings.stepping),
                                          result.updates_per_second())});
  rows.push_back({"total", format_seconds(result.total_seconds)});
  if (result.overlap) rows.push_back({"overlap", describe_overlap(*result.overlap)});
  add_fits(result.fits, rows);
  for (const std::string& note : result.notes) rows.push_back({"note", note});
  rows.push_back({"output", result.output.string()});
  if (!result.picture.empty()) rows.push_back({"picture", result.picture.string()});
  print_table(rows);
}

void print_text(const api::CheckResult& result) {
  const char* cap = result.may_end_early ? "at most " : "";
  std::vector<TextRow> rows{{"equation", result.equation + ", " + result.precision}};
  if (result.sweep) {
    rows.push_back({"sweep", fmt::format("{} variants; grid, dt and steps are the first one's",
                                         result.variants)});
  }
  for (std::size_t a = 0; a < result.axes.size(); ++a) {
    const Grid& grid = result.axes[a];
    rows.push_back({result.axes.size() == 1 ? "grid" : fmt::format("grid, {}", axis_names[a]),
                    fmt::format("{} cells of {:.6g}, from {:.6g} to {:.6g}", grid.cells,
                                grid.spacing, grid.origin, grid.face(grid.cells))});
  }
  std::string dt = fmt::format("{:.6g}", result.dt);
  if (std::isfinite(result.dt_limit))
    dt += fmt::format("; the limit is {:.6g}, set by {}", result.dt_limit, result.dt_limit_cause);
  rows.push_back({"dt", dt});
  rows.push_back({"steps", fmt::format("{}{}, to t = {:.6g}", cap, result.steps,
                                       result.dt * static_cast<double>(result.steps))});
  for (const auto& [key, file, variable, span, report] : result.tables) {
    rows.push_back(
        {"table", fmt::format("{}: {}, {} rows{}; values in column {}", key,
                              file.filename().string(), report.rows,
                              report.gaps > 0 ? fmt::format(", {} of them gaps", report.gaps) : "",
                              report.value_column)});
    rows.push_back(
        {"", fmt::format(
                 "{} = {:.10g} to {:.10g} in column{} {}{}", variable, span.first, span.second,
                 report.axis_columns.size() > 1 ? "s" : "", fmt::join(report.axis_columns, ", "),
                 report.first_date.empty()
                     ? ""
                     : fmt::format(", from {} to {}", report.first_date, report.last_date))});
  }
  add_fits(result.fits, rows);
  if (!result.picture.empty()) rows.push_back({"picture", result.picture.string()});
  rows.push_back({"memory", format_bytes(result.memory_bytes) + " on the device"});
  rows.push_back({"file", fmt::format("{}: {}{} frames, {}", result.output.string(), cap,
                                      result.frames, format_bytes(result.file_bytes))});
  print_table(rows);
}

void print_text(const api::BenchResult& result) {
  if (!result.rows.empty()) {
    std::vector<TextRow> rows{{"backend", "streams", "fuse", "stepping", "spread", "updates/s",
                               "vs plain", "bandwidth", "arithmetic", "set-up", "upload",
                               "download", "device"}};
    for (const api::BenchRow& row : result.rows) rows.push_back(bench_cells(row));
    print_table(rows);
    fmt::print("median of {} after a warm-up; {} checked against {}; report: {}\n", result.repeats,
               result.checked, result.checker, result.output.string());
  }
  print_skipped(result.skipped);
}

void print_text(const api::ValidateResult& result) {
  std::vector<TextRow> rows{
      {"backend", "result", "max error", "max ULP", "first difference", "device"}};
  for (const api::BackendVerdict& row : result.rows) {
    const char* verdict = row.identical ? "identical" : "DIFFERS";
    rows.push_back({row.backend, row.backend == "reference" ? "(the oracle)" : verdict,
                    three_digits(row.max_abs_error), std::to_string(row.max_ulp),
                    row.identical ? "-" : row.where, row.device});
  }
  print_table(rows);
  print_skipped(result.skipped);
  fmt::print("report: {}\n", result.output.string());
}

void print_text(const api::SuiteResult& result) {
  std::vector<TextRow> rows{{"result", "backend", "case", "value", "limit", "quantity"}};
  for (const api::SuiteRow& row : result.rows) {
    rows.push_back({row.passed ? "ok" : "FAILED", row.backend, row.name, three_digits(row.value),
                    three_digits(row.limit),
                    row.quantity + (row.detail.empty() ? "" : "; " + row.detail)});
  }
  print_table(rows);
  print_skipped(result.skipped);
  fmt::print("{} passed, {} failed, {} skipped\n", std::ssize(result.rows) - result.failures(),
             result.failures(), result.skipped.size());
}

void print_text(const api::ConvergeResult& result) {
  const auto& [coarse, middle, fine] = result.cells;
  std::vector<TextRow> rows{{"quantity", fmt::format("change to {} cells", middle),
                             fmt::format("to {}", fine), "order",
                             fmt::format("estimated error at {} cells", coarse)}};
  const bool doubted = !result.doubt.empty();
  const char* no_order = doubted ? "unknown" : "exact";
  const char* no_error = doubted ? "unknown: the grids may all have missed the input"
                                 : "unknown: it does not converge yet; refine the grid";
  for (const ConvergenceRow& row : result.rows) {
    rows.push_back({row.quantity, three_digits(row.change[0]), three_digits(row.change[1]),
                    std::isnan(row.order) ? no_order : fmt::format("{:.2f}", row.order),
                    std::isnan(row.error)
                        ? no_error
                        : fmt::format("{:.3g} {}", row.error, row.unit == "1" ? "" : row.unit)});
  }
  print_table(rows);
}

void print_text(const api::CompareResult& result) {
  if (!result.compared.empty()) fmt::print("compared {}\n", result.compared);
  if (result.overall.identical) {
    const std::string what = result.compared.empty() && result.datasets.size() != 1
                                 ? fmt::format("{} datasets", result.datasets.size())
                                 : "values";
    fmt::print("identical: all {} have the same bits\n", what);
    return;
  }
  std::vector<TextRow> rows{{"dataset", "result", "max error", "max ULP", "first difference"}};
  for (const api::DatasetVerdict& row : result.datasets) {
    if (row.identical) continue;
    rows.push_back({row.dataset, row.agrees ? "close" : "DIFFERS", three_digits(row.max_abs_error),
                    std::to_string(row.max_ulp), row.where});
  }
  print_table(rows);
  fmt::print("{}\n", result.overall.agrees ? "within tolerance"
                                           : "different, first at " + result.overall.where);
}

void print_text(const std::vector<api::BackendInfo>& backends) {
  std::vector<TextRow> rows;
  for (const auto& [name, available, reason, devices] : backends) {
    if (!available) rows.push_back({name, "unavailable: " + reason});
    for (std::size_t i = 0; i < devices.size(); ++i)
      rows.push_back({i == 0 ? name : "", fmt::format("{}: {}", i, devices[i])});
  }
  print_table(rows);
}

void print_text(const std::vector<api::Example>& examples) {
  std::vector<TextRow> rows;
  rows.reserve(examples.size());
  for (const api::Example& example : examples) rows.push_back({example.name, example.summary});
  print_table(rows);
}

}  // namespace lockstep
