// Checks the YAML tree against the table of keys, and gives every key and keyword one spelling.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "io/config/complex_index.hpp"
#include "io/config/stages.hpp"
#include "io/formula/formula.hpp"
#include "io/text/missing_physics.hpp"
#include "io/text/strings.hpp"
#include "io/text/suggestion.hpp"

namespace lockstep::config {
namespace {

using Type = YamlNode::Type;
using Scalar = Shape::Scalar;

std::vector<std::string> to_strings(Names names) {
  const std::vector<std::string_view> parts = split(names, ' ');
  return {parts.begin(), parts.end()};
}

std::string equation_names(Equations equations) {
  std::vector<std::string> names;
  for (int e = 0; e < equation_count; ++e) {
    if (equations >> e & 1) names.emplace_back(name_of(static_cast<Equation>(e)));
  }
  return alternatives(names);
}

std::string child_path(const ConfigNode& parent, std::string_view key) {
  const std::string shown = excerpt(key);
  return (parent.parent ? parent.path() + "." : "") + shown.substr(1, shown.size() - 2);
}

Entry scalar_entry(const char* key, std::string text, const ConfigNode& setting) {
  return {key, setting.origin, std::make_shared<YamlNode>(YamlNode{Type::scalar, std::move(text)})};
}

// Where a key takes a file, an array becomes one whose name only describes it. Elsewhere it becomes
// a list of its numbers.
YamlPtr stand_in_for(const InputArray& array, const ConfigNode& setting,
                     const std::string& expected) {
  const std::string name = fmt::format("an array of {} values", fmt::join(array.shape, " x "));
  if (setting.shape->contents != Shape::Contents::none)
    return std::make_shared<YamlNode>(
        YamlNode{Type::map, "", {scalar_entry("file", name, setting)}});
  if (array.shape.size() != 1 || !setting.shape->item)
    throw setting.error(fmt::format("{} does not fit here; give {}", name, expected));
  check_extent(array.values.size(), 0, setting.origin);
  YamlNode list{Type::list};
  for (const double value : array.values)
    list.entries.push_back(scalar_entry("", fmt::to_string(value), setting));
  return std::make_shared<YamlNode>(std::move(list));
}

class Checker {
 public:
  Checker(Equations equation, std::size_t axes) : equation_(equation), axes_(axes) {}

  void check(const Entry& entry, const Shape& given_shape, ConfigNode& setting) const {
    const YamlNode& node = *entry.value;
    const Shape& shape = given_shape.shape_for(node);
    setting.shape = &shape;
    setting.origin = entry.origin;
    if (node.array) {
      check({entry.key, entry.origin, stand_in_for(*node.array, setting, expected(shape))},
            given_shape, setting);
      if (setting.type == Type::map) setting.array = node.array;
      return;
    }
    const Shape& single = shape.lone_item ? *shape.item : shape;
    const bool may_be_blank = single.scalar == Scalar::text && single.least == 0;
    if (node.type == Type::null ||
        (node.type == Type::scalar && trim(node.text).empty() && !may_be_blank))
      throw setting.error("the value is missing; give " + expected(shape));

    if (const auto parts = shape.key("k") && shape.key("n") ? complex_parts(plain_text(node.text))
                                                            : std::nullopt) {
      const YamlNode both{
          Type::map,
          "",
          {scalar_entry("n", parts->first, setting), scalar_entry("k", parts->second, setting)}};
      return map({entry.key, entry.origin, std::make_shared<YamlNode>(both)}, setting);
    }
    refuse_missing_physics(node, setting);
    if (node.type == Type::list && shape.item) {
      list(node.entries, setting);
    } else if (shape.lone_item) {
      list({entry}, setting);
    } else if ((node.type == Type::map && shape.is_map()) || is_shorthand(node, shape)) {
      map(entry, setting);
    } else if (node.type == Type::scalar && shape.scalar != Scalar::none) {
      scalar(node.text, setting);
    } else {
      throw setting.error(fmt::format(
          "{} does not fit here; give {}{}",
          node.type == Type::scalar ? excerpt(node.text)
          : node.type == Type::list ? "a list"
                                    : "a map",
          expected(shape),
          node.text.find(':') != std::string::npos ? ", with a space after each colon" : ""));
    }
  }

 private:
  bool applies(Equations equations) const { return (equations & equation_) != 0; }

  bool is_light() const { return equation_ == only(Equation::maxwell); }

