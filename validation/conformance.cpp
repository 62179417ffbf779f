#include "validation/conformance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/split/passes.hpp"
#include "engine/split/values.hpp"
#include "validation/difference.hpp"

namespace lockstep {
namespace {

constexpr Index guard_cells = 64;
constexpr Index first_step = 5;    // so that sampling does not start with the first
constexpr std::byte poison{0xff};  // a NaN in either precision

struct Bytes : std::vector<std::byte> {
  explicit Bytes(Index size) : std::vector<std::byte>(to_size(size), poison) {}
};

// Takes a case through a device, one pass at a time.
class Trial {
 public:
  Trial(const ConformanceCase& test, const Scheme& scheme, Device& device, Index steps)
      : scheme_(scheme),
        whole_(test.region.empty()),
        reach_(shape_of(scheme.update).reach),
        steps_{first_step, first_step + steps},
        region_(whole_ ? scheme.all() : test.region),
        layout_(scheme, needed(steps).widened(ceil_div(guard_cells, scheme.plane()))),
        state_(layout_.bytes()),
        in_(device.allocate(layout_.bytes())),
        out_(device.allocate(layout_.bytes())),
        signals_(device, signal_bytes(scheme, steps)),
        samples_(device, sample_bytes(scheme, steps)),
        queue_(device.make_queue()) {
    const Subdomain subdomain{&scheme, needed(steps), whole_};
    program_ = device.load({&subdomain, 1}, test.fuse);
    std::vector<double> plane;
    for (int f = 0; f < layout_.fields; ++f) {
      for (Index cell = subdomain.cells.begin; cell < subdomain.cells.end; ++cell) {
        plane.resize(to_size(layout_.count(f, {cell, cell + 1})));
        for (Index k = 0; k < std::ssize(plane); ++k)
          plane[to_size(k)] =
              synthetic_value(test.spec, f, wrap(cell, scheme.cells) * layout_.plane + k);
        encode(scheme.precision, plane, state_.data() + layout_.at(f, cell));
      }
    }
    if (scheme.signals > 0 && steps > 0) {
      encode(scheme.precision, synthetic_signals(test.spec, scheme, steps_), signals_.host->data());
      signals_.upload(*queue_, signal_bytes(scheme, steps));
    }
  }

  // Returns a message if a guard was overwritten, and otherwise an empty string.
  std::string run() {
    Range left = steps_;
    do {
      const Range steps{left.begin, std::min(left.end, left.begin + program_->depth())};
      left.begin = steps.end;
      Advance advance = advance_of(scheme_, steps, steps_.begin);
      advance.region = needed(left.size());
      advance.origin = -layout_.cells.begin;
      queue_->upload(*in_, 0, state_);
      const Bytes guards(layout_.bytes());
      queue_->upload(*out_, 0, guards);
      queue_->advance({program_.get(),
                       in_.get(),
                       out_.get(),
                       layout_.cells.size(),
                       signals_.device.get(),
                       samples_.device.get(),
                       {&advance, 1}});
      queue_->download(*out_, 0, state_);
      queue_->finish();
      for (int f = 0; f < layout_.fields; ++f) {
        for (const Range side : {Range{layout_.cells.begin, advance.region.begin},
                                 Range{advance.region.end, layout_.cells.end}}) {
          const std::span<std::byte> guard = layout_.span(state_.data(), f, side);
          if (std::memcmp(guard.data(), guards.data(), guard.size()) == 0) continue;
          return fmt::format("it wrote outside cells {} to {}", advance.region.begin,
                             advance.region.end - 1);
        }
      }
    } while (!left.empty());
    return "";
  }

  std::vector<double> field(int f) const {
    std::vector<double> values(to_size(layout_.count(f, region_)));
    decode(scheme_.precision, state_.data() + layout_.at(f, region_.begin), values);
    return values;
  }

  // Taps outside the region read as 0.
  std::vector<double> samples() const {
    std::vector<double> all(to_size(scheme_.samples_in(steps_)) * scheme_.taps.size());
    if (all.empty()) return all;
    samples_.download(*queue_, sample_bytes(scheme_, steps_.size()));
    queue_->finish();
    decode(scheme_.precision, samples_.host->data(), all);
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (!region_.contains(scheme_.place_of(scheme_.taps[at % scheme_.taps.size()]))) all[at] = 0;
    }
    return all;
  }

  Range region() const { return region_; }

 private:
  Range needed(Index steps) const {
    return whole_ ? region_ : reach_out(scheme_, region_, steps * reach_);
  }

