#include "api/check_picture.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "api/outputs.hpp"
#include "model/index_fit.hpp"

namespace lockstep::api {
namespace {

using nlohmann::json;

json describe_fits(const std::vector<FittedMaterial>& fits) {
  constexpr std::size_t most = 8;
  json all = json::array();
  for (const auto& [key, fit] : std::span(fits).first(lesser(fits.size(), most))) {
    json own{{"title", key + ": " + fit->describe()}, {"unit", fit->units == Units::si ? "m" : ""}};
    const auto add = [&](const char* list, const IndexPoint& point) {
      own[list].push_back({point.wavelength, point.n, point.k});
    };
    for (const IndexPoint& point : fit->data) add("data", point);
    for (int i = 0; i <= 800; ++i)
      add("curve", fit->at(std::lerp(fit->band.first, fit->band.second, i / 800.0)));
    all.push_back(own);
  }
  return all;
}

json describe_axis(const Model& model, std::size_t axis) {
  const Grid grid = model.axes()[axis];
  json own{{"name", axis_names[axis]},
           {"from", grid.origin},
           {"to", grid.face(grid.cells)},
           {"absorbers", json::array()}};
  const auto& [all, gap] = model.scheme.zones[axis].axes[axis];
  for (const Range cells : {Range{all.begin, gap.begin}, Range{gap.end, all.end}}) {
    if (!cells.empty())
      own["absorbers"].push_back(
          {grid.face(cells.begin - grid.offset), grid.face(cells.end - grid.offset)});
  }
  return own;
}

// A volume is cut through the middle of its first shape, or else through its own.
Index section_cell(const Model& model, std::size_t axis) {
  const Grid grid = model.axes()[axis];
  double low = grid.origin, high = grid.face(grid.cells);
  if (!model.problem->shapes.empty()) {
    const ShapeRequest& shape = model.problem->shapes.front();
    const bool is_round = (shape.round_axes >> axis & 1) != 0;
    low = std::clamp(is_round ? shape.centre[axis] : shape.from[axis], low, high);
    high = std::clamp(is_round ? shape.centre[axis] : shape.to[axis], low, high);
    if (!shape.points.empty() && axis < 2) {
      const auto along = [axis](const std::array<double, 2>& point) { return point[axis]; };
      const auto [first, last] = std::ranges::minmax(shape.points, {}, along);
      low = first[axis];
      high = last[axis];
    }
  }
  return floor_index(
      std::clamp(((low + high) / 2 - grid.origin) / grid.spacing, 0.0, real(grid.cells - 1)));
}

// The maps on the cells of two axes. A long axis shows an even selection of them.
json describe_section(const Model& model, std::size_t across, std::size_t up) {
  constexpr Index most = 1200;
  const std::vector<Grid> axes = model.axes();
  const MaterialMaps& materials = model.recording.materials;
  json section{{"axes", {across, up}}, {"at", nullptr}, {"maps", json::array()}};
  Box cells{{{0, 1}, {0, 1}, {0, 1}}};
  if (const std::size_t other = 3 - across - up; other < axes.size()) {
    cells[other] = Range{0, 1}.shifted(section_cell(model, other));
    section["at"] = axes[other].centre(cells[other].begin);
  }
  cells[up] = axes[up].all();
  for (const auto& [name, unit] : materials.maps)
    section["maps"].push_back({{"name", name}, {"unit", unit}, {"values", json::array()}});
  const auto selection = [](Index size) {
    std::vector<Index> chosen(to_size(lesser(size, most)));
    for (Index i = 0; i < std::ssize(chosen); ++i)
      chosen[to_size(i)] = (2 * i + 1) * size / (2 * std::ssize(chosen));
    return chosen;
  };
  for (const Index line : selection(axes[across].cells)) {
    cells[across] = {line, line + 1};
    const std::vector<std::vector<double>> values = materials.values(cells);
    for (std::size_t m = 0; m < values.size(); ++m) {
      std::vector<float> shown;
      for (const Index cell : selection(axes[up].cells))
        shown.push_back(static_cast<float>(values[m][to_size(cell)]));
      section["maps"][m]["values"].push_back(shown);
    }
  }
  return section;
}

json describe_place(const char* kind, const std::string& name, const Place& place) {
  json own{{"kind", kind}, {"name", name}};
  own["from"].push_back(place.x.value_or(place.from.value_or(0)));
  own["to"].push_back(place.x.value_or(place.to.value_or(0)));
  for (const auto& [from, to] : place.across) {
    own["from"].push_back(from);
    own["to"].push_back(to);
  }
  return own;
}

json describe_grid(const Model& model) {
  const Problem& problem = *model.problem;
  json grid{{"equation", name_of(problem.equation)},
            {"unit", problem.units == Units::si && problem.equation != Equation::custom ? "m" : ""},
            {"plane_wave", problem.plane_wave() ? json(problem.plane_wave()) : json()},
            {"places", json::array()}};
  const std::size_t axes = model.axes().size();
  for (std::size_t a = 0; a < axes; ++a) {
    grid["axes"].push_back(describe_axis(model, a));
    for (std::size_t b = a + 1; b < axes; ++b)
      grid["sections"].push_back(describe_section(model, a, b));
  }
  json& places = grid["places"];
  for (const Excitation& source : problem.sources)
    places.push_back(describe_place("source", source.key, source.place));
  for (const Monitor& monitor : problem.monitors)
    places.push_back(describe_place(monitor.type == Monitor::Type::flux ? "flux" : "field",
                                    monitor.name, monitor.place));
  for (const Probe& probe : problem.probes)
    places.push_back(describe_place("probe", probe.name, probe.place));
  return grid;
}

}  // namespace

void draw_check(const Model& model, const std::vector<FittedMaterial>& fits, const Output& picture,
                const std::vector<std::filesystem::path>& inputs) {
  if (fits.empty() && model.across.empty())
    throw InputError(
        "in 1D, --plot draws the fits of complex or measured indices, and this config has none; "
        "leave it out");
  refuse_irreplaceable(picture.file, inputs);
  const json all{{"fits", describe_fits(fits)},
                 {"grid", model.across.empty() ? json() : describe_grid(model)}};
  draw_picture(picture, {"--check"}, all.dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace lockstep::api