  // Lists and maps that stand for more dimensions, a tensor or a complex number.
  void refuse_missing_physics(const YamlNode& node, const ConfigNode& setting) const {
    if (node.type == Type::scalar || !setting.key || setting.shape->item) return;
    const bool is_list = node.type == Type::list;
    const bool is_place =
        setting.parent->name == "grid" ||
        (setting.shape->dimension == Dimension::length && !setting.shape->band_end);
    if (is_list && is_place && node.entries.size() > 1) {
      throw setting.error(
          fmt::format("{}, so this cannot be a list",
                      axes_ == 1 ? no_more_dimensions : "this lies along one axis"));
    }
    const auto is_complex_part = [&](const Entry& entry) {
      return is_listed("n k re im real imag", lower_case(entry.key)) &&
             !setting.shape->key(entry.key);
    };
    if (is_listed("index epsilon", setting.name) &&
        (is_list ? node.entries.size() == 2 : std::ranges::any_of(node.entries, is_complex_part)))
      throw setting.error(fmt::format("{}; {}", no_complex_numbers, instead_of_complex_index));
    if (is_list && setting.shape->contents == Shape::Contents::cells)
      throw setting.error("in 2D and 3D, give a value for each cell as {file: PATH}");
    if (is_list && setting.shape->variable == 'x') {
      throw setting.error(std::string("Lockstep has no anisotropic materials, so this cannot be a "
                                      "list; values along x can be given as {file: PATH}") +
                          (setting.shape->of_temperature && !is_light()
                               ? ", and values by temperature as {table: [[u, value], ...]}"
                               : ""));
    }
  }

  bool takes_shorthand(const Shape& shape) const {
    return !shape.shorthand.empty() && applies(shape.shorthand_key().equations);
  }
  bool is_shorthand(const YamlNode& node, const Shape& shape) const {
    if (node.type != Type::scalar || !takes_shorthand(shape)) return false;
    // A near miss of one of the shape's own keywords is reported as a typo, not expanded.
    return shape.words.empty() || !closest_name(node.text, word_names(shape));
  }

  std::vector<std::string> key_names(const Shape& shape) const {
    std::vector<std::string> names;
    for (const Key& key : shape.keys) {
      if (applies(key.equations)) names.emplace_back(key.name);
    }
    return names;
  }
  std::vector<std::string> word_names(const Shape& shape) const {
    std::vector<std::string> names;
    for (const Keyword& word : shape.words) {
      if (applies(word.equations) && word.same_as.empty()) names.push_back(word.name);
    }
    return names;
  }

  std::string expected(const Shape& shape) const {
    std::vector<std::string> forms = word_names(shape);
    if (takes_shorthand(shape)) {
      for (const std::string& word : word_names(*shape.shorthand_key().shape))
        forms.push_back(word);
    }
    if (shape.scalar == Scalar::number) {
      forms.emplace_back(shape.dimension == Dimension::none ? "a number"
                                                            : name_of(shape.dimension));
      if (shape.is_update)
        forms.emplace_back("a formula, in quotes if it starts with [ or holds a colon");
      if (shape.variable) forms.push_back(fmt::format("a formula of {}", shape.variable));
    }
    if (shape.scalar == Scalar::count || shape.scalar == Scalar::seed)
      forms.emplace_back("a whole number");
    if (shape.scalar == Scalar::bytes) forms.emplace_back("an amount such as 2 GiB");
    if (shape.scalar == Scalar::text) forms.emplace_back("text, in quotes if need be");
    if (shape.item)
      forms.emplace_back(shape.length == 3 ? "a list such as [a, b, c]" : "a list such as [a, b]");
    if (shape.map_value) forms.emplace_back("a map such as {name: value}");
    if (!shape.keys.empty()) forms.push_back("a map with " + alternatives(key_names(shape)));
    return alternatives(forms);
  }

  void scalar(const std::string& text, ConfigNode& setting) const {
    const Shape& shape = *setting.shape;
    setting.type = Type::scalar;
    setting.text = shape.scalar == Scalar::text ? text : plain_text(text);
    if (shape.scalar == Scalar::text) {
      if (std::ssize(text) > shape.most)
        throw setting.error(
            fmt::format("longer than the limit of {} bytes; shorten it", shape.most));
      if (text.find('\0') != text.npos) throw setting.error("holds a NUL character; remove it");
    }
    if (shape.scalar != Scalar::word) return;

    const Keyword* word = shape.word(text);
    if (!word && normalized(text) == "periodic" && shape.word("padding"))
      throw setting.error("one wall cannot be periodic; write 'boundary: periodic'");
    if (!word && setting.name == "preset" && normalized(text) == "pec")
      throw setting.error(
          "only a shape in 2D or 3D can be `pec`; give a `box`, or a wall of that type");
    if (!word && setting.name == "preset" && !closest_name(text, word_names(shape))) {
      throw setting.error(
          fmt::format("{} is not known; Lockstep has presets only for {}, so give this material's "
                      "own 'index', 'epsilon' or poles",
                      excerpt(text), fmt::join(word_names(shape), ", ")));
    }
    if (const auto missing = word ? std::nullopt : missing_physics_of_keyword(text))
      throw setting.error(fmt::format("{} is not known; {}", excerpt(text), *missing));
    if (!word) {
      throw setting.error(
          fmt::format("{} is not known; {}", excerpt(text), suggest(text, word_names(shape))));
    }
    if (!applies(word->equations)) {
      throw setting.error(fmt::format("'{}' is for {}, not {}; use {}", word->name,
                                      equation_names(word->equations), equation_names(equation_),
                                      alternatives(word_names(shape))));
    }
    if (!word->same_as.empty()) word = shape.word(word->same_as);
    setting.text = word->name;
    setting.code = word->code;
  }

