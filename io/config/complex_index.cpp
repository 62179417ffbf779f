#include "io/config/complex_index.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "io/config/bands.hpp"
#include "io/formula/evaluate.hpp"
#include "model/math.hpp"

namespace lockstep::config {
namespace {

using Nodes = std::vector<const ConfigNode*>;

// The bands of the plane wave, of each monitor and of each pulse.
Nodes bands_of_run(const ConfigNode& root) {
  Nodes bands;
  for (const char* key : {"spectrum", "scattering"}) {
    if (const ConfigNode* band = root.find(key)) bands.push_back(band);
  }
  for (const ConfigNode& monitor : root.under("monitors")) bands.push_back(&monitor);
  for (const ConfigNode& source : root.under("sources")) {
    if (const ConfigNode* pulse = source.at("value").find("pulse")) bands.push_back(pulse);
  }
  return bands;
}

Nodes bands_for(const ConfigNode& index) {
  Nodes bands = bands_of_run(index.root());
  if (const ConfigNode* own = index.parent->find("band")) bands.push_back(own);
  return bands;
}

Function::Interval wavelengths_for(const ConfigNode& index, const MeasuredIndex& measured,
                                   std::span<const double> parameters) {
  const Units units = index.units();
  const Nodes bands = bands_for(index);
  if (bands.empty()) {
    throw index.error(
        "it is fitted over the band of a 'spectrum', 'scattering', a monitor or a 'pulse', and "
        "this run has none; give the "
        "material its own, such as 'band: {from: 600 nm, to: 660 nm}'");
  }
  Function::Interval all{infinity, 0};
  for (const ConfigNode* band : bands) {
    const auto [low, high] = frequencies_of(*band, parameters);
    const double shortest = constants_of(units).c / high, longest = constants_of(units).c / low;
    const auto [first, last] = measured.span;
    if (shortest < first * (1 - 1e-9) || longest > last * (1 + 1e-9)) {
      throw index.error(fmt::format(
          "the band of {} is {} to {}, but the data cover only {} to {}; {}", band->path(),
          wavelength_text(shortest, units), wavelength_text(longest, units),
          wavelength_text(first, units), wavelength_text(last, units),
          first < 100 * longest && last > shortest / 100 ? "narrow the band, or take other data"
          : index.find("file")
              ? "if their wavelengths are in another unit, give that, as in 'unit: nm'"
              : "give each wavelength its unit, as in 400 nm"));
    }
    all = {lesser(all.first, shortest), greater(all.second, longest)};
  }
  return all;
}

void check_values(const ConfigNode& index, const MeasuredIndex& measured, Function::Interval band) {
  std::vector<double> wavelengths = measured.rows;
  for (int i = 0; i <= 128; ++i)
    wavelengths.push_back(std::lerp(band.first, band.second, i / 128.0));
  for (const double wavelength : wavelengths) {
    if (wavelength < band.first || wavelength > band.second) continue;
    const double n = measured.n(wavelength), k = measured.k(wavelength);
    // A measurement's noise may take k a little below 0.
    const double least_k = index.data ? -0.01 * n : 0;
    if (n >= 0 && n + k > 0 && k >= least_k && n + k < 1e6) continue;
    throw index.error(
        fmt::format("n is {:g} and k is {:g}{}, but both must be from 0 to 1e6; k > 0 absorbs, so "
                    "write n - jk as n + ik. Lockstep has no media with gain",
                    n, k, index.data ? " at " + wavelength_text(wavelength, index.units()) : ""));
  }
}

bool is_swept(const ConfigNode& index) {
  Nodes numbers{index.find("n"), index.find("k")};
  for (const ConfigNode* band : bands_for(index))
    std::ranges::copy(numbers_of_band(*band), std::back_inserter(numbers));
  return std::ranges::any_of(
      numbers, [](const ConfigNode* own) { return own && !own->expression.constant(); });
}

// Many layers may be of one material.
using FitKey = std::tuple<const LoadedData*, double, double, Function::Interval>;
using KnownFits = std::map<FitKey, std::shared_ptr<const IndexFit>>;

std::shared_ptr<const IndexFit> make_fit(const ConfigNode& index,
                                         std::span<const double> parameters, KnownFits& known) {
  for (const char* other : {"mu", "conductivity", "drude", "lorentz", "debye"}) {
    if (const ConfigNode* given = index.parent->find(other))
      throw given->error(
          "cannot be given with a complex or measured 'index', which says all of the material; "
          "keep one");
  }
  const auto number = [&](const char* key) {
    return index.find(key) ? to_function(index.at(key).expression, parameters)(0) : 0;
  };
  if (!index.data && number("k") == 0) return nullptr;
  const MeasuredIndex measured =
      index.data ? index.data->index.value() : MeasuredIndex{number("n"), number("k")};
  const Function::Interval band = wavelengths_for(index, measured, parameters);
  std::shared_ptr<const IndexFit>& fit = known[{index.data.get(), number("n"), number("k"), band}];
  if (fit) return fit;
  check_values(index, measured, band);
  return fit = std::make_shared<IndexFit>(fit_index(measured, band, index.units()));
}

void fit_all(ConfigNode& setting, KnownFits& known) {
  if (setting.name == "band" && setting.key && !is_complex_index(setting.parent->at("index")))
    throw setting.error("only a complex or measured 'index' is fitted over a band; remove it");
  if (is_complex_index(setting) && !is_swept(setting)) setting.fit = make_fit(setting, {}, known);
  for (ConfigNode& child : setting.children) fit_all(child, known);
}

}  // namespace

bool is_complex_index(const ConfigNode& setting) {
  return setting.key && setting.name == "index" &&
         (setting.find("n") || (setting.data && setting.data->index));
}

void fit_indices(ConfigNode& root) {
  KnownFits known;
  fit_all(root, known);
}

std::shared_ptr<const IndexFit> fit_of(const ConfigNode& index,
                                       std::span<const double> parameters) {
  KnownFits none;
  return index.fit ? index.fit : make_fit(index, parameters, none);
}

std::vector<std::pair<std::string, double>> settings_of(const IndexFit& fit) {
  std::vector<std::pair<std::string, double>> settings{{"epsilon", fit.epsilon}};
  if (fit.conductivity > 0) settings.emplace_back("conductivity", fit.conductivity);
  std::map<std::string, int> counts;
  for (const Pole& pole : fit.poles()) {
    const std::string kind = pole.kind == Pole::Kind::drude ? "drude" : "lorentz";
    const int number = counts[kind]++;
    for (const auto& [name, value] :
         {std::pair("omega_p", pole.omega_p(0)), std::pair("delta_eps", pole.delta_eps(0)),
          std::pair("omega_0", pole.omega_0(0)), std::pair("gamma", pole.gamma(0))}) {
      if (value > 0) settings.emplace_back(fmt::format("{}.{}.{}", kind, number, name), value);
    }
  }
  return settings;
}

std::string yaml_of(const IndexFit& fit) {
  std::vector<std::string> keys;
  std::map<std::string_view, std::map<std::string_view, std::vector<std::string>>> poles;
  const auto settings = settings_of(fit);
  for (const auto& [path, value] : settings) {
    const std::vector<std::string_view> parts = split(path, '.');
    (parts.size() == 1 ? keys : poles[parts[0]][parts[1]])
        .push_back(fmt::format("{}: {}", parts.back(), value));
  }
  for (const auto& [kind, list] : poles) {
    std::vector<std::string> maps;
    for (const auto& pole : list)
      maps.push_back(fmt::format("{{{}}}", fmt::join(pole.second, ", ")));
    keys.push_back(fmt::format("{}: [{}]", kind, fmt::join(maps, ", ")));
  }
  return fmt::format("{}", fmt::join(keys, ", "));
}

std::optional<std::pair<std::string, std::string>> complex_parts(std::string_view text) {
  text = trim(text);
  // Python prints a complex number in brackets.
  if (text.starts_with('(') && text.ends_with(')')) text = trim(text.substr(1, text.size() - 2));
  if (!text.ends_with('i') && !text.ends_with('j')) return std::nullopt;
  const std::string_view real_part = text.substr(0, number_length(text));
  const std::string_view signed_part =
      trim(text.substr(real_part.size(), text.size() - real_part.size() - 1));
  if (real_part.empty() || (!signed_part.starts_with('+') && !signed_part.starts_with('-')))
    return std::nullopt;
  const std::string_view digits = trim(signed_part.substr(1));
  if (digits.empty() || number_length(digits) != digits.size()) return std::nullopt;
  return {{std::string(real_part), signed_part[0] + std::string(digits)}};
}

}  // namespace lockstep::config
