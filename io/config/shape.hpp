// The types in which keys.cpp describes a config. The reader, --set and the JSON Schema follow it.
#pragma once

#include "io/config/yaml.hpp"
#include "io/text/limits.hpp"
#include "io/text/quantity.hpp"
#include "io/text/strings.hpp"
#include "model/problem.hpp"

namespace lockstep::config {

// A set of equations: bit i stands for the Equation of value i.
using Equations = unsigned;
constexpr Equations only(Equation equation) { return 1U << static_cast<int>(equation); }
constexpr int equation_count = 6;
constexpr Equations all_equations = (1U << equation_count) - 1;
constexpr Equations multidimensional =
    all_equations & ~(only(Equation::schrodinger) | only(Equation::stencil));

struct Shape;

struct Keyword {
  std::string name;
  Equations equations = all_equations;
  int code = 0;                // the enumerator or number that it stands for
  std::string_view same_as{};  // in a synonym, the keyword that it means
};

struct Key {
  std::string_view name;
  const Shape* shape = nullptr;
  std::string_view description;
  Equations equations = all_equations;
  bool required = false;
  bool implied = false;  // if absent, it takes the first keyword that suits the equation
  bool spliced = false;  // its keys count as keys of the map that holds it
  Names excludes{};      // siblings that conflict with it; stating one side is enough
  Names needs{};         // siblings that must be given with it
  Names types{};         // if set, the values of the sibling `type` that take this key
  std::string_view default_value{};   // the default, where the config alone fixes it
  std::string_view other_variable{};  // as in Scope
  int code = -1;                      // the Property or Pole::Kind that it sets

  bool conflicts_with(const Key& other) const {
    return is_listed(excludes, other.name) || is_listed(other.excludes, name);
  }
};

// The forms that a value may take: at most one kind each of scalar, list and map. It has nothing to
// do with the bodies under a config's `shapes`.
struct Shape {
  enum class Scalar { none, number, count, seed, bytes, word, text };
  // What a `file` key or a list of numbers holds: times and values, a value for each cell, or
  // either those or positions and values.
  enum class Contents { none, table, cells, along_x };

  std::string_view name{};  // what a map describes, for messages and the schema

  Scalar scalar = Scalar::none;
  Dimension dimension = Dimension::none;
  bool band_end = false;        // a vacuum wavelength or a frequency, whichever its unit says
  char variable = 0;            // 'x' or 't', if a formula of it is allowed
  bool of_temperature = false;  // whether, for heat, a formula of u is allowed in its place
  bool any_unit = false;
  std::size_t axes = 1;    // of the grid; set in the shape of a whole config
  bool is_update = false;  // a formula of the fields of a custom equation
  std::vector<Keyword> words{};
  Names shorthand{};  // a scalar that is no keyword is short for a map with it under these keys

  // Bounds on a count, the bytes of a text or the length of a list.
  Index least = 0;
  Index most = limits::count;

  const Shape* item = nullptr;
  std::size_t length = 0;  // of a list with an item for each axis, which has no other bounds
  bool lone_item = false;  // one item may stand for the list

  std::vector<Key> keys{};
  Names one_of{};                      // at least one of these keys is required
  const Shape* map_value = nullptr;    // of the value under each key that the user names
  const Shape* alternative = nullptr;  // used instead if a map has a key that marks it
  Contents contents = Contents::none;

  // These compare names as normalized() does, and return null if there is no match.
  const Key* key(std::string_view typed) const;
  const Keyword* word(std::string_view typed) const;

  // The key that a shorthand scalar ends up under, after any nested shorthands.
  const Key& shorthand_key() const;

  bool is_map() const { return !keys.empty() || map_value; }
  // Whether `key:` with nothing under it counts as absent.
  bool may_be_empty() const { return scalar == Scalar::none; }
  // Chooses between this shape and its alternative.
  const Shape& shape_for(const YamlNode& node) const;
  // The entries of a map, with shorthand expanded and the entries of spliced keys inlined.
  std::vector<Entry> entries_of(const Entry& map) const;
};

// A custom equation has other forms under many keys, and so has each number of axes. Each has a
// table of its own.
const Shape& config_shape(bool custom = false, std::size_t axes = 1);

// The equation decides which keys exist. If it is missing or unknown, all are given, so that the
// error is reported at `equation` itself.
Equations stated_equation(const YamlNode& document);
const Shape& shape_of_config(const YamlNode& document);

// Top-level keys with this prefix are ignored, which gives users a place to define YAML anchors.
constexpr std::string_view ignored_prefix = "x-";

}  // namespace lockstep::config
