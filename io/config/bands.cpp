#include "io/config/bands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/formula/evaluate.hpp"
#include "model/math.hpp"

namespace lockstep::config {
namespace {

const ConfigNode* points_in(const ConfigNode& monitor) {
  const ConfigNode* frequencies = monitor.find("frequencies");
  return frequencies ? frequencies : monitor.find("wavelengths");
}

double positive_value(const ConfigNode& setting, std::span<const double> parameters) {
  const double value = to_function(setting.expression, parameters)(0);
  if (value > 0 && std::isfinite(value)) return value;
  throw setting.error(fmt::format("must be positive, but is {}", value));
}

}  // namespace

// A bare number is a vacuum wavelength for light. Sound and heat have none, so there it is hertz.
bool is_in_hertz(const ConfigNode& band) {
  const auto is_frequency = [&](const ConfigNode& end) {
    if (band.equation() == Equation::maxwell) return end.band_dimension == Dimension::frequency;
    if (end.band_dimension != Dimension::length) return true;
    throw end.error("only light has a vacuum wavelength; give a frequency, such as 2 kHz");
  };
  const bool in_hertz = is_frequency(band.at("from"));
  if (in_hertz == is_frequency(band.at("to"))) return in_hertz;
  throw band.at(in_hertz ? "to" : "from")
      .error(fmt::format("this is a wavelength, but '{}' is a frequency; give both ends in units "
                         "such as THz, or both in units such as nm",
                         in_hertz ? "from" : "to"));
}

std::vector<const ConfigNode*> numbers_of_band(const ConfigNode& band) {
  const ConfigNode& own = points_in(band) ? *points_in(band) : band;
  if (own.type == YamlNode::Type::map) return {own.find("from"), own.find("to")};
  std::vector<const ConfigNode*> numbers;
  for (const ConfigNode& item : own.children) numbers.push_back(&item);
  return numbers.empty() ? std::vector{&own} : numbers;
}

std::vector<double> points_of_monitor(const ConfigNode& monitor,
                                      std::span<const double> parameters) {
  if (!points_in(monitor))
    throw monitor.error(
        "the monitor is incomplete; give its `frequencies` or, for light, `wavelengths`");
  std::vector<double> values;
  for (const ConfigNode* number : numbers_of_band(monitor))
    values.push_back(positive_value(*number, parameters));
  const ConfigNode* points = points_in(monitor)->find("points");
  if (!points) return values;
  try {
    return Band{values[0], values[1], points->to_count(positive_value(*points, parameters))}.all();
  } catch (const BadValue& bad) {
    throw points->error(bad.what());
  }
}

Function::Interval frequencies_of(const ConfigNode& band, std::span<const double> parameters) {
  if (band.find("type")) {
    const auto [least, most] = std::ranges::minmax(points_of_monitor(band, parameters));
    const double c = constants_of(band.units()).c;
    return band.find("frequencies") ? std::pair(least, most) : std::pair(c / most, c / least);
  }
  const bool in_hertz = is_in_hertz(band);
  const auto frequency = [&](const ConfigNode& end) {
    const double value = positive_value(end, parameters);
    if (in_hertz) return value;
    constexpr double longest_bare_wavelength = 1e4;
    if (band.units() == Units::si && end.band_dimension == Dimension::none &&
        value > longest_bare_wavelength)
      throw end.error("so large a number may be a frequency or a wavelength; add Hz or m");
    return constants_of(band.units()).c / value;
  };
  const double from = frequency(band.at("from"));
  const double to = frequency(band.at("to"));
  return {lesser(from, to), greater(from, to)};
}

}  // namespace lockstep::config
