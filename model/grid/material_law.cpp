#include "model/grid/material_law.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace lockstep {
namespace {

// What a value fails to be, or null.
const char* unmet(Bound bound, double value) {
  if (!std::isfinite(value)) return "finite";
  if (bound == Bound::positive && value <= 0) return "positive";
  if (bound == Bound::non_negative && value < 0) return "zero or positive";
  return nullptr;
}

}  // namespace

bool MaterialLaw::varies() const {
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const MaterialInput& input) { return !input.function.constant(); });
}

unsigned MaterialLaw::axes() const {
  unsigned all = 0;
  for (const MaterialInput& input : inputs) all |= input.function.axes();
  return all;
}

std::vector<double> MaterialLaw::at(const Problem& problem, const Points& points, int width) const {
  const std::span<const double> x = points[0];
  const std::size_t count = inputs.size();
  std::vector<double> values(x.size());
  std::vector<double> given(x.size() * count);
  for (std::size_t k = 0; k < count; ++k) {
    const auto& [function, name, bound] = inputs[k];
    function.sample_in_space(points, values);
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (const char* wanted = unmet(bound, values[i])) {
        const std::string where = function.constant() ? "" : " at " + describe(points, i);
        throw problem.error(key + "." + name,
                            fmt::format("must be {}, but is {:g}{}", wanted, values[i], where));
      }
      given[i * count + k] = values[i];
    }
  }
  std::vector<double> quantities(x.size() * to_size(width));
  for (std::size_t i = 0; i < x.size(); ++i) {
    mix(given.data() + i * count, &quantities[i * to_size(width)]);
  }
  for (const double quantity : quantities) {
    if (!std::isfinite(quantity)) {
      throw problem.error(key, "its properties are too large or too small to compute with");
    }
  }
  return quantities;
}

const Function* find_property(const Material* material, Property property) {
  if (!material) return nullptr;
  const auto found = material->properties.find(property);
  return found == material->properties.end() ? nullptr : &found->second;
}

Function property_or(const Material* material, Property property, const Function& fallback) {
  const Function* function = find_property(material, property);
  return function ? *function : fallback;
}

std::string key_of(const Material* material) { return material ? material->key : "material"; }

std::vector<MaterialLaw> laws_by_material(
    Domain& domain, const std::function<MaterialLaw(const Segment&)>& law_of) {
  std::vector<MaterialLaw> laws;
  std::map<const Material*, int> known;
  for (Segment* segment : Domain::all_of(domain)) {
    const auto [entry, added] = known.emplace(segment->material, static_cast<int>(laws.size()));
    if (added) laws.push_back(law_of(*segment));
    segment->medium = entry->second;
  }
  return laws;
}

InputError missing_property(const Problem& problem, const Domain& domain, const Segment& segment,
                            const std::string& what) {
  if (segment.material) return problem.error(segment.material->key, "give " + what);
  return problem.error(segment.layer ? segment.layer->key : "material",
                       fmt::format("there is no material from x = {:g} to {:g}; give {}",
                                   domain.x_at(segment.from), domain.x_at(segment.to), what));
}

}  // namespace lockstep
