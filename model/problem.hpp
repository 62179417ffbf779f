// A simulation as the user states it, in physical units.
//
// Whoever builds a Problem sees to its form: known keys, the right types, finite numbers, and only
// the properties, fields and boundary types that its equation has. Whether the values make sense
// together is checked when it is lowered. Each `key` is a config path such as "layers.2".
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "equations/expression.hpp"
#include "equations/scheme.hpp"
#include "model/band.hpp"
#include "model/function.hpp"

namespace lockstep {

enum class Equation { heat, wave, maxwell, schrodinger, stencil, custom };
enum class Units { si, natural };
enum class Geometry { plane, cylinder, sphere };
enum class Side { left, right };
// In 2D, the field that is out of the plane. In 3D, the electric field of a plane wave.
enum class Polarization { ez, hz, ey };
enum class Smoothing { tensor, diagonal, none };

using Point = std::array<double, 3>;

// Named as in the config.
enum class Property {
  diffusivity,
  conductivity,
  density,
  heat_capacity,
  heating,
  speed,
  damping,
  index,
  epsilon,
  mu,
  mass,
  potential,
};

// Frequencies are angular. Members that a kind lacks stay 0.
struct Pole {
  enum class Kind { drude, lorentz, debye };
  Kind kind = Kind::drude;
  Function omega_p, delta_eps, omega_0, gamma, tau;
};

struct Material {
  std::string key;
  std::map<Property, Function> properties;  // of x; only those given
  std::vector<Pole> poles;
  std::string preset;                                // one of preset_names(), or empty
  double contact_resistance = 0;                     // to the next layer
  std::map<std::string, Function> coefficients;      // of a custom equation; of x
  std::map<Property, Function> of_temperature = {};  // each of these is 1 under `properties`
  std::optional<double> latent_heat = {};
  double melting_point = 0;
};

struct IndexFit;

// Where a material's permittivity and poles came from.
struct FittedMaterial {
  std::string key;  // of its `index`
  std::shared_ptr<const IndexFit> fit;
};

// Uniform in [0, 1), the same for a cell under every split.
struct RandomStart {
  std::uint64_t seed = 0;
};

// A list or a file of values, one for each cell (or face).
struct ListedStart {
  Index size = 0;
  std::string name;                                          // for messages: "the list", a path
  std::function<void(Index first, std::span<double>)> read;  // thread-safe
  std::vector<Index> shape = {};  // in two or three dimensions; the last index varies fastest

  // "3 x 4"
  std::string shape_text() const {
    std::string text = std::to_string(shape.empty() ? size : shape.front());
    for (std::size_t a = 1; a < shape.size(); ++a) text += " x " + std::to_string(shape[a]);
    return text;
  }
};

struct PacketStart {
  double x = 0;
  double sigma = 0;
  std::optional<double> k, energy;  // at most one
};

struct Start {
  std::string key;
  std::variant<Function, RandomStart, ListedStart, PacketStart> form;
};

// By the field's name, or under psi for a packet.
using Starts = std::map<std::string, Start>;

// Groups are already expanded; their repeats share a material.
struct Layer {
  std::string key;
  std::string name;
  std::optional<double> thickness;  // or else both of
  std::optional<double> from, to;
  std::shared_ptr<const Material> material;
  std::shared_ptr<const Starts> initial;  // may be null
};

// What lies within a box, within a radius along its round axes, and within a polygon if it has
// points. So a cylinder has two round axes, and the box gives its height.
struct ShapeRequest {
  Layer layer;  // its key, name, material and start
  bool is_conductor = false;
  Point from{-Bounds::unlimited, -Bounds::unlimited, -Bounds::unlimited};
  Point to{Bounds::unlimited, Bounds::unlimited, Bounds::unlimited};
  unsigned round_axes = 0;  // as bits
  Point centre{};
  double radius = 0;
  std::vector<std::array<double, 2>> points = {};
  std::array<Index, 3> count{1, 1, 1};  // of its lattice
  Point step{};
};

struct Wall {
  enum class Type {
    padding,
    fixed,
    insulated,
    flux,
    convective,
    rigid,
    free,
    absorbing,
    pec,
    pmc,
    wall,
  };
  std::string key;
  Type type = Type::padding;
  Function value;                                     // of t; `value` or `ambient`
  Function h;                                         // of t
  std::optional<Index> cells;                         // an absorber's thickness
  std::map<std::string, Function> field_values = {};  // in place of `value`, for a custom equation
  double emissivity = 0;                              // needs Problem::absolute_zero
};

inline constexpr const char* wall_names[3][2] = {
    {"left", "right"}, {"bottom", "top"}, {"back", "front"}};

struct Boundary {
  bool periodic = false;
  Wall left, right;
};

// A point, or a stretch or a box.
struct Place {
  std::optional<double> x;  // or else both of
  std::optional<double> from, to;
  std::vector<Function::Interval> across = {};  // its ends along y and z
};

struct Excitation {
  std::string key;
  Place place;
  Function value;  // of t
  std::optional<Side> direction;
  Function profile = 1;      // of x; it multiplies `value`
  std::string field = "Ez";  // that light's source drives in two or three dimensions
};

struct Probe {
  std::string key;
  std::string name;  // unique, and not "t"
  std::string field;
  Place place;
};

struct Monitor {
  enum class Type { field, flux };
  std::string key;
  std::string name;
  Type type = Type::field;
  Place place;
  std::vector<double> points = {};  // frequencies or vacuum wavelengths
  bool in_hertz = false;
  std::vector<std::string> fields = {};  // if there are any, a field monitor stores only those
};

struct SpectrumRequest : Band {
  std::optional<Material> incident = {}, substrate = {};
};

struct GridRequest {
  std::optional<Index> cells;
  std::optional<double> length, spacing;
  double origin = 0;
};

// The axis y or z. The first wall of its boundary is `left`.
struct AxisRequest {
  GridRequest grid;
  Boundary boundary;
};

struct TimeRequest {
  std::optional<Index> steps;  // at most one of steps and end
  std::optional<double> end;
  std::optional<double> dt, cfl;          // at most one
  std::optional<double> steady, decayed;  // `until`; at most one
};

struct OutputRequest {
  std::optional<Index> every;  // at most one of every, interval and frames
  std::optional<double> interval;
  std::optional<Index> frames;
  std::optional<Index> probe_every;
  bool fields = true;                         // false stores neither fields nor their coordinates
  std::vector<std::string> field_names = {};  // if there are any, only those are stored
  std::array<std::optional<double>, 3> slice{};  // the coordinates of the only cells to store
  bool totals = true;
};

// `update` or `rates`. In its trees, fields and coefficients are numbered as in the lists here, and
// a parameter carries its value.
struct CustomEquation {
  enum class Variable { x, t, dx, dt, y, z, dy, dz };
  struct Formula {
    std::string key;
    int field;
    Expression value;
  };

