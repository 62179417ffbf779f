// Translates the table of keys into a JSON Schema (draft 7, which editors support best).
#include <nlohmann/json.hpp>

#include "io/config/config.hpp"
#include "io/config/shape.hpp"
#include "io/text/strings.hpp"

namespace lockstep {
namespace {

using namespace config;
using Json = nlohmann::json;
using Scalar = Shape::Scalar;

// With braces, nlohmann::json would guess whether a pair means an array or an object.
Json object(const char* key, Json value) {
  Json json;
  json[key] = std::move(value);
  return json;
}

Json requiring(std::string_view key) {
  Json json;
  json["required"].push_back(key);
  return json;
}

// The condition that `key` is present with one of these values.
Json having(const char* key, Json values) {
  Json json = requiring(key);
  json["properties"][key]["enum"] = std::move(values);
  return json;
}

// The condition that `grid` holds a list of this length.
Json having_axes(std::size_t axes) {
  Json json = requiring("grid");
  for (const char* key : {"cells", "length", "spacing", "origin"}) {
    Json& listed = json["properties"]["grid"]["anyOf"].emplace_back(requiring(key));
    listed["type"] = "object";
    listed["properties"][key] = {{"type", "array"}, {"minItems", axes}, {"maxItems", axes}};
  }
  return json;
}

// The JSON value that YAML makes of this word when it has no quotes.
Json typed_word(std::string_view word) {
  if (word == "true" || word == "false") return word == "true";
  if (const auto whole = parse_index(word)) return *whole;
  if (const auto quantity = parse_quantity(word)) return quantity->value;
  return word;
}

// The schema of one equation's configs. Its maps go into `definitions`, as layers are recursive.
class Translator {
 public:
  Translator(Equation equation, std::size_t axes, Json& definitions)
      : equation_(equation), axes_(axes), definitions_(definitions) {}

  Json translate(const Shape& shape) {
    Json forms = Json::array();
    if (shape.scalar != Scalar::none) forms.push_back(scalar(shape));
    if (!shape.shorthand.empty() && applies(shape.shorthand_key().equations))
      forms.push_back(scalar(*shape.shorthand_key().shape));
    if (shape.item) forms.push_back(list(shape));
    if (shape.lone_item) forms.push_back(translate(*shape.item));
    if (shape.map_value && shape.keys.empty()) {
      Json& names = forms.emplace_back(object("type", "object"));
      names["additionalProperties"] = translate(*shape.map_value);
    }
    if (!shape.keys.empty()) forms.push_back(reference(shape));
    if (shape.alternative) forms.push_back(reference(*shape.alternative));
    return object("anyOf", std::move(forms));
  }

 private:
  bool applies(Equations equations) const { return (equations & only(equation_)) != 0; }

  Json scalar(const Shape& shape) const {
    Json json;
    if (shape.scalar == Scalar::word) {
      for (const Keyword& word : shape.words) {
        if (applies(word.equations)) json["enum"].push_back(typed_word(word.name));
      }
      return json;
    }
    // Both types are allowed: a number may have a unit or be a formula, and a name may be digits.
    json["type"].push_back(
        shape.scalar == Scalar::count || shape.scalar == Scalar::seed ? "integer" : "number");
    json["type"].push_back("string");
    if (shape.scalar == Scalar::count || shape.scalar == Scalar::seed)
      json["minimum"] = shape.least;
    if (shape.scalar == Scalar::count) json["maximum"] = shape.most;
    return json;
  }

  Json list(const Shape& shape) {
    Json json = object("type", "array");
    json["items"] = translate(*shape.item);
    if (shape.length > 0) {
      json["minItems"] = json["maxItems"] = shape.length;
      return json;
    }
    if (shape.least > 0) json["minItems"] = shape.least;
    if (shape.most < limits::count) json["maxItems"] = shape.most;
    return json;
  }

  Json reference(const Shape& shape) {
    const std::string name = name_of(equation_) +
                             (axes_ > 1 ? "_" + std::to_string(axes_) + "d." : ".") +
                             normalized(shape.name);
    if (!definitions_.contains(name)) {
      definitions_[name] = true;  // stops the recursion
      Json definition = map(shape);
      definitions_[name] = std::move(definition);
    }
    return object("$ref", "#/definitions/" + name);
  }

  Json property(const Key& key) {
    Json json = translate(*key.shape);
    if (key.shape->may_be_empty() && !key.required) json["anyOf"].push_back(object("type", "null"));
    json["description"] = key.description;
    if (!key.default_value.empty()) json["default"] = typed_word(key.default_value);
    return json;
  }

  static void add_rules(const Key& key, Json& map) {
    const std::string name(key.name);
    Json when_present;
    for (const std::string_view other : split(key.excludes, ' '))
      when_present["not"]["anyOf"].push_back(requiring(other));
    for (const std::string_view other : split(key.needs, ' '))
      when_present["required"].push_back(other);
    if (!key.types.empty()) {
      when_present = having("type", split(key.types, ' '));
      if (key.required)
        map["allOf"].emplace_back(object("if", when_present))["then"] = requiring(name);
    } else if (key.required) {
      map["required"].push_back(name);
    }
    if (!when_present.is_null()) map["dependencies"][name] = std::move(when_present);
  }

  Json map(const Shape& shape) {
    Json json = object("type", "object");
    json["additionalProperties"] = shape.map_value ? translate(*shape.map_value) : Json(false);
    if (&shape == &config_shape(equation_ == Equation::custom, axes_))
      json["patternProperties"]["^" + std::string(ignored_prefix)] = true;
    for (const Key& key : shape.keys) {
      if (!applies(key.equations)) continue;
      json["properties"][std::string(key.name)] = property(key);
      add_rules(key, json);
    }
    for (const std::string_view key : split(shape.one_of, ' '))
      json["anyOf"].push_back(requiring(key));
    return json;
  }

  Equation equation_;
  std::size_t axes_;
  Json& definitions_;
};

}  // namespace

std::string config_schema() {
  Json schema = requiring("equation");
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = "Lockstep config";
  schema["type"] = "object";
  Json definitions = Json::object();
  for (int e = 0; e < equation_count; ++e) {
    const auto equation = static_cast<Equation>(e);
    Json names;
    for (const Keyword& word : config_shape().key("equation")->shape->words) {
      if (word.name != name_of(equation) && word.same_as != name_of(equation)) continue;
      names.push_back(word.name);
      schema["properties"]["equation"]["enum"].push_back(word.name);
    }
    const auto translate = [&](std::size_t axes) {
      return Translator(equation, axes, definitions)
          .translate(config_shape(equation == Equation::custom, axes));
    };
    Json config = translate(1);
    for (std::size_t axes = 2; axes <= 3 && (multidimensional >> e & 1); ++axes)
      config = {{"if", having_axes(axes)}, {"then", translate(axes)}, {"else", config}};
    schema["allOf"].emplace_back(object("if", having("equation", names)))["then"] = config;
  }
  schema["definitions"] = std::move(definitions);
  return schema.dump(1) + '\n';
}

}  // namespace lockstep
