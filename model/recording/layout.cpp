#include "model/recording/layout.hpp"

namespace lockstep {
namespace {

std::string encoded(const std::string& name) {
  if (name == ".") return "%2E";  // HDF5 reads it as the group itself
  std::string text;
  for (const char c : name) text += c == '/' ? "%2F" : c == '%' ? "%25" : std::string(1, c);
  return text;
}

class LayoutBuilder {
 public:
  LayoutBuilder(const Study& study, const Model& first, std::span<const VariantOutline> variants)
      : study_(study), model_(first), variants_(variants) {
    layout_.sweep = !study.sweep.empty();
    layout_.variants = study.variants();
  }

  ResultLayout build() && {
    add_frames();
    add_probes();
    add_spectrum();
    add_monitors();
    add_layers();
    for (const Study::Parameter& parameter : study_.sweep) {
      add(parameter_path(parameter.name), "1", {});
      if (!parameter.unit.empty()) layout_.datasets.back().unit = parameter.unit;
    }
    return std::move(layout_);
  }

 private:
  template <class Value>
  Index largest(const Value& value_of) const {
    Index most = 0;
    for (const VariantOutline& variant : variants_) most = greater(most, value_of(variant));
    return most;
  }

  template <class Value>
  bool differs(const Value& value_of) const {
    return std::any_of(variants_.begin(), variants_.end(), [&](const VariantOutline& variant) {
      return value_of(variant) != value_of(variants_.front());
    });
  }

  Dataset& add(std::string path, std::string unit, std::vector<Dimension> dimensions) {
    if (model_.problem->units == Units::natural) unit = "1";
    return layout_.datasets.emplace_back(Dataset{std::move(path), std::move(unit), "",
                                                 ValueType::f64, layout_.sweep,
                                                 std::move(dimensions)});
  }

  Dimension add_coordinate(Dimension dimension, const char* unit, bool per_variant) {
    add(dimension.coordinate, unit, {dimension}).per_variant = per_variant;
    return dimension;
  }

  // With `until`, variants may stop at different steps.
  template <class Value>
  bool times_differ(const Value& cadence_of) const {
    const auto checks = [](const VariantOutline& v) { return v.timeline.cadence.check_every; };
    return layout_.sweep && (largest(checks) > 0 || differs([&](const VariantOutline& v) {
                               const Cadence& cadence = v.timeline.cadence;
                               return std::tuple(v.timeline.steps, cadence.dt, cadence_of(cadence));
                             }));
  }

  static Extent extent_of(const VariantOutline& v) {
    return v.timeline.ending_at(v.timeline.steps);
  }

  void add_frames() {
    const bool own_times = times_differ([](const Cadence& c) { return c.frame_stride; });
    const Index count = largest([](const VariantOutline& v) { return extent_of(v).frames; });
    const Dimension frames = add_coordinate({"/t", count, Growth::frames}, "s", own_times);
    Dataset& steps = add("/step", "1", {frames});
    steps.per_variant = own_times;
    steps.type = own_times ? ValueType::f64 : ValueType::i64;  // only a float can be NaN

    for (const TotalInfo& total : model_.diagnostics->totals) {
      if (model_.problem->output.totals) add("/totals/" + total.name, total.unit, {frames});
    }
    if (model_.problem->output.fields) add_fields(frames);
  }

  void add_fields(const Dimension& frames) {
    std::vector<Dimension> centres{frames};
    bool own_grids = false;
    for (std::size_t a = 0; a <= model_.across.size(); ++a) {
      own_grids = differs([a](const VariantOutline& v) {
        return std::tuple(v.stored[a], v.axes[a].origin, v.axes[a].spacing);
      });
      const Index cells = largest([a](const VariantOutline& v) { return v.stored[a].size(); });
      centres.push_back(add_coordinate({std::string("/") + axis_names[a], cells}, "m", own_grids));
    }
    const bool single = model_.problem->precision == Precision::f32;
    for (const int number : model_.recording.stored_fields) {
      const FieldInfo& field = model_.diagnostics->fields[to_size(number)];
      std::vector<Dimension> nodes = centres;
      if (stored_on_faces(model_, field))
        nodes[1] = add_coordinate({"/x_face", centres[1].size + 1}, "m", own_grids);
      add("/" + field.name, field.unit, nodes).type = single ? ValueType::f32 : ValueType::f64;
    }
    const MaterialMaps& materials = model_.recording.materials;
    for (std::size_t m = 0; materials.stored && m < materials.maps.size(); ++m) {
      add("/material/" + materials.maps[m].name, materials.maps[m].unit,
          {centres.begin() + 1, centres.end()})
          .type = single ? ValueType::f32 : ValueType::f64;
    }
    if (model_.problem->equation == Equation::schrodinger) add("/potential", "J", {centres[1]});
  }

