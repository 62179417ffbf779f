#include "model/clock.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/limits.hpp"
#include "model/math.hpp"

namespace lockstep {
namespace {

constexpr double default_cfl = 0.9;
// A dt this far past the limit is the limit itself, rounded another way.
constexpr double rounding = 1 + 1e-12;

// Rounded down, so that the figure shown is accepted as dt.
std::string format_limit(double limit) {
  const double unit = std::pow(10.0, std::floor(std::log10(limit * rounding)) - 5);
  return fmt::format("{:.6g}", std::floor(limit * rounding / unit) * unit);
}

double largest_dt(const Problem& problem, const Stability& stability) {
  const TimeRequest& time = problem.time;
  if (!(stability.limit > 0)) {
    throw problem.error("grid", fmt::format("no dt is stable for {}; check the units of the grid "
                                            "and the materials",
                                            stability.cause));
  }
  const auto unstable = [&](const char* key, double value, const char* fix) {
    return problem.error(key,
                         fmt::format("{} is unstable: the limit of dt is {}, set by {}. {}", value,
                                     format_limit(stability.limit), stability.cause, fix));
  };
  if (time.dt) {
    if (!(*time.dt > 0)) throw problem.error("time.dt", "must be positive");
    if (*time.dt > stability.limit * rounding) {
      throw unstable("time.dt", *time.dt, "Lower dt, or leave it out to have a stable one chosen");
    }
    return *time.dt;
  }
  if (std::isinf(stability.limit)) {
    if (time.cfl) throw problem.error("time.cfl", "there is no stability limit here; give dt");
    return 1;
  }
  const double cfl = time.cfl.value_or(default_cfl);
  if (!(cfl > 0)) throw problem.error("time.cfl", "must be positive");
  if (cfl > rounding) throw unstable("time.cfl", cfl, "Give a cfl of at most 1");
  return cfl * stability.limit;
}

Index checked_steps(const Problem& problem, const char* key, double steps) {
  if (steps < 0) throw problem.error(key, "must not be negative");
  if (!(steps <= real(limits::steps))) {
    throw problem.error(key, fmt::format("the run would take {:.3g} steps, and the limit is {:g}; "
                                         "check the units, or use a coarser grid",
                                         steps, real(limits::steps)));
  }
  return static_cast<Index>(steps);
}

// A cadence beyond the longest run means the same as that run's length, and cannot overflow.
Index checked_cadence(const Problem& problem, const char* key, Index every) {
  if (every < 1) throw problem.error(key, "must be at least 1");
  return lesser(every, limits::steps);
}

double frame_stride(const Problem& problem, Clock clock) {
  const OutputRequest& output = problem.output;
  if (output.every) return real(checked_cadence(problem, "output.every", *output.every));
  if (output.interval) {
    if (!(*output.interval > 0)) throw problem.error("output.interval", "must be positive");
    return std::clamp(snapped_count(*output.interval / clock.dt), 1.0, real(limits::steps));
  }
  if (output.frames && checked_cadence(problem, "output.frames", *output.frames) > 1) {
    return greater(1.0, real(clock.steps) / real(*output.frames - 1));
  }
  return 0;
}

Index probe_every(const Problem& problem, const Timeline& timeline) {
  if (const auto every = problem.output.probe_every) {
    return checked_cadence(problem, "output.probe_every", *every);
  }
  if (!timeline.has_probes) return 1;
  const Index most_intervals = timeline.has_integral_probes ? 999 : 999'998;
  return greater(Index{1}, ceil_div(timeline.steps, most_intervals));
}

// The steps between samples of the sums over time that only the summary shows. An odd number
// cancels the mode that changes sign with each step, which any jump at a wall excites.
Index summary_every(Index steps, CadenceNeeds needs) {
  // `until` seldom needs more checks, however far away the cap is.
  constexpr Index usual_checks = 512;
  if (needs.check_every > 0) steps = lesser(steps, usual_checks * needs.check_every);
  return ceil_div(steps, needs.summary_samples) | 1;
}

// Taps serve point probes, the spectrum and the summary.
Index tap_every(const Timeline& timeline, bool point_probes, CadenceNeeds needs) {
  const bool spectrum = needs.spectrum_every > 0;
  const Index wanted = spectrum ? needs.spectrum_every : summary_every(timeline.steps, needs);
  if (!point_probes) return wanted;
  const Index probes = timeline.cadence.probe_every;
  const Index most = lesser(wanted, probes);
  for (const bool only_odd : {!spectrum, false}) {
    for (Index every = most; every > greater(most / 4, most - 1000); --every) {
      if (probes % every == 0 && (every % 2 == 1 || !only_odd)) return every;
    }
  }
  return spectrum ? 1 : probes;
}

}  // namespace

Clock choose_clock(const Problem& problem, const Stability& stability,
                   const std::optional<Cadence>& resumed, std::optional<double> duration) {
  const TimeRequest& time = problem.time;
  const double dt = resumed ? resumed->dt : largest_dt(problem, stability);
  if (time.steps) return {dt, checked_steps(problem, "time.steps", real(*time.steps))};
  if (time.end) {
    if (*time.end < 0) throw problem.error("time.end", "must not be negative");
    const double count = snapped_count(*time.end / dt);
    if (resumed) return {dt, checked_steps(problem, "time.end", std::round(count))};
    Index steps = checked_steps(problem, "time.end", std::ceil(count));
    // A count that was snapped down stretches dt a little, which must not make it unstable.
    if (part_of(*time.end, steps, dt) > stability.limit * rounding) ++steps;
    return {part_of(*time.end, steps, dt), steps};
  }
  if (duration) return {dt, checked_steps(problem, "time", std::ceil(*duration / dt))};
  throw problem.error("time", time.steady || time.decayed
                                  ? "`until` needs a cap; give `steps` or `end`"
                                  : "the length of the run is missing; give `steps` or `end`");
}

Index check_interval(double steps) {
  return 2 * ceil_index(std::clamp(steps, 128.0, real(limits::steps)) / 2);
}

Timeline make_timeline(const Problem& problem, Clock clock, CadenceNeeds needs,
                       const std::optional<Cadence>& resumed) {
  Timeline timeline;
  timeline.steps = clock.steps;
  timeline.peak_step = needs.peak_step;
  timeline.has_probes = !problem.probes.empty();
  bool point_probes = false;
  for (const Probe& probe : problem.probes) {
    (probe.place.x ? point_probes : timeline.has_integral_probes) = true;
  }
  Cadence& cadence = timeline.cadence;
  if (resumed) {
    cadence = *resumed;
  } else {
    cadence.dt = clock.dt;
    cadence.frame_stride = frame_stride(problem, clock);
    cadence.probe_every = probe_every(problem, timeline);
    cadence.tap_every = tap_every(timeline, point_probes, needs);
  }
  // A resumed run may add or drop `until`.
  if (cadence.check_every == 0 || needs.check_every == 0) cadence.check_every = needs.check_every;

  if (const Index frames = timeline.ending_at(clock.steps).frames; frames > limits::frames) {
    throw problem.error("output", fmt::format("{} steps would store {} frames, and the limit is "
                                              "{}; store them less often, or use probes",
                                              clock.steps, frames, limits::frames));
  }
  return timeline;
}

}  // namespace lockstep
