#include "io/config/shape.hpp"

#include "io/text/strings.hpp"

namespace lockstep::config {
namespace {

template <class Named>
const Named* find_named(const std::vector<Named>& candidates, std::string_view typed) {
  for (const Named& candidate : candidates) {
    if (candidate.name == typed) return &candidate;
  }
  const std::string name = normalized(typed);
  for (const Named& candidate : candidates) {
    if (lower_case(candidate.name) == name) return &candidate;
  }
  return nullptr;
}

}  // namespace

const Key* Shape::key(std::string_view typed) const { return find_named(keys, typed); }

const Keyword* Shape::word(std::string_view typed) const { return find_named(words, typed); }

const Key& Shape::shorthand_key() const {
  const Key& first = *key(split(shorthand, ' ')[0]);
  return first.shape->scalar == Scalar::none ? first.shape->shorthand_key() : first;
}

const Shape& Shape::shape_for(const YamlNode& node) const {
  if (!alternative) return *this;
  for (const Entry& entry : node.entries) {
    const Key* found = alternative->key(entry.key);
    // Its first two keys mark it, and so does any of those of which it needs one.
    if (found &&
        (found - alternative->keys.data() < 2 || is_listed(alternative->one_of, found->name)))
      return *alternative;
  }
  return *this;
}

std::vector<Entry> Shape::entries_of(const Entry& map) const {
  std::vector<Entry> entries;
  if (map.value->type == YamlNode::Type::scalar && !word(map.value->text)) {
    for (const std::string_view target : split(shorthand, ' '))
      entries.push_back({std::string(target), map.origin, map.value});
  }
  if (map.value->type != YamlNode::Type::map) return entries;
  std::vector<Entry> nested;
  for (const Entry& entry : map.value->entries) {
    const Key* found = key(entry.key);
    if (!found || !found->spliced || entry.value->type == YamlNode::Type::list) {
      entries.push_back(entry);
    } else if (!entry.merged || nested.empty()) {
      for (Entry inner : found->shape->entries_of(entry)) {
        inner.merged |= entry.merged;
        nested.push_back(std::move(inner));
      }
    }
  }
  entries.insert(entries.end(), nested.begin(), nested.end());
  return entries;
}

Equations stated_equation(const YamlNode& document) {
  const Key* key = config_shape().key("equation");
  for (const Entry& entry : document.entries) {
    if (config_shape().key(entry.key) != key) continue;
    const Keyword* word = key->shape->word(entry.value->text);
    if (!word) break;
    return 1U << (word->same_as.empty() ? word : key->shape->word(word->same_as))->code;
  }
  return all_equations;
}

// The first list under `grid` sets the number of axes.
const Shape& shape_of_config(const YamlNode& document) {
  const Equations equation = stated_equation(document);
  std::size_t axes = 1;
  for (const Entry& section : document.entries) {
    if (!(equation & multidimensional) ||
        config_shape().key(section.key) != config_shape().key("grid"))
      continue;
    for (const Entry& entry : section.value->entries) {
      const YamlNode& node = *entry.value;
      const std::size_t items = node.array                          ? node.array->values.size()
                                : node.type == YamlNode::Type::list ? node.entries.size()
                                                                    : 0;
      if (axes == 1) axes = std::clamp<std::size_t>(items, 1, 3);
    }
  }
  return config_shape(equation == only(Equation::custom), axes);
}

}  // namespace lockstep::config
