// Builds the Problem of one variant from the checked config.
#include <fmt/format.h>

#include <set>
#include <utility>

#include "io/config/complex_index.hpp"
#include "io/config/custom_equation.hpp"
#include "io/config/variant_reader.hpp"
#include "model/math.hpp"
#include "model/table.hpp"

namespace lockstep::config {
namespace {

class Builder : VariantReader {
 public:
  Builder(const ConfigNode& root, const Parameters& parameters, Index variant,
          SpatialTables& tables)
      : VariantReader(parameters, variant, tables),
        equation_(root.equation()),
        axes_(root.shape->axes) {
    if (const ConfigNode* s = root.find("temperature"))
      absolute_zero_ = s->text == "celsius" ? -273.15 : 0;
  }

  Problem problem(const ConfigNode& root) const {
    Problem problem;
    problem.equation = equation_;
    problem.units = root.units();
    problem.precision = root.choice("precision", problem.precision);
    if (const ConfigNode* s = root.find("grid")) {
      problem.grid = grid(*s, 0);
      problem.geometry = s->choice("geometry", problem.geometry);
      problem.smoothing = s->choice("smoothing", problem.smoothing);
    }
    problem.absolute_zero = absolute_zero_;
    for (std::size_t a = 1; a < axes_; ++a)
      problem.across.push_back({grid(root.at("grid"), a), {}});
    problem.polarization = root.choice("polarization", problem.polarization);
    if (const ConfigNode* s = root.find("time")) problem.time = time(*s);
    if (const ConfigNode* s = root.find("material")) problem.material = material(*s);
    if (const ConfigNode* s = root.find("layers")) problem.layers = layers(*s);
    if (const ConfigNode* s = root.find("initial")) problem.initial = starts(*s);
    if (const ConfigNode* s = root.find("spectrum")) problem.spectrum = spectrum(*s);
    if (const ConfigNode* s = root.find("scattering")) problem.scattering = band(*s);
    const ConfigNode* walls = root.find("boundary");
    if (walls && axes_ == 1) problem.boundary = boundary(*walls);
    if (axes_ > 1 && (walls || problem.plane_wave())) {
      problem.boundary = boundary(problem, walls, 0);
      for (std::size_t a = 1; a < axes_; ++a)
        problem.across[a - 1].boundary = boundary(problem, walls, a);
    }
    if (problem.polarization == Polarization::ey && !problem.plane_wave()) {
      throw root.at("polarization")
          .error(
              "in 3D this is that of `spectrum` or `scattering`; remove it, and give each source "
              "its `field`");
    }
    for (const ConfigNode& s : root.under("shapes")) problem.shapes.push_back(shape(s));
    for (const ConfigNode& s : root.under("monitors")) problem.monitors.push_back(monitor(s));
    if (const ConfigNode* s = root.find("weights")) problem.weights = numbers(*s);
    if (const ConfigNode* s = root.find("output")) problem.output = output(*s);
    for (const ConfigNode& s : root.under("sources")) problem.sources.push_back(source(s));
    if (equation_ == Equation::custom)
      problem.custom = build_custom_equation(root, parameters_.update_names, values_);
    for (const ConfigNode& s : root.under("probes")) {
      const ConfigNode* field = s.find("field");
      problem.probes.push_back(
          {s.path(), s.at("name").text, field ? field->text : problem.custom.fields[0], place(s)});
    }
    problem.fits = fits_;
    return problem;
  }

 private:
  GridRequest grid(const ConfigNode& map, std::size_t axis) const {
    const ConfigNode* cells = on_axis(map, "cells", axis);
    return {cells ? std::optional(count(*cells)) : std::nullopt, number(map, "length", axis),
            number(map, "spacing", axis), number(map, "origin", axis).value_or(0)};
  }

  TimeRequest time(const ConfigNode& map) const {
    TimeRequest time;
    time.steps = count(map, "steps");
    time.end = number(map, "end");
    time.dt = number(map, "dt");
    time.cfl = number(map, "cfl");
    if (const ConfigNode* until = map.find("until")) {
      time.steady = number(*until, "steady");
      time.decayed = number(*until, "decayed");
    }
    return time;
  }

  OutputRequest output(const ConfigNode& map) const {
    OutputRequest output{count(map, "every"), number(map, "interval"), count(map, "frames"),
                         count(map, "probe_every"), stores_fields(map)};
    for (const ConfigNode& name : map.under("fields")) output.field_names.push_back(name.text);
    if (const ConfigNode* slice = map.find("slice")) {
      for (std::size_t a = 0; a < axes_; ++a) output.slice[a] = number(*slice, axis_names[a]);
    }
    const ConfigNode* totals = map.find("totals");
    output.totals = totals ? totals->code != 0 : stores_totals_by_default(map);
    return output;
  }