  const Scheme& scheme_;
  bool whole_;
  Index reach_;
  Range steps_;
  Range region_;
  StateLayout layout_;
  Bytes state_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<Buffer> in_, out_;
  MirroredBuffer signals_, samples_;
  std::unique_ptr<Queue> queue_;
};

// With `any_values`, the reference need not stay finite, and one NaN is as good as another.
std::string compare_trials(const ConformanceCase& test, const Scheme& scheme, Device& device,
                           Device& reference, bool any_values) {
  Trial expected(test, scheme, reference, test.steps);
  Trial actual(test, scheme, device, test.steps);
  if (const std::string fault = expected.run(); !fault.empty())
    return "the reference failed: " + fault;
  if (std::string fault = actual.run(); !fault.empty()) return fault;

  const auto difference_of = [&](std::vector<double> wanted, std::vector<double> found) {
    for (std::size_t i = 0; any_values && i < wanted.size(); ++i) {
      if (std::isnan(wanted[i]) && std::isnan(found[i])) wanted[i] = found[i] = 0;
    }
    Difference difference;
    difference.add(wanted, found);
    return difference;
  };
  for (int f = 0; f < shape_of(scheme.update).fields; ++f) {
    const std::vector<double> wanted = expected.field(f);
    // Equal NaNs would hide anything.
    if (!any_values && !std::ranges::all_of(wanted, [](double v) { return std::isfinite(v); }))
      return "the reference's result is not finite";
    const Difference difference = difference_of(wanted, actual.field(f));
    if (difference.agrees()) continue;
    return fmt::format("field {} differs in {} cells, first in cell {}", f, difference.differing,
                       actual.region().begin * scheme.plane() + difference.first);
  }
  const Difference difference = difference_of(expected.samples(), actual.samples());
  if (difference.agrees()) return "";
  return fmt::format("sample {} of tap {} differs", difference.first / std::ssize(scheme.taps),
                     difference.first % std::ssize(scheme.taps));
}

}  // namespace

std::string ConformanceCase::describe() const {
  constexpr const char* textures[] = {"uniform", "layered", "per-cell"};
  std::string size = std::to_string(spec.cells);
  for (std::size_t a = 0; a + 1 < to_size(shape_of(spec.update).axes); ++a)
    size += fmt::format(" x {}{}", spec.across[a], spec.periodic_across[a] ? " (periodic)" : "");
  return fmt::format("{} {}, {} {}{} cells{}{}{}, {} steps, fuse {}", name_of(spec.update),
                     name_of(spec.precision), size, spec.periodic ? "periodic " : "",
                     textures[static_cast<int>(spec.texture)],
                     region.empty() ? "" : fmt::format(" ({} to {})", region.begin, region.end - 1),
                     spec.sources_and_taps ? ", sources and taps" : "",
                     spec.denormals ? ", denormals" : "", steps, fuse);
}

std::string check_conformance(const ConformanceCase& test, Device& device, Device& reference) {
  return compare_trials(test, synthetic_scheme(test.spec), device, reference, false);
}

std::string check_kernel(const Scheme& scheme, Index fuse, Device& device, Device& reference) {
  if (scheme.axes() > 1) {
    // A smaller grid has the same kernel. It needs more than one patch, and a uniform stretch.
    const std::array<Index, 3> most =
        scheme.axes() == 2 ? std::array<Index, 3>{40, 420, 1} : std::array<Index, 3>{24, 50, 70};
    const SyntheticSpec spec{
        .update = scheme.update,
        .precision = scheme.precision,
        .cells = lesser(scheme.cells, most[0]),
        .periodic = scheme.periodic,
        .sources_and_taps = true,
        .across = {lesser(scheme.across[0], most[1]), lesser(scheme.across[1], most[2])},
        .periodic_across = scheme.periodic_across};
    ConformanceCase test{"", spec, 0, fuse};
    const Scheme small = synthetic_scheme(test.spec);
    const Subdomain whole{&small, small.all(), true};
    test.steps = device.load({&whole, 1}, fuse)->depth() + 1;
    return compare_trials(test, small, device, reference, true);
  }
  // Each end is several tiles long. An odd number of steps also runs an unrolled loop's remainder.
  const Index cells = 64'000 / shape_of(scheme.update).fields;
  const bool whole = scheme.cells <= cells;
  ConformanceCase test{"", {.update = scheme.update, .precision = scheme.precision}, 3, fuse};
  if (!whole) test.region = {0, cells};
  std::string fault = compare_trials(test, scheme, device, reference, true);
  if (whole || !fault.empty()) return fault;

  // With equal coefficients, the other end has uniform tiles even if the first had none.
  Scheme uniform = scheme;
  uniform.coefficients =
      [middle = scheme.coefficients(Range{0, 1}.shifted(scheme.cells / 2))](Range range) {
        RunLengthRows rows(middle.width(), range.begin);
        rows.append(range.size(), middle.row(0));
        return rows;
      };
  test.region = {scheme.cells - cells, scheme.cells};
  return compare_trials(test, uniform, device, reference, true);
}

}  // namespace lockstep
