#include "model/dropped_properties.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "model/grid/property_names.hpp"
#include "model/math.hpp"

namespace lockstep {
namespace {

struct Default {
  Property property;
  double value;
};
constexpr Default defaults[] = {
    {Property::density, 1},   {Property::damping, 0}, {Property::index, 1},
    {Property::epsilon, 1},   {Property::mu, 1},      {Property::conductivity, 0},
    {Property::potential, 0},
};

// Whether a layer describes a substance of its own, and so is meant to share nothing.
bool stands_alone(const Mesh& mesh, const Material& material) {
  for (const Property property :
       {Property::speed, Property::index, Property::epsilon, Property::potential}) {
    if (find_property(&material, property)) return true;
  }
  const auto is_drude = [](const Pole& pole) { return pole.kind == Pole::Kind::drude; };
  if (!material.preset.empty() || std::ranges::any_of(material.poles, is_drude)) return true;
  // In a metal, the conduction current hides the permittivity from any wave on the grid.
  const Constants constants = constants_of(mesh.problem().units);
  const Function conductivity = property_or(&material, Property::conductivity, 0);
  return conductivity.constant().value_or(0) * mesh.dx() > 10 * constants.eps0 * constants.c;
}

// What the background states and the layer does not, each with the value that the layer gets.
std::vector<std::string> dropped_by(const Mesh& mesh, const Material& layer,
                                    const Material& background) {
  const bool alone = stands_alone(mesh, layer);
  std::vector<std::string> dropped;
  for (const auto& [property, value] : defaults) {
    const Function* common = find_property(&background, property);
    if (!common || common->constant() == value || find_property(&layer, property)) continue;
    // Every substance has a density, and it is seldom 1.
    if (!alone || property == Property::density) {
      dropped.push_back(fmt::format("`{}` (here {})", name_of(property), value));
    }
  }
  if (alone) return dropped;
  if (!background.preset.empty()) dropped.emplace_back("`preset` (here none)");
  if (!background.poles.empty() && layer.poles.empty()) dropped.emplace_back("poles (here none)");
  return dropped;
}

// A material whose density is far from the default, and so is taken to be in kg/m3; or null.
const Material* dense_material(const Mesh& mesh) {
  for (const Segment& segment : mesh.domain().segments) {
    const Function* density = find_property(segment.material, Property::density);
    if (!density) continue;
    const std::array x{mesh.domain().x_at((segment.from + segment.to) / 2)};
    Points point{x};
    for (std::size_t a = 0; a < mesh.problem().across.size(); ++a)
      point[a + 1] = {&mesh.problem().across[a].grid.origin, 1};
    double value = 0;
    density->sample_in_space(point, {&value, 1});
    if (value >= 100) return segment.material;
  }
  return nullptr;
}

}  // namespace

void check_dropped_properties(const Mesh& mesh, std::vector<std::string>& warnings) {
  const Problem& problem = mesh.problem();
  const Material* background = problem.material ? &*problem.material : nullptr;
  const Material* dense = dense_material(mesh);
  std::set<const Material*> seen;
  for (const Segment* own : Domain::all_of(mesh.domain())) {
    const Segment& segment = *own;
    const Material* material = segment.material;
    if (!material || !seen.insert(material).second) continue;
    const std::vector<std::string> dropped = background && segment.layer && material != background
                                                 ? dropped_by(mesh, *material, *background)
                                                 : std::vector<std::string>();
    if (!dropped.empty()) {
      warnings.push_back(problem.about(
          material->key,
          fmt::format("a {1} does not take {0} from `material`; state in the {1} what it "
                      "should have",
                      fmt::join(dropped, " or "),
                      material->key.starts_with("shapes") ? "shape" : "layer")));
    } else if (dense && !find_property(material, Property::density)) {
      warnings.push_back(problem.about(
          material->key, fmt::format("without `density` it has a density of 1, far below that of "
                                     "{}; give its `density`",
                                     dense->key)));
    }
  }
}

}  // namespace lockstep
