#include "engine/run/fault_search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "base/host.hpp"
#include "base/parallel.hpp"
#include "engine/outcome.hpp"

namespace lockstep {
namespace {

// Only an exponent of all ones carries into the sign bit; this form vectorises.
bool all_finite(std::span<const double> values) {
  constexpr std::uint64_t exponent = 0x7ff0'0000'0000'0000;
  constexpr std::uint64_t one = 0x0010'0000'0000'0000;
  std::uint64_t carries = 0;
  for (const double value : values)
    carries |= (std::bit_cast<std::uint64_t>(value) & exponent) + one;
  return carries >> 63 == 0;
}

bool all_finite_by_blocks(std::span<const double> values) {
  std::atomic<bool> holds = true;
  parallel_blocks(std::ssize(values), chunk_cells / 4, [&](Range some) {
    if (!all_finite(values.subspan(to_size(some.begin), to_size(some.size())))) holds = false;
  });
  return holds;
}

}  // namespace

std::optional<Index> first_non_finite(const StateChunk& chunk, const StatePart& part,
                                      Index columns) {
  const Range planes = chunk.cells.within(part.cells[0]);
  const Range ys = part.cells[1], zs = part.cells[2];
  std::optional<Index> first;
  const auto check = [&](Index begin, Index count) {
    for (const int f : part.fields) {
      if (chunk.is_confined(f)) break;  // it would have spoilt a dense one in the same step
      const std::span<const double> values(&chunk.at(f, begin), to_size(count));
      if (all_finite_by_blocks(values)) continue;
      const auto bad = std::ranges::find_if(values, [](double v) { return !std::isfinite(v); });
      const Index cell = begin + (bad - values.begin());
      first = std::min(cell, first.value_or(cell));
    }
  };
  if (ys.size() * zs.size() == chunk.plane) {
    check(planes.begin * chunk.plane, planes.size() * chunk.plane);
    return first;
  }
  for (Index x = planes.begin; x < planes.end; ++x) {
    for (Index y = ys.begin; y < ys.end; ++y)
      check(x * chunk.plane + y * columns + zs.begin, zs.size());
  }
  return first;
}

void throw_first_fault(const Model& model, Ranks& ranks, SplitStepper& stepper,
                       StateTransfer& transfer, const StateSource& start, Index first_step,
                       Fault fault) {
  const Scheme& scheme = model.scheme;
  // Rank 0 alone has seen the fault.
  const auto from_root = [&](Index value) {
    return static_cast<Index>(ranks.maximum(ranks.is_root() ? static_cast<double>(value) : -1));
  };
  Index good_step = from_root(fault.good_step);
  fault.step = from_root(fault.step);
  const double deadline = clock_seconds() + 10;
  const auto late = [&] { return from_root(clock_seconds() > deadline) != 0; };

  for (Index step = fault.step; fault.step - good_step > 1;) {
    const Index middle = (good_step + fault.step) / 2;
    if (step > middle) {
      transfer.upload(start);
      step = first_step;
    }
    while (step < middle && !late()) {
      const Range steps{step, std::min({middle, step + stepper.placement().window, step + 4096})};
      std::vector<double> samples(to_size(scheme.samples_in(steps)) * scheme.taps.size());
      stepper.advance(steps, model.signals.sample(steps), samples);
      step = steps.end;
    }
    if (step < middle) break;
    std::optional<Index> cell;
    transfer.download([&](const StateChunk& chunk) {
      if (!cell) cell = first_non_finite(chunk, whole_state(scheme), scheme.across[1]);
    });
    transfer.writing_thread().drain();
    if (const Index found = from_root(cell.value_or(-1)); found >= 0) {
      fault = {middle, found};
    } else {
      good_step = middle;
    }
  }

  std::vector<Index> cell;
  std::vector<std::string> coordinates;
  Index number = 0;
  const std::array place{fault.cell / scheme.plane(),
                         fault.cell / scheme.across[1] % scheme.across[0],
                         fault.cell % scheme.across[1]};
  for (const Grid& grid : model.axes()) {
    const std::size_t axis = cell.size();
    cell.push_back(std::clamp<Index>(place[axis] - grid.offset, 0, grid.cells - 1));
    coordinates.push_back(fmt::format("{} = {:g}", axis_names[axis], grid.centre(cell.back())));
    number = number * grid.cells + cell.back();
  }
  const std::string where = fmt::format(
      "at step {}{}, first in cell {} ({})", fault.step,
      fault.step - good_step > 1 ? fmt::format(" (all were at step {})", good_step) : "",
      fmt::join(cell, ", "), fmt::join(coordinates, ", "));
  if (const std::string cause = model.diagnostics->explain_fault(number); !cause.empty())
    throw NonFiniteError(fmt::format("{}, {}", where, cause), number);
  const std::string message = fmt::format(
      "a value is not finite {}; look for {}, or for sources and initial values too large for {}",
      where,
      model.problem->equation == Equation::custom
          ? "an unstable step, a division by 0, a root or logarithm of a negative number"
          : "weights that amplify",
      name_of(scheme.precision));
  throw NonFiniteError(message, number);
}

}  // namespace lockstep