  // The property as a function of u alone, if it is a table or a formula of u.
  std::optional<Function> of_temperature(const ConfigNode& property) const {
    if (!property.shape->of_temperature) return std::nullopt;
    if (const ConfigNode* table = property.find("table")) {
      std::vector<double> knots, values;
      for (const ConfigNode& row : table->children) {
        knots.push_back(number(row.children[0]));
        values.push_back(positive(row.children[1]));
        if (knots.size() > 1 && knots.back() < knots[knots.size() - 2])
          throw row.error("u falls in this row; give each as [u, value], in the order of u");
      }
      return interpolated(std::move(knots), std::move(values));
    }
    std::vector nodes(property.expression.nodes().begin(), property.expression.nodes().end());
    std::set<std::size_t> variables;
    for (Expression::Node& node : nodes) {
      if (node.kind == Expression::Kind::variable) variables.insert(std::exchange(node.index, 0));
    }
    constexpr std::size_t u = 1;  // the index of that variable
    if (!variables.contains(u)) return std::nullopt;
    if (variables.size() > 1)
      throw property.error(
          "a property may depend on the position or on u, but not on both; use several layers");
    return to_function(Expression(std::move(nodes)), values_);
  }

  void take_complex_index(const ConfigNode& index, Material& material) const {
    const std::shared_ptr<const IndexFit> fit = fit_of(index, values_);
    if (!fit) {
      material.properties.emplace(Property::index, number(index.at("n")));
      return;
    }
    material.properties.emplace(Property::epsilon, fit->epsilon);
    if (fit->conductivity > 0)
      material.properties.emplace(Property::conductivity, fit->conductivity);
    material.poles = fit->poles();
    fits_.push_back({index.path(), fit});
  }

  Material material(const ConfigNode& map) const {
    Material material;
    material.key = map.path();
    for (const ConfigNode& child : map.children) {
      if (!child.key) {
        material.coefficients.emplace(child.name, function(child));
      } else if (is_complex_index(child)) {
        take_complex_index(child, material);
      } else if (const std::optional<Function> law = of_temperature(child)) {
        material.of_temperature.emplace(static_cast<Property>(child.key->code), *law);
        material.properties.emplace(static_cast<Property>(child.key->code), 1);
      } else if (child.key->code >= 0 && (child.is_numeric() || child.data))
        material.properties.emplace(static_cast<Property>(child.key->code), function(child));
    }
    if (equation_ == Equation::custom) return material;
    material.contact_resistance = number(map, "contact_resistance").value_or(0);
    material.latent_heat = number(map, "latent_heat");
    material.melting_point = number(map, "melting_point").value_or(0);
    if (const ConfigNode* preset = map.find("preset")) material.preset = preset->text;
    // The order is fixed, whatever the config's, because it decides how the poles' sum is rounded.
    for (const char* kind : {"drude", "lorentz", "debye"}) {
      for (const ConfigNode& pole : map.under(kind)) {
        material.poles.push_back({static_cast<Pole::Kind>(pole.parent->key->code),
                                  function(pole, "omega_p"), function(pole, "delta_eps"),
                                  function(pole, "omega_0"), function(pole, "gamma"),
                                  function(pole, "tau")});
      }
    }
    return material;
  }

  // Counted before any is built, so that too many are refused at once.
  Index layer_count(const ConfigNode& list) const {
    Index total = 0;
    for (const ConfigNode& item : list.children) {
      const ConfigNode* inner = item.find("layers");
      total += inner ? count(item, "repeat").value_or(1) * layer_count(*inner) : 1;
      if (total > limits::layers) {
        throw item.error(
            fmt::format("there are {} layers or more, beyond the limit of {}; lower 'repeat'",
                        total, limits::layers));
      }
    }
    return total;
  }

  std::vector<Layer> layers(const ConfigNode& list) const {
    std::vector<Layer> layers;
    layers.reserve(to_size(layer_count(list)));
    append_layers(list, layers);
    return layers;
  }

  void append_layers(const ConfigNode& list, std::vector<Layer>& layers) const {
    for (const ConfigNode& item : list.children) {
      const ConfigNode* inner = item.find("layers");
      if (!inner) {
        layers.push_back(layer(item));
        continue;
      }
      const std::size_t repeat = to_size(count(item, "repeat").value_or(1));
      if (repeat == 0) continue;
      const std::size_t first = layers.size();
      append_layers(*inner, layers);
      const std::size_t copies = (layers.size() - first) * (repeat - 1);
      for (std::size_t i = 0; i < copies; ++i) layers.push_back(layers[first + i]);
    }
  }

