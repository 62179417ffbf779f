// The notation in which keys.cpp writes the table of keys.
#pragma once

#include <deque>
#include <initializer_list>

#include "io/config/shape.hpp"

namespace lockstep::config {

// Builds a Key by chained calls. The name is short because every line of the table starts with it.
struct K : Key {
  K(std::string_view name, const Shape* shape, std::string_view description)
      : Key{name, shape, description} {}
  K& in(Equations set) { return equations = set, *this; }
  K& require() { return required = true, *this; }
  K& imply() { return implied = true, *this; }
  K& splice() { return spliced = true, *this; }
  K& without(Names keys) { return excludes = keys, *this; }
  K& with(Names keys) { return needs = keys, *this; }
  K& of_type(Names words) { return types = words, *this; }
  K& otherwise(std::string_view value) { return default_value = value, *this; }
  K& for_other_variable(std::string_view advice) { return other_variable = advice, *this; }
  template <class Enum>
  K& sets(Enum value) {
    return code = static_cast<int>(value), *this;
  }
};

template <class Enum>
Keyword meaning(const char* name, Enum value, Equations equations = all_equations) {
  return {name, equations, static_cast<int>(value)};
}
Keyword synonym(const char* name, const char* of) { return {.name = name, .same_as = of}; }

// Makes shapes, which live as long as it does.
class ShapeBuilder {
 protected:
  using Scalar = Shape::Scalar;

  Shape* scalar(Scalar kind, Index least = 0, Index most = limits::count) {
    return &shapes_.emplace_back(Shape{.scalar = kind, .least = least, .most = most});
  }
  Shape* count(Index least, Index most = limits::count) {
    return scalar(Scalar::count, least, most);
  }
  Shape* text(Index most) { return scalar(Scalar::text, 1, most); }
  Shape* path() { return text(4096); }
  Shape* number(Dimension dimension = Dimension::none, char variable = 0) {
    return &shapes_.emplace_back(
        Shape{.scalar = Scalar::number, .dimension = dimension, .variable = variable});
  }
  Shape* of_x(Dimension dimension = Dimension::none) { return number(dimension, 'x'); }
  Shape* band_end() {
    Shape* shape = number(Dimension::length);
    shape->band_end = true;
    return shape;
  }
  Shape* words(std::initializer_list<Keyword> choices) {
    return &shapes_.emplace_back(Shape{.scalar = Scalar::word, .words = choices});
  }
  Shape* list(const Shape* item, Index least = 0, Index most = limits::count) {
    return &shapes_.emplace_back(Shape{.least = least, .most = most, .item = item});
  }
  Shape* one_or_list(const Shape* item) {
    return &shapes_.emplace_back(Shape{.item = item, .lone_item = true});
  }
  static void add(Shape* shape, std::initializer_list<Key> keys) {
    shape->keys.insert(shape->keys.end(), keys);
  }
  // Lets `shape` be a map as well.
  static Shape* or_map(Shape* shape, std::string_view name, std::initializer_list<Key> keys,
                       Names one_of = {}) {
    shape->name = name;
    add(shape, keys);
    shape->one_of = one_of;
    return shape;
  }
  Shape* map(std::string_view name, std::initializer_list<Key> keys, Names one_of = {}) {
    return or_map(scalar(Scalar::none), name, keys, one_of);
  }
  Shape* named(const Shape* value) { return &shapes_.emplace_back(Shape{.map_value = value}); }
  static Shape* short_for(Names keys, Shape* shape) {
    shape->shorthand = keys;
    return shape;
  }

 private:
  std::deque<Shape> shapes_;
};

}  // namespace lockstep::config
