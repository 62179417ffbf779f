#include "model/recording/recorder.hpp"

#include <fmt/format.h>

#include <bit>

#include "model/yee/spectrum.hpp"

namespace lockstep {
namespace {

using TotalsArray = std::array<double, sizeof(Totals) / sizeof(double)>;
constexpr std::size_t totals_size = std::tuple_size_v<TotalsArray>;

Index stored_layers(const Model& model) {
  return lesser(std::ssize(model.recording.layers), most_stored_layers);
}

void append(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

}  // namespace

Recorder::Recorder(const Model& model, const Study& study, const ResultLayout& layout,
                   Index variant, ResultSink& sink)
    : model_(model),
      plan_(model_.recording),
      study_(study),
      variant_(variant),
      writers_(layout, variant, sink),
      taps_(model_, writers_),
      criterion_(model_) {
  for (const FieldInfo& field : model_.diagnostics->fields)
    fields_.push_back(writers_["/" + field.name]);
  for (std::size_t i = 0; i < plan_.probes.size(); ++i) {
    if (plan_.probes[i].observable >= 0) continue;
    integrals_.push_back(
        {&plan_.probes[i], writers_[probe_path(model_.problem->probes[i].name)], 0});
  }
}

void Recorder::begin_state(Index step, bool last) {
  const Timeline& timeline = model_.timeline;
  step_ = step;
  last_ = last;
  rows_ = timeline.before(step);
  is_frame_ = last || timeline.is_frame(step);
  is_sample_ = last || step % timeline.cadence.probe_every == 0;
  is_check_ = criterion_.is_due(step);
  totals_ = {};
  for (Integral& integral : integrals_) integral.sum = 0;
  if (!started_) write_constants();
}

void Recorder::read_chunk(const StateChunk& chunk) {
  const Grid& grid = model_.grid;
  const StateView view{chunk, grid.offset, step_, model_.signals};
  const Range cells = chunk.cells.shifted(-grid.offset).within({0, grid.cells});
  if (last_) taps_.read_last_state(chunk);
  if (cells.empty()) return;
  if (!started_) write_coordinates(cells);
  if (!started_) write_materials(cells.within(plan_.stored[0]));
  if (is_frame_) write_fields(view, cells);
  const bool is_end = step_ == 0 || last_;
  if (is_end || is_check_ || (is_frame_ && model_.problem->output.totals))
    model_.diagnostics->add_totals(view, cells, totals_);
  if (is_end) model_.diagnostics->add_extremes(view, cells, totals_);
  if (is_check_) criterion_.read_chunk(view, cells);
  if (!is_sample_) return;
  for (Integral& integral : integrals_) {
    const ProbePlan& probe = *integral.probe;
    integral.sum += probe.integral ? probe.integral(view, cells) : integrate(probe, view, cells);
  }
}

void Recorder::end_state() {
  const double time = real(step_) * model_.timeline.cadence.dt;
  started_ = true;
  if (step_ == 0) first_ = totals_;
  if (is_check_) criterion_.conclude(step_, totals_.energy);
  if (is_frame_) {
    writers_["/t"].write(rows_.frames, time);
    writers_["/step"].write(rows_.frames, real(step_));
    for (const TotalInfo& total : model_.diagnostics->totals) {
      writers_["/totals/" + total.name].write(rows_.frames, total.value(totals_));
    }
  }
  if (is_sample_ && !integrals_.empty()) {
    writers_["/probes/t"].write(rows_.samples, time);
    for (const Integral& integral : integrals_) integral.writer.write(rows_.samples, integral.sum);
  }
  if (last_) taps_.write_last(step_);
}

// The totals at step 0 come first, then what TapReader keeps, then what StopCriterion keeps.
std::vector<double> Recorder::memory() const {
  const auto first = std::bit_cast<TotalsArray>(first_);
  std::vector<double> values(first.begin(), first.end());
  taps_.save(values);
  criterion_.save(values);
  return values;
}

void Recorder::restore(std::span<const double> memory) {
  const std::size_t until_at = totals_size + to_size(TapReader::memory_size(model_));
  if (memory.size() < until_at + StopCriterion::least_memory) {
    throw InputError("the checkpoint holds too little for this config; run without --resume");
  }
  TotalsArray first{};
  std::copy_n(memory.begin(), totals_size, first.begin());
  first_ = std::bit_cast<Totals>(first);
  taps_.restore(memory.subspan(totals_size));
  criterion_.restore(memory.subspan(until_at));
}

std::vector<std::string> Recorder::warnings() const {
  std::vector<std::string> lines = model_.diagnostics->warnings(summary());
  // A plane wave's own criterion is far stricter than its results need, so only early_cut counts.
  if (!model_.problem->plane_wave() || model_.problem->time.decayed)
    append(lines, criterion_.warnings(step_));
  if (const std::optional<std::string> text = early_cut()) lines.push_back(*text);
  return lines;
}

// The error of a Fourier sum is some multiple of the root of the share of the energy that is left.
std::optional<std::string> Recorder::early_cut() const {
  const Problem& problem = *model_.problem;
  if (!plan_.spectrum && (plan_.monitors.empty() || criterion_.is_met())) return std::nullopt;
  if (criterion_.has_decayed(step_, totals_.energy, plan_.spectrum ? 1e-9 : 1e-6))
    return std::nullopt;
  const double share = criterion_.share_of_peak(totals_.energy);
  return problem.about(
      problem.plane_wave() ? problem.plane_wave() : "monitors",
      fmt::format("the run was cut before the fields had decayed ({}), so {} may be "
                  "wrong; run for longer",
                  step_ < plan_.until.quiet_from.value_or(model_.timeline.peak_step)
                      ? "the pulse had not even ended"
                      : fmt::format("{:.2g} of the pulse's energy is left", share),
                  problem.spectrum     ? "R and T"
                  : problem.scattering ? "the cross-sections"
                                       : "their results"));
}

std::vector<std::string> Recorder::notes() const {
  std::vector<std::string> lines = criterion_.notes();
  append(lines, model_.diagnostics->notes(summary()));
  return lines;
}

RunSummary Recorder::summary() const {
  return {step_, model_.scheme.tap_every, first_, totals_, taps_.time_integrals(step_)};
}

// The last face goes with the last cell.
Range Recorder::nodes_of(Range cells, bool on_faces) const {
  return {cells.begin, cells.end + (on_faces && cells.end == model_.grid.cells ? 1 : 0)};
}

template <class Value>
void Recorder::write_each(const std::string& path, Range range, const Value& value_of) {
  const DatasetWriter writer = writers_[path];
  if (!writer) return;
  scratch_.resize(to_size(range.size()));
  for (Index i = 0; i < range.size(); ++i) scratch_[to_size(i)] = value_of(range.begin + i);
  writer.write(range.begin, 0, scratch_);
}

void Recorder::write_constants() {
  for (std::size_t p = 0; p < study_.sweep.size(); ++p) {
    writers_[parameter_path(study_.sweep[p].name)].write(0, study_.value(variant_, p));
  }
  const auto& layers = model_.recording.layers;
  const Range stored{0, stored_layers(model_)};
  write_each("/layers/index", stored, real);
  write_each("/layers/from", stored, [&](Index i) { return layers[to_size(i)].first; });
  write_each("/layers/to", stored, [&](Index i) { return layers[to_size(i)].second; });
  monitors_.write_coordinates();
  if (!plan_.spectrum) return;
  const Band& band = plan_.spectrum->band();
  const Range points{0, band.points};
  write_each("/spectrum/wavelength", points,
             [&](Index i) { return plan_.spectrum->wavelength(i); });
  write_each("/spectrum/frequency", points, [&](Index i) { return band.at(i); });
}

void Recorder::write_coordinates(Range cells) {
  const Grid grid = model_.grid;
  const std::vector<Grid> axes = model_.axes();
  for (std::size_t a = 0; a < (cells.begin == 0 ? axes.size() : 1); ++a) {
    const Range stored = plan_.stored[a];
    write_each(std::string("/") + axis_names[a],
               (a == 0 ? cells.within(stored) : stored).shifted(-stored.begin),
               [&](Index i) { return axes[a].centre(stored.begin + i); });
  }
  write_each("/x_face", nodes_of(cells, true), [grid](Index i) { return grid.face(i); });
  if (const DatasetWriter writer = writers_["/potential"]) {
    writer.write(cells.begin, 0, model_.diagnostics->potential(cells));
  }
}

void Recorder::write_materials(Range planes) {
  const MaterialMaps& materials = plan_.materials;
  if (planes.empty() || !materials.stored || !model_.problem->output.fields) return;
  const auto& [xs, ys, zs] = plan_.stored;
  const std::vector<std::vector<double>> values = materials.values({planes, ys, zs});
  // The first dimension of a map is x.
  for (std::size_t m = 0; m < values.size(); ++m) {
    const DatasetWriter writer = writers_["/material/" + materials.maps[m].name];
    const auto count = to_size(ys.size() * zs.size());
    for (Index x = 0; x < planes.size(); ++x) {
      writer.write(planes.begin - xs.begin + x,
                   {Range{0, ys.size()}, Range{0, zs.size()}, Range{0, 1}},
                   std::span(values[m]).subspan(to_size(x) * count, count));
    }
  }
}

std::span<const double> Recorder::values_of(int field, const StateView& view, Range nodes) {
  if (field == 0 && model_.diagnostics->fields[0].state_name.empty())
    return {view.from(0, nodes.begin), to_size(nodes.size())};
  scratch_.resize(to_size(nodes.size()));
  model_.diagnostics->derive(field, view, nodes, scratch_);
  return scratch_;
}

void Recorder::write_fields(const StateView& view, Range cells) {
  for (int field = 0; field < std::ssize(fields_); ++field) {
    if (!fields_[to_size(field)]) continue;
    if (!model_.across.empty()) {
      write_planes(field, view, cells.within(plan_.stored[0]));
      continue;
    }
    const Range nodes = nodes_of(cells, model_.diagnostics->fields[to_size(field)].faces != 0);
    fields_[to_size(field)].write(rows_.frames, nodes.begin, values_of(field, view, nodes));
  }
}

void Recorder::write_planes(int field, const StateView& view, Range planes) {
  if (planes.empty()) return;
  const auto& [xs, ys, zs] = plan_.stored;
  scratch_.resize(to_size(planes.size() * ys.size() * zs.size()));
  model_.diagnostics->at_centres(field, view, {planes, ys, zs}, scratch_);
  fields_[to_size(field)].write(rows_.frames, {planes.shifted(-xs.begin), ys, zs}, scratch_);
}

// Each node stands for a cell's width around it.
double Recorder::integrate(const ProbePlan& probe, const StateView& view, Range cells) {
  const bool on_faces = model_.diagnostics->fields[to_size(probe.field)].faces != 0;
  const double shift = on_faces ? 0.5 : 0;
  const double from = probe.stretch.first + shift;
  const double to = probe.stretch.second + shift;
  const Range nodes = nodes_of(cells, on_faces).within({floor_index(from), ceil_index(to)});
  if (nodes.empty()) return 0;
  const std::span<const double> values = values_of(probe.field, view, nodes);
  return model_.grid.spacing * sum_terms(nodes.size(), [&](Index i) {
           const double left = greater(from, real(nodes.begin + i)),
                        right = lesser(to, real(nodes.begin + i + 1));
           return values[to_size(i)] * (right - left) *
                  model_.diagnostics->mean_area(left - shift, right - shift);
         });
}

VariantOutline outline_of(const Model& model) {
  const auto& spectrum = model.recording.spectrum;
  std::vector<std::vector<CoordinateOutline>> monitors;
  const auto outline = [](const std::vector<double>& values) {
    return CoordinateOutline{std::ssize(values), sum_terms(std::ssize(values), [&](Index i) {
                               return real(i + 1) * values[to_size(i)];
                             })};
  };
  for (const MonitorPlan& plan : model.recording.monitors) {
    monitors.push_back({outline(plan.frequencies)});
    std::ranges::transform(plan.axes, std::back_inserter(monitors.back()), outline);
  }
  return {model.axes(),
          model.recording.stored,
          model.timeline,
          Index{totals_size} + TapReader::memory_size(model) + StopCriterion::memory_size(model),
          stored_layers(model),
          spectrum ? spectrum->band() : Band{},
          monitors};
}

}  // namespace lockstep
