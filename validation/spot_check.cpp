#include "validation/spot_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/parallel.hpp"
#include "engine/split/cone.hpp"
#include "engine/split/partition.hpp"
#include "validation/difference.hpp"

namespace lockstep {

bool SpotCheck::takes_all(const RunPlan& plan) {
  const UpdateShape update = shape_of(plan.variant(0).update);
  const double affordable = 8e8 * thread_count() / (update.fields + update.code_size);
  return plan.updates_left() <= affordable && plan.state_bytes() < 1e9;
}

SpotCheck::SpotCheck(const RunPlan& plan, std::shared_ptr<Device> reference)
    : plan_(plan), reference_(std::move(reference)) {
  const bool all = takes_all(plan);
  const Index variants = plan.layout().variants;
  const Index chosen = all ? variants : std::min<Index>(variants, 3);
  for (Index k = 0; k < chosen; ++k) {
    const Index number = chosen == 1 ? 0 : k * (variants - 1) / (chosen - 1);
    const Variant& variant = plan.variant(number);
    const Index plane = variant.plane;
    const Index cells = variant.cells / plane;
    const Index width = ceil_div(20'000, plane);  // more than a tile, so a seam lies in it
    const Index cone =
        width + 2 * std::min(variant.timeline().steps, cells) * shape_of(variant.update).reach;
    if (all || 3 * cone >= cells) {
      spots_.push_back({number, {0, variant.cells}});
      continue;
    }
    for (const Index first : {Index{0}, (cells - width) / 2, cells - width}) {
      spots_.push_back({number, {first * plane, (first + width) * plane}});
    }
  }
  for (Spot& spot : spots_) {
    spot.actual.resize(
        to_size(shape_of(plan.variant(spot.variant).update).dense() * spot.cells.size()));
  }
}

void SpotCheck::write(int dataset, Index variant, Index offset, std::span<const double> values) {
  if (dataset != plan_.state_dataset() && dataset != plan_.progress_dataset()) return;
  auto spot = std::partition_point(spots_.begin(), spots_.end(),
                                   [&](const Spot& s) { return s.variant < variant; });
  for (; spot != spots_.end() && spot->variant == variant; ++spot) {
    if (dataset == plan_.progress_dataset()) {
      spot->steps = VariantProgress::of(values)->step;
      continue;
    }
    const Index row = plan_.state_row();
    if (offset / row >= shape_of(plan_.variant(variant).update).dense()) continue;
    const Range written = Range{0, std::ssize(values)}.shifted(offset % row);
    const Range wanted = written.within(spot->cells);
    if (wanted.empty()) continue;
    std::copy_n(&values[to_size(wanted.begin - written.begin)], wanted.size(),
                &spot->actual[to_size(offset / row * spot->cells.size() + wanted.begin -
                                      spot->cells.begin)]);
  }
}

bool SpotCheck::passed() {
  std::vector<Difference> differences(spots_.size());
  parallel_for(std::ssize(spots_), [&](Index k) {
    Spot& spot = spots_[to_size(k)];
    if (spot.expected_steps != spot.steps) spot.expected = compute(spot);
    spot.expected_steps = spot.steps;
    differences[to_size(k)].add(spot.expected, spot.actual);
    std::fill(spot.actual.begin(), spot.actual.end(), std::numeric_limits<double>::quiet_NaN());
  });
  return std::all_of(differences.begin(), differences.end(),
                     [](const Difference& d) { return d.agrees(); });
}

std::vector<double> SpotCheck::compute(const Spot& spot) const {
  const std::shared_ptr<const Model> model = plan_.model(spot.variant);
  Scheme scheme = model->scheme;
  scheme.taps.clear();
  const Index plane = scheme.plane();
  const Range planes{spot.cells.begin / plane, spot.cells.end / plane};
  const bool whole = planes == scheme.all();
  const Index reach = shape_of(scheme.update).reach;
  const auto needed = [&](Index steps) {
    return whole ? planes : reach_out(scheme, planes, steps * reach);
  };
  const StateLayout layout(scheme, needed(spot.steps));
  const Subdomain subdomain{&scheme, layout.cells, whole};
  const std::unique_ptr<Program> program = reference_->load({&subdomain, 1}, 1);
  const std::unique_ptr<Queue> queue = reference_->make_queue();

  const MirroredBuffer state(*reference_, layout.bytes());
  for (const OwnedRange& owned : Partition{{0, scheme.cells}}.owners_of(scheme, layout.cells)) {
    const StateLayout given(scheme, owned.cells);
    std::vector<double> fields(to_size(given.values()));
    model->initial(owned.cells, fields);
    for (int f = 0; f < layout.fields; ++f) {
      encode(scheme.precision,
             std::span(fields).subspan(to_size(given.position(f, owned.cells.begin)),
                                       to_size(given.count(f, owned.cells))),
             state.host->data() + layout.at(f, owned.cells.begin + owned.shift));
    }
  }
  state.upload(*queue, layout.bytes());

  constexpr Index window = 4096;
  const std::unique_ptr<Buffer> spare = reference_->allocate(layout.bytes());
  const MirroredBuffer signals(*reference_, signal_bytes(scheme, window));
  Pass pass{program.get(),
            state.device.get(),
            spare.get(),
            layout.cells.size(),
            signals.device.get(),
            nullptr,
            {}};
  for (Index first = 0; first < spot.steps; first += window) {
    const Range steps{first, std::min(first + window, spot.steps)};
    if (scheme.signals > 0) {
      encode(scheme.precision, model->signals.sample(steps), signals.host->data());
      signals.upload(*queue, signal_bytes(scheme, steps.size()));
    }
    advance_cone(
        *queue, scheme, pass,
        {.region = needed(spot.steps - steps.end), .origin = -layout.cells.begin, .steps = steps},
        whole);
  }

  queue->download(*pass.in, 0, {state.host->data(), to_size(layout.bytes())});
  queue->finish();
  std::vector<double> result(spot.actual.size());
  const auto count = to_size(spot.cells.size());
  for (int f = 0; f < layout.dense; ++f) {
    decode(scheme.precision, state.host->data() + layout.at(f, planes.begin),
           std::span(result).subspan(to_size(f) * count, count));
  }
  return result;
}

std::string SpotCheck::coverage() const {
  Index checked = 0;
  Index all = 0;
  for (const Spot& spot : spots_) checked += spot.cells.size();
  for (const Variant& variant : plan_.variants()) all += variant.cells;
  return checked == all ? "all cells" : fmt::format("{} of {} cells", checked, all);
}

}  // namespace lockstep