  void list(const std::vector<Entry>& items, ConfigNode& setting) const {
    const Shape& shape = *setting.shape;
    if (shape.length > 0 && items.size() != shape.length) {
      throw setting.error(fmt::format(
          "the list has {} items, but the grid has {} axes{}; give one for each", items.size(),
          shape.length,
          setting.parent->name == "grid" && shape.length == 3 && items.size() > 3 ? " at most"
                                                                                  : ""));
    }
    if (shape.length == 0 && std::ssize(items) < shape.least) {
      throw setting.error(
          fmt::format("the list has {} items; give at least {}", items.size(), shape.least));
    }
    if (shape.length == 0 && std::ssize(items) > shape.most) {
      throw setting.error(fmt::format("the list has {} items; keep within the limit of {}",
                                      items.size(), shape.most));
    }
    setting.type = Type::list;
    setting.children.reserve(items.size());
    for (const Entry& item : items) check(item, *shape.item, add_child(setting, "", nullptr));
  }

  static ConfigNode& add_child(ConfigNode& parent, std::string_view name, const Key* key) {
    ConfigNode& child = parent.children.emplace_back();
    child.parent = &parent;
    child.name = name;
    child.key = key;
    return child;
  }

  // One entry for each key, under its proper name. A map's own keys override those merged by `<<`.
  std::vector<Entry> distinct(std::vector<Entry> entries, const ConfigNode& setting) const {
    std::vector<Entry> kept;
    std::unordered_map<std::string, std::size_t> places;
    for (Entry& entry : entries) {
      if (!setting.parent && entry.key.starts_with(ignored_prefix)) continue;
      const Key* key = setting.shape->key(entry.key);
      if (!key && !setting.shape->map_value) throw unknown_key(entry, setting);
      entry.key = key ? std::string(key->name) : plain_text(entry.key);
      const auto [place, is_new] = places.emplace(entry.key, kept.size());
      if (is_new) {
        kept.push_back(std::move(entry));
      } else if (Entry& first = kept[place->second]; first.merged && !entry.merged) {
        first = std::move(entry);
      } else if (!entry.merged) {
        throw entry.origin.error(child_path(setting, entry.key),
                                 "given twice, first at " + first.origin.text() + "; keep one");
      }
    }
    return kept;
  }

  InputError unknown_key(const Entry& entry, const ConfigNode& setting) const {
    std::vector<std::string> names = key_names(*setting.shape);
    if (setting.shape->alternative) names.insert(names.end(), {"repeat", "layers"});
    std::string fix = suggest(entry.key, names);
    const bool bare = entry.value->type == Type::null && !entry.key.empty();
    if (entry.key.find(':') != std::string::npos) {
      fix = "put a space after the colon";
    } else if (bare && entry.key.find(')') != std::string::npos) {
      fix = "a comma ends a value inside { }, so put the formula in quotes";
    } else if (bare && is_digit(entry.key[0])) {
      fix = "a comma ends a value inside { }, so write numbers as 0.5 and 10_000";
    } else if (!setting.key && setting.name == "random") {  // taken for the name of a user's field
      fix = "name the field first, as in u: {random: {seed: 1}}";
    } else if (axes_ > 1 && setting.shape->key("at") && is_listed("x y z", entry.key)) {
      fix = "give the position as a list, under 'at'";
    } else if (const std::string place = proper_place(entry.key, setting); !place.empty()) {
      fix = "move it " + place;
    } else if (const auto missing = missing_physics_of_key(entry.key, kind_of_map(setting))) {
      fix = *missing;
    }
    return entry.origin.error(child_path(setting, entry.key), "unknown key; " + fix);
  }

  // In optics a material's `k` is the imaginary part of its index, which it is nowhere else.
  std::string_view kind_of_map(const ConfigNode& map) const {
    return is_light() && map.shape->key("index") ? "optical material" : map.shape->name;
  }

