// What --json prints.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/range.hpp"

namespace lockstep {

// A plain tree, so that only one file pays for compiling the JSON library. NaN prints as null.
struct Json {
  using List = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;
  std::variant<std::monostate, bool, Index, double, std::string, List, Object> value;

  Json() = default;
  Json(bool flag) : value(flag) {}
  Json(int number) : value(Index{number}) {}
  Json(Index number) : value(number) {}
  Json(double number) : value(number) {}
  Json(const char* text) : value(std::string(text)) {}
  Json(std::string text) : value(std::move(text)) {}
  Json(Object object) : value(std::move(object)) {}
  template <class Item>
  Json(const std::vector<Item>& items) : value(List(items.begin(), items.end())) {}
};

void print_json(const Json::Object& object);

}  // namespace lockstep