  std::vector<std::string> fields, coefficients;
  Method method = Method::update;
  std::vector<std::vector<Formula>> stages;
  // Whether dx or dt, and the walls' values, may differ between the variants of a sweep.
  bool grid_is_swept = false;
  bool walls_are_swept = false;
  // Makes a Function, with its bounds, of a tree of numbers and one variable.
  std::function<Function(const Expression&)> to_function;
};

struct Problem {
  Equation equation = Equation::heat;
  Precision precision = Precision::f64;
  Units units = Units::si;
  GridRequest grid;  // along x, like `boundary` and `layers`
  std::vector<AxisRequest> across;
  Geometry geometry = Geometry::plane;
  std::optional<double> absolute_zero;  // on the scale of u, if that is stated
  Polarization polarization = Polarization::ez;
  Smoothing smoothing = Smoothing::tensor;
  TimeRequest time;
  std::optional<Material> material;
  std::vector<Layer> layers;
  std::vector<ShapeRequest> shapes;
  std::vector<FittedMaterial> fits;
  Starts initial;
  std::optional<Boundary> boundary;
  std::vector<Excitation> sources;
  std::vector<Probe> probes;
  std::vector<Monitor> monitors;
  std::optional<SpectrumRequest> spectrum;
  std::optional<Band> scattering;
  std::vector<double> weights;
  CustomEquation custom;
  OutputRequest output;
  std::vector<std::string> warnings;  // from reading the input; lowering adds its own to them

  // "file:line" of a key, or of its nearest ancestor that the config has; thread-safe.
  std::function<std::string(const std::string& key)> locate;

  // The key that asks for a plane wave, or null.
  const char* plane_wave() const {
    return spectrum ? "spectrum" : scattering ? "scattering" : nullptr;
  }
  // The layers, and then the shapes as layers.
  std::vector<const Layer*> all_layers() const {
    std::vector<const Layer*> all;
    all.reserve(layers.size() + shapes.size());
    for (const Layer& layer : layers) all.push_back(&layer);
    for (const ShapeRequest& shape : shapes) all.push_back(&shape.layer);
    return all;
  }

  // "file:line: key: text"
  std::string about(const std::string& key, const std::string& text) const {
    return (locate ? locate(key) + ": " : "") + key + ": " + text;
  }
  InputError error(const std::string& key, const std::string& text) const {
    return InputError(about(key, text));
  }
};

// One Problem, or the variants of a sweep.
struct Study {
  struct Parameter {
    std::string name;
    std::string unit;  // "m", "s", ... if the values carried one, or empty
    std::vector<double> values;
  };
  std::vector<Parameter> sweep;  // every combination is a variant; the last varies fastest
  std::function<Problem(Index variant)> problem;  // thread-safe

  Index variants() const {
    Index count = 1;
    for (const Parameter& parameter : sweep) count *= std::ssize(parameter.values);
    return count;
  }
  double value(Index variant, std::size_t parameter) const {
    for (std::size_t p = sweep.size() - 1; p > parameter; --p)
      variant /= std::ssize(sweep[p].values);
    const std::vector<double>& values = sweep[parameter].values;
    return values[to_size(variant % std::ssize(values))];
  }
};

constexpr const char* name_of(Equation equation) {
  constexpr const char* names[] = {"heat", "wave", "maxwell", "schrodinger", "stencil", "custom"};
  return names[static_cast<int>(equation)];
}

// The values that `preset` takes, in lower case.
std::vector<std::string> preset_names();

}  // namespace lockstep