  void add_probes() {
    const std::vector<Probe>& probes = model_.problem->probes;
    if (probes.empty()) return;
    const Index count = largest([](const VariantOutline& v) { return extent_of(v).samples; });
    const Dimension samples =
        add_coordinate({"/probes/t", count, Growth::samples}, "s",
                       times_differ([](const Cadence& c) { return c.probe_every; }));
    for (std::size_t i = 0; i < probes.size(); ++i) {
      add(probe_path(probes[i].name), model_.recording.probes[i].unit, {samples}).name =
          probes[i].name;
    }
  }

  void add_spectrum() {
    if (!model_.recording.spectrum) return;
    const bool in_hertz = variants_.front().band.in_hertz;
    if (differs([](const VariantOutline& v) { return v.band.in_hertz; })) {
      throw model_.problem->error("spectrum", "give every variant's band in the same kind of unit");
    }
    const bool own_bands = differs([](const VariantOutline& v) { return v.band; });
    const Dimension points =
        add_coordinate({in_hertz ? "/spectrum/frequency" : "/spectrum/wavelength",
                        largest([](const VariantOutline& v) { return v.band.points; })},
                       in_hertz ? "Hz" : "m", own_bands);
    if (in_hertz) add("/spectrum/wavelength", "m", {points}).per_variant = own_bands;
    for (const char* path : {"/spectrum/R", "/spectrum/T", "/spectrum/A"}) {
      add(path, "1", {points});
    }
  }

  void add_monitors() {
    const std::vector<MonitorPlan>& monitors = model_.recording.monitors;
    for (std::size_t m = 0; m < monitors.size(); ++m) {
      const MonitorPlan& plan = monitors[m];
      const auto varies = [&](std::size_t k) {
        return differs([&](const VariantOutline& v) { return v.monitors[m][k]; });
      };
      const auto coordinate = [&](std::size_t k, const std::string& name, const char* unit) {
        const Index size = largest([&](const VariantOutline& v) { return v.monitors[m][k].size; });
        return add_coordinate({plan.path + "/" + name, size}, unit, varies(k));
      };
      std::vector dimensions{plan.by_wavelength ? coordinate(0, "wavelength", "m")
                                                : coordinate(0, "frequency", "Hz")};
      // The wavelength of sound depends on the medium.
      if (!plan.wavelengths.empty()) {
        add(plan.path + (plan.by_wavelength ? "/frequency" : "/wavelength"),
            plan.by_wavelength ? "Hz" : "m", dimensions)
            .per_variant &= varies(0) || model_.problem->equation == Equation::wave;
      }
      for (std::size_t a = 0; a < plan.axes.size(); ++a)
        dimensions.push_back(coordinate(1 + a, axis_names[a], "m"));
      for (const MonitorPlan::Output& output : plan.outputs) {
        const bool single = !plan.axes.empty() && model_.problem->precision == Precision::f32;
        add(plan.path + "/" + output.name, output.unit, dimensions).type =
            single ? ValueType::f32 : ValueType::f64;
      }
    }
  }

  void add_layers() {
    const Index count = largest([](const VariantOutline& v) { return v.layers; });
    if (count == 0) return;
    const Dimension layers = add_coordinate(
        {"/layers/index", count}, "1", differs([](const VariantOutline& v) { return v.layers; }));
    add("/layers/from", "m", {layers});
    add("/layers/to", "m", {layers});
  }

  const Study& study_;
  const Model& model_;
  std::span<const VariantOutline> variants_;
  ResultLayout layout_;
};

}  // namespace

std::string probe_path(const std::string& name) { return "/probes/" + encoded(name); }
std::string monitor_path(const std::string& name) { return "/monitors/" + encoded(name); }
std::string parameter_path(const std::string& name) { return "/sweep/" + encoded(name); }

ResultLayout result_layout(const Study& study, const Model& first,
                           std::span<const VariantOutline> variants) {
  return LayoutBuilder(study, first, variants).build();
}

void DatasetWriter::write(Index frame, const Box& cells, std::span<const double> values) const {
  const auto& [x, y, z] = cells;
  const Index run = z.size() < row_shape_[2]   ? z.size()
                    : y.size() < row_shape_[1] ? y.size() * z.size()
                                               : std::ssize(values);
  for (Index at = 0; at < std::ssize(values); at += run) {
    const Index line = at / z.size();
    write(frame, ((x.begin + line / y.size()) * row_shape_[1] + line % y.size()) * row_shape_[2],
          values.subspan(to_size(at), to_size(run)));
  }
}

DatasetWriters::DatasetWriters(const ResultLayout& layout, Index variant, ResultSink& sink) {
  for (int i = 0; i < std::ssize(layout.datasets); ++i) {
    const Dataset& dataset = layout.datasets[to_size(i)];
    if (!dataset.per_variant && variant > 0) continue;
    std::array<Index, 3> row_shape{1, 1, 1};
    for (std::size_t d = 1; d < dataset.dimensions.size(); ++d)
      row_shape[d - 1] = dataset.dimensions[d].size;
    writers_.try_emplace(dataset.path, sink, i, variant, row_shape);
  }
}

DatasetWriter DatasetWriters::operator[](const std::string& path) const {
  const auto found = writers_.find(path);
  return found == writers_.end() ? DatasetWriter() : found->second;
}

}  // namespace lockstep