  Layer layer(const ConfigNode& map) const {
    Layer layer;
    layer.material = std::make_shared<const Material>(material(map));
    layer.key = layer.material->key;
    if (const ConfigNode* name = map.find("name")) layer.name = name->text;
    layer.thickness = number(map, "thickness");
    layer.from = number(map, "from");
    layer.to = number(map, "to");
    if (const ConfigNode* initial = map.find("initial"))
      layer.initial = std::make_shared<const Starts>(starts(*initial));
    return layer;
  }

  Start start(const ConfigNode& setting) const {
    if (setting.data) return {setting.path(), setting.data->cells};
    if (setting.type == YamlNode::Type::list)
      return {setting.path(), listed_start(numbers(setting), "the list")};
    const ConfigNode* random = setting.find("random");
    if (!random) return {setting.path(), function(setting)};
    const ConfigNode* seed = random->find("seed");
    const std::optional<std::uint64_t> exact = seed ? seed->exact_seed() : 0;
    return {setting.path(),
            RandomStart{exact ? *exact : to_size(count(*random, "seed").value_or(0))}};
  }

  Starts starts(const ConfigNode& map) const {
    Starts starts;
    if (equation_ == Equation::custom) {
      for (const std::string& name : parameters_.update_names.fields) {
        if (const ConfigNode* own = map.is_numeric() ? &map : map.find(name))
          starts[name] = start(*own);
      }
      return starts;
    }
    const ConfigNode* psi = map.find("psi");
    for (const ConfigNode& field : (psi ? *psi : map).children) {
      if (field.name == "packet") {
        starts["psi"] = {field.path(), PacketStart{number(field.at("x")), number(field.at("sigma")),
                                                   number(field, "k"), number(field, "energy")}};
      } else {
        starts[field.field_name()] = start(field);
      }
    }
    return starts;
  }

  Wall wall(const ConfigNode& map) const {
    Wall wall{map.path(),
              static_cast<Wall::Type>(map.at("type").code),
              {},
              function(map, "h"),
              count(map, "cells")};
    wall.emissivity = number(map, "emissivity").value_or(0);
    if (map.find("emissivity") && !absolute_zero_) {
      throw map.at("emissivity")
          .error(
              "radiation needs the scale of u; add 'temperature: kelvin' or 'temperature: celsius' "
              "at the top level");
    }
    for (const ConfigNode& field : map.under("value")) {
      if (!field.key) wall.field_values.emplace(field.name, function(field));
    }
    if (wall.field_values.empty())
      wall.value = function(map, map.find("ambient") ? "ambient" : "value");
    return wall;
  }

  Boundary boundary(const ConfigNode& setting) const {
    if (setting.type == YamlNode::Type::scalar) return {true, {}, {}};
    return {false, wall(setting.at("left")), wall(setting.at("right"))};
  }

  // In two and three dimensions, the most specific key wins. With a plane wave, a wall that is not
  // given absorbs; but along y and z, a spectrum with neither wall given is periodic.
  Boundary boundary(const Problem& problem, const ConfigNode* map, std::size_t axis) const {
    std::array<const ConfigNode*, 2> walls{};
    for (std::size_t side = 0; side < 2; ++side) {
      for (const char* key : {"all", axis_names[axis], wall_names[axis][side]}) {
        if (const ConfigNode* given = map ? map->find(key) : nullptr) walls[side] = given;
      }
      if (walls[side] || !map || problem.plane_wave()) continue;
      throw map->error(fmt::format("the wall '{0}' is missing; give '{0}', '{1}' or 'all'",
                                   wall_names[axis][side], axis_names[axis]));
    }
    if (!walls[0] && !walls[1] && problem.spectrum && axis > 0) return {true, {}, {}};
    const auto or_absorbing = [&](const ConfigNode* own) {
      return own ? wall(*own) : Wall{problem.plane_wave(), Wall::Type::absorbing, {}, {}, {}};
    };
    const auto is_periodic = [](const ConfigNode* wall) {
      return wall && wall->at("type").text == "periodic";
    };
    if (std::ranges::all_of(walls, is_periodic)) return {true, {}, {}};
    if (std::ranges::none_of(walls, is_periodic))
      return {false, or_absorbing(walls[0]), or_absorbing(walls[1])};
    throw walls[is_periodic(walls[0]) ? 0 : 1]->parent->error(fmt::format(
        "only one of '{}' and '{}' is periodic; write '{}: periodic', or give both a type",
        wall_names[axis][0], wall_names[axis][1], axis_names[axis]));
  }