  // For a key that is indented too much or too little, says where it belongs.
  std::string proper_place(const std::string& name, const ConfigNode& setting) const {
    const auto takes = [&](const Shape& shape) {
      const Key* key = shape.key(name);
      return key && applies(key->equations);
    };
    if (setting.parent && takes(config_shape())) return "to the top level";
    for (const Key& section : setting.shape->keys) {
      if (applies(section.equations) && takes(*section.shape))
        return fmt::format("under '{}'", section.name);
    }
    return "";
  }

  void map(const Entry& whole, ConfigNode& setting) const {
    const Shape& shape = *setting.shape;
    setting.type = Type::map;
    const std::vector<Entry> entries = distinct(shape.entries_of(whole), setting);
    setting.children.reserve(entries.size() + 1);  // so that an implied key moves no child
    for (const Entry& entry : entries) {
      if (!shape.key(entry.key)) {
        user_named(entry, setting);
        continue;
      }
      const Key& key = *shape.key(entry.key);
      const YamlNode& value = *entry.value;
      if (value.type == Type::null && key.shape->may_be_empty()) continue;
      if (!applies(key.equations)) {
        if (value.type == Type::list && value.entries.empty()) continue;
        throw entry.origin.error(
            child_path(setting, key.name),
            fmt::format(
                "this key is for {0}, not {1}; Lockstep has no such thing for {1}, which takes {2}",
                equation_names(key.equations), equation_names(equation_),
                alternatives(key_names(shape))));
      }
      check(entry, *key.shape, add_child(setting, key.name, &key));
    }
    if (shape.keys.empty()) return;
    check_siblings(setting);
    check_required(setting);
  }

  void user_named(const Entry& entry, ConfigNode& setting) const {
    const bool is_parameter = setting.is_among("parameters sweep");
    if (!(is_parameter ? is_parameter_name(entry.key) : is_name(entry.key))) {
      throw entry.origin.error(child_path(setting, entry.key),
                               fmt::format("a formula could not use this name; start with a "
                                           "letter, go on with letters, digits or _{}",
                                           is_parameter ? ", and avoid x, t, pi and e" : ""));
    }
    check(entry, *setting.shape->map_value, add_child(setting, entry.key, nullptr));
  }

  static bool suits_type(const Key& key, const ConfigNode& map) {
    if (key.types.empty()) return true;
    const ConfigNode* type = map.find("type");
    return !type || is_listed(key.types, type->text);
  }

  static void check_siblings(const ConfigNode& map) {
    for (const ConfigNode& child : map.children) {
      if (!child.key) continue;
      for (const ConfigNode* earlier = map.children.data(); earlier != &child; ++earlier) {
        if (earlier->key && child.key->conflicts_with(*earlier->key))
          throw child.error(fmt::format("cannot be given with '{}'; keep one", earlier->name));
      }
      if (!suits_type(*child.key, map)) {
        throw child.error(fmt::format("the type '{}' does not take it; remove it, or use {}",
                                      map.at("type").text,
                                      alternatives(to_strings(child.key->types))));
      }
    }
    for (const ConfigNode& child : map.children) {
      for (const std::string_view needed : split(child.key ? child.key->needs : "", ' ')) {
        if (!map.find(needed))
          throw child.error(fmt::format("needs '{}' beside it; add it", needed));
      }
    }
  }

  void check_required(ConfigNode& map) const {
    for (const Key& key : map.shape->keys) {
      if (!(key.required || key.implied) || !applies(key.equations) || map.find(key.name)) continue;
      if (key.implied) {
        const auto word =
            std::make_shared<YamlNode>(YamlNode{Type::scalar, word_names(*key.shape)[0]});
        check({"", map.origin, word}, *key.shape, add_child(map, key.name, &key));
      } else if (suits_type(key, map)) {
        throw map.origin.error(child_path(map, key.name),
                               "this key is missing; give " + expected(*key.shape));
      }
    }
    const std::vector<std::string_view> choices = split(map.shape->one_of, ' ');
    if (!choices.empty() && std::none_of(choices.begin(), choices.end(),
                                         [&](std::string_view name) { return map.find(name); })) {
      throw map.error(fmt::format("the {} is incomplete; give {}", map.shape->name,
                                  alternatives(to_strings(map.shape->one_of))));
    }
  }

  Equations equation_;
  std::size_t axes_;
};

}  // namespace

void check_structure(const Entry& document, ConfigNode& root) {
  if (document.value->type == Type::null) {
    throw document.origin.error(
        "", "the config is empty; start from one of those that 'lockstep examples' lists");
  }
  const Shape& shape = shape_of_config(*document.value);
  Checker(stated_equation(*document.value), shape.axes).check(document, shape, root);
}

}  // namespace lockstep::config
