// Reads settings as numbers, counts and functions, with the parameters of one variant of a sweep.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "io/config/bands.hpp"
#include "io/config/spatial_tables.hpp"
#include "io/config/stages.hpp"
#include "io/formula/evaluate.hpp"
#include "model/waveforms.hpp"

namespace lockstep::config {

class VariantReader {
 protected:
  VariantReader(const Parameters& parameters, Index variant, SpatialTables& tables)
      : parameters_(parameters), values_(parameters.values(variant)), tables_(tables) {}

  // Constants were checked when they were compiled, so what fails here depends on the variant.
  InputError error(const ConfigNode& setting, const std::string& message) const {
    std::set<std::size_t> used;
    for (const Expression::Node& node : setting.expression.nodes()) {
      if (node.kind == Expression::Kind::parameter) used.insert(node.index);
    }
    std::string values;
    for (const std::size_t index : used)
      values += fmt::format("{} = {}, ", parameters_.name_of(index), values_[index]);
    return setting.error((values.empty() ? "" : "with " + values) + message);
  }

  Function function(const ConfigNode& setting) const {
    if (setting.data && setting.shape->contents == Shape::Contents::along_x)
      return tables_.function(setting);
    if (setting.data) return setting.data->table;
    if (const ConfigNode* s = setting.find("ricker")) return ricker(*s);
    if (const ConfigNode* s = setting.find("pulse")) return pulse(*s);
    Function function = to_function(setting.expression, values_);
    if (!std::isfinite(function.constant().value_or(0)))
      throw error(setting, excerpt(setting.text) + " is not finite; check for overflow and 1/0");
    return function;
  }
  Function function(const ConfigNode& map, std::string_view key) const {
    const ConfigNode* setting = map.find(key);
    return setting ? function(*setting) : Function();
  }

  double number(const ConfigNode& setting) const { return function(setting)(0); }
  std::optional<double> number(const ConfigNode& map, std::string_view key) const {
    const ConfigNode* setting = map.find(key);
    return setting ? std::optional(number(*setting)) : std::nullopt;
  }
  std::vector<double> numbers(const ConfigNode& list) const {
    std::vector<double> values;
    values.reserve(list.children.size());
    for (const ConfigNode& item : list.children) values.push_back(number(item));
    return values;
  }

  Index count(const ConfigNode& setting) const {
    try {
      return setting.to_count(number(setting));
    } catch (const BadValue& bad) {
      throw error(setting, bad.what());
    }
  }
  std::optional<Index> count(const ConfigNode& map, std::string_view key) const {
    const ConfigNode* setting = map.find(key);
    return setting ? std::optional(count(*setting)) : std::nullopt;
  }

  // What a key gives one axis: its item in a list, or else the one value.
  static const ConfigNode* on_axis(const ConfigNode& map, std::string_view key, std::size_t axis) {
    const ConfigNode* setting = map.find(key);
    return setting && !setting->children.empty() ? &setting->children[axis] : setting;
  }
  std::optional<double> number(const ConfigNode& map, std::string_view key,
                               std::size_t axis) const {
    const ConfigNode* setting = on_axis(map, key, axis);
    return setting ? std::optional(number(*setting)) : std::nullopt;
  }

  double positive(const ConfigNode& setting) const {
    const double value = number(setting);
    if (value <= 0) throw error(setting, "must be positive");
    return value;
  }

  const Parameters& parameters_;
  std::vector<double> values_;  // of the parameters, in this variant

 private:
  Function ricker(const ConfigNode& map) const {
    return ricker_wavelet(positive(map.at("frequency")), number(map, "amplitude").value_or(1));
  }

  Function pulse(const ConfigNode& map) const {
    const auto [lowest, highest] = frequencies_of(map, values_);
    return band_pulse(lowest, highest, number(map, "amplitude").value_or(1));
  }

  SpatialTables& tables_;
};

}  // namespace lockstep::config