  Place place(const ConfigNode& map) const {
    const char* point = axes_ == 1 ? "x" : "at";
    Place place{number(map, point, 0), number(map, "from", 0), number(map, "to", 0)};
    for (std::size_t a = 1; a < axes_; ++a) {
      place.across.emplace_back(number(map, place.x ? point : "from", a).value_or(0),
                                number(map, place.x ? point : "to", a).value_or(0));
    }
    return place;
  }

  Excitation source(const ConfigNode& map) const {
    Excitation source{map.path(), place(map), function(map, "value"), std::nullopt};
    if (const ConfigNode* s = map.find("direction")) source.direction = static_cast<Side>(s->code);
    if (const ConfigNode* s = map.find("profile")) source.profile = function(*s);
    if (const ConfigNode* s = map.find("field")) source.field = s->text;
    return source;
  }

  Point point(const ConfigNode& list) const {
    Point point{};
    for (std::size_t a = 0; a < axes_; ++a) point[a] = number(list.children[a]);
    return point;
  }

  void set_round(const ConfigNode& map, ShapeRequest& shape) const {
    shape.centre = point(map.at("center"));
    shape.radius = positive(map.at("radius"));
    shape.round_axes = (1U << axes_) - 1;
    if (map.name != "cylinder") return;
    const std::size_t axis = map.find("axis") ? to_size(map.at("axis").code) : 2;
    if (axes_ == 2 && axis != 2)
      throw map.at("axis").error("in 2D a cylinder lies along z; give one in the plane as a `box`");
    shape.round_axes &= ~(1U << axis);
    if (!map.find("height") || axes_ == 2) return;
    shape.from[axis] = shape.centre[axis] - positive(map.at("height")) / 2;
    shape.to[axis] = shape.centre[axis] + positive(map.at("height")) / 2;
  }

  ShapeRequest shape(const ConfigNode& map) const {
    ShapeRequest shape{layer(map)};
    if (const Material& given = *shape.layer.material; given.preset == "pec") {
      if (!given.properties.empty() || !given.poles.empty())
        throw map.at("preset").error("a perfect conductor has no other properties; remove them");
      shape.is_conductor = true;
      shape.layer.material = std::make_shared<const Material>(Material{
          .key = shape.layer.key, .properties = {}, .poles = {}, .preset = {}, .coefficients = {}});
    }
    if (const ConfigNode* box = map.find("box")) {
      std::copy_n(point(box->at("from")).begin(), axes_, shape.from.begin());
      std::copy_n(point(box->at("to")).begin(), axes_, shape.to.begin());
    }
    for (const char* key : {"sphere", "circle", "cylinder"}) {
      if (const ConfigNode* round = map.find(key)) set_round(*round, shape);
    }
    if (const ConfigNode* polygon = map.find("polygon")) {
      for (const ConfigNode& corner : polygon->at("points").children)
        shape.points.push_back({number(corner.children[0]), number(corner.children[1])});
      shape.from[2] = number(*polygon, "from").value_or(shape.from[2]);
      shape.to[2] = number(*polygon, "to").value_or(shape.to[2]);
    }
    if (const ConfigNode* lattice = map.find("repeat")) {
      for (std::size_t a = 0; a < axes_; ++a)
        shape.count[a] = count(lattice->at("count").children[a]);
      shape.step = point(lattice->at("step"));
    }
    return shape;
  }

  Monitor monitor(const ConfigNode& map) const {
    Monitor monitor{map.path(), map.at("name").text,
                    static_cast<Monitor::Type>(map.at("type").code), place(map)};
    monitor.in_hertz = map.find("frequencies") != nullptr;
    monitor.points = points_of_monitor(map, values_);
    for (const ConfigNode& name : map.under("fields")) monitor.fields.push_back(name.text);
    return monitor;
  }

  Band band(const ConfigNode& map) const {
    return {number(map.at("from")), number(map.at("to")), count(map, "points").value_or(201),
            is_in_hertz(map)};
  }

  SpectrumRequest spectrum(const ConfigNode& map) const {
    SpectrumRequest spectrum{band(map)};
    if (const ConfigNode* s = map.find("incident")) spectrum.incident = material(*s);
    if (const ConfigNode* s = map.find("substrate")) spectrum.substrate = material(*s);
    return spectrum;
  }

  Equation equation_;
  std::size_t axes_;
  std::optional<double> absolute_zero_;
  mutable std::vector<FittedMaterial> fits_;  // so far
};

}  // namespace

Problem build_problem(const ConfigNode& root, const Parameters& parameters, Index variant) {
  SpatialTables tables(root.shape->axes);
  Problem problem = Builder(root, parameters, variant, tables).problem(root);
  problem.locate = [&root](const std::string& key) { return root.nearest(key).origin.text(); };
  tables.place(problem);
  return problem;
}

}  // namespace lockstep::config
