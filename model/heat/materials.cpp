// Thermal properties as users give them, turned into resistivity, capacity and heating.
#include <fmt/format.h>

#include "model/heat/heat.hpp"

namespace lockstep::heat {
namespace {

bool has_diffusivity_alone(const Material* material) {
  return find_property(material, Property::diffusivity) &&
         !find_property(material, Property::density);
}

// An explicit step needs some capacity in every cell, but a pure resistance needs no cells.
InputError massless(const Problem& problem, const Segment& segment, const char* property,
                    const Function* conductivity) {
  const std::string key = key_of(segment.material) + "." + property;
  const Layer* layer = segment.layer;
  const double k = conductivity ? conductivity->constant().value_or(0) : 0;
  const std::string resistance = layer && layer->thickness && k > 0
                                     ? fmt::format("{:.9g}", *layer->thickness / k)
                                     : "THICKNESS/CONDUCTIVITY";
  return problem.error(
      key, fmt::format("must be positive. Give a layer without mass, such as an air gap, as "
                       "{{thickness: 0, contact_resistance: {}}}; what lies beyond it then moves "
                       "left by its thickness",
                       resistance));
}

// A layer that states too little takes the rest from `material`.
MaterialLaw heat_law(const Problem& problem, const Domain& domain, const Segment& segment) {
  const Material* material = segment.material;
  const bool diffuses = find_property(material, Property::diffusivity) != nullptr;
  const auto find = [&](Property property) {
    const Function* own = find_property(material, property);
    return own || diffuses || !problem.material ? own : find_property(&*problem.material, property);
  };
  const Function* conductivity = diffuses ? nullptr : find(Property::conductivity);
  const Function* transport = conductivity ? conductivity : find(Property::diffusivity);
  const Function* density = find(Property::density);
  const Function* specific = find(Property::heat_capacity);
  if (!transport || !density != !specific || (conductivity && !density)) {
    throw missing_property(
        problem, domain, segment,
        "`diffusivity`, or all of `conductivity`, `density` and `heat_capacity`");
  }
  if (density) {
    if (density->constant() == 0) throw massless(problem, segment, "density", conductivity);
    if (specific->constant() == 0) throw massless(problem, segment, "heat_capacity", conductivity);
  }
  return {key_of(material),
          {{*transport, conductivity ? "conductivity" : "diffusivity", Bound::positive},
           {density ? *density : 1, "density", Bound::positive},
           {specific ? *specific : 1, "heat_capacity", Bound::positive},
           {property_or(material, Property::heating, 0), "heating"}},
          [conducts = conductivity != nullptr](const double* given, double* out) {
            out[HeatNetwork::capacity] = given[1] * given[2];
            out[HeatNetwork::resistivity] =
                1 / (given[0] * (conducts ? 1 : out[HeatNetwork::capacity]));
            out[HeatNetwork::heating] = given[3];
          }};
}

// Of a sheet only the resistance counts: its own, and that of its contact.
void add_sheets(const Problem& problem, Domain& domain) {
  std::vector<std::pair<double, double>> contacts;
  for (const auto& [position, thickness, segment] : domain.sheets) {
    double resistance = segment.contact_resistance;
    if (thickness > 0 && segment.material) {
      const std::array x{domain.x_at(position)};
      const MaterialLaw law = heat_law(problem, domain, segment);
      if (std::ranges::any_of(law.inputs,
                              [](const MaterialInput& in) { return in.function.axes() > 1; })) {
        throw problem.error(law.key,
                            "so thin a layer cannot vary along y or z; give it plain numbers");
      }
      const std::vector<double> quantities = law.at(problem, {x}, HeatNetwork::quantities);
      resistance += thickness * quantities[HeatNetwork::resistivity];
    }
    if (resistance > 0) contacts.emplace_back(position, resistance);
  }
  if (!contacts.empty()) domain.add_contacts(contacts);
}

}  // namespace

std::vector<MaterialLaw> make_laws(const Problem& problem, Domain& domain,
                                   std::vector<std::string>& warnings) {
  add_sheets(problem, domain);
  for (const ShapeRequest& shape : problem.shapes) {
    if (shape.layer.material->contact_resistance == 0) continue;
    throw problem.error(shape.layer.key + ".contact_resistance",
                        "only layers have one; give a slightly larger shape of low conductivity "
                        "before this one");
  }
  const Material* unitless = nullptr;
  bool physical = false;
  std::vector<MaterialLaw> laws = laws_by_material(domain, [&](const Segment& segment) {
    if (has_diffusivity_alone(segment.material)) unitless = segment.material;
    physical = physical || find_property(segment.material, Property::conductivity);
    return heat_law(problem, domain, segment);
  });
  if (unitless && physical) {
    warnings.push_back(problem.about(
        unitless->key,
        "with `diffusivity` alone its capacity per volume is 1, unlike that of the other "
        "materials; give its `density` and `heat_capacity` too"));
  }
  return laws;
}

}  // namespace lockstep::heat
