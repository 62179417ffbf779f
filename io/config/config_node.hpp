// The tree of a config whose structure has been checked, with a node for each setting.
#pragma once

#include "equations/expression.hpp"
#include "io/config/shape.hpp"
#include "io/tables/csv.hpp"
#include "model/index_fit.hpp"

namespace lockstep::config {

// A file's contents or a list of cell values, read once for all variants.
struct LoadedData {
  Function table;
  // For a table, its times or positions and then its values, which are only hashed.
  ListedStart cells;
  TableReport report{};
  std::optional<MeasuredIndex> index{};  // in place of `table`
};

ListedStart listed_start(std::vector<double> values, std::string name);

// Children point to their parent, so a tree is built in place and never moved.
struct ConfigNode {
  const ConfigNode* parent = nullptr;
  const Shape* shape = nullptr;
  const Key* key = nullptr;  // null in a list, and where the user chooses the name
  std::string name;          // empty in a list
  Origin origin;
  YamlNode::Type type = YamlNode::Type::null;

  std::string text;
  int code = 0;                                // Keyword::code, if the value is a keyword
  Expression expression;                       // if the value is numeric
  Dimension band_dimension = Dimension::none;  // if the value is an end of a band
  std::vector<ConfigNode> children;
  std::shared_ptr<const InputArray> array;  // if set, it is read in place of the child `file`
  std::shared_ptr<const LoadedData> data;
  std::shared_ptr<const IndexFit> fit;  // of a complex index, if all variants share it

  bool is_numeric() const;
  const ConfigNode* find(std::string_view child) const;
  ConfigNode* find(std::string_view child);
  // For a key that is required, and therefore present.
  const ConfigNode& at(std::string_view child) const { return *find(child); }
  // The children of a key, or none if it is absent.
  std::span<const ConfigNode> under(std::string_view child) const {
    return find(child) ? at(child).children : std::span<const ConfigNode>();
  }
  // The enumerator that a key's keyword stands for, or `absent`.
  template <class Enum>
  Enum choice(std::string_view child, Enum absent) const {
    return find(child) ? static_cast<Enum>(at(child).code) : absent;
  }

  const ConfigNode& root() const { return parent ? parent->root() : *this; }
  Equation equation() const { return static_cast<Equation>(root().at("equation").code); }
  Units units() const { return root().choice("units", Units::si); }
  // "layers.2.thickness"
  std::string path() const;
  // Whether its path is one of these, each of which has one or two parts.
  bool is_among(Names paths) const;
  // The field that a node under `initial` sets: "u", "psi_re", ...
  std::string field_name() const { return parent->name == "psi" ? "psi_" + name : name; }
  // The descendant at a path, or its nearest ancestor that exists.
  const ConfigNode& nearest(std::string_view descendant) const;
  InputError error(const std::string& message) const { return origin.error(path(), message); }

  // `value` as a count within the shape's bounds. Throws BadValue.
  Index to_count(double value) const;
  // A seed that is written out in digits, which may be more than a double holds.
  std::optional<std::uint64_t> exact_seed() const;
};

}  // namespace lockstep::config
