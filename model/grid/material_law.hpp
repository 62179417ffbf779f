// How the properties that a user gives become the quantities that an equation averages.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/grid/domain.hpp"

namespace lockstep {

enum class Bound { finite, non_negative, positive };

struct MaterialInput {
  Function function;  // of x
  std::string name;   // its key within the material
  Bound bound = Bound::finite;
};

struct MaterialLaw {
  std::string key;
  std::vector<MaterialInput> inputs;
  // Sets the quantities, which are 0 on entry, from the inputs' values at one point.
  std::function<void(const double* given, double* quantities)> mix;

  bool varies() const;
  unsigned axes() const;  // on which it depends, as bits
  // `width` quantities for each point. Throws InputError for an input out of bounds.
  std::vector<double> at(const Problem& problem, const Points& points, int width) const;
};

// A material's property, or null. A null material has none.
const Function* find_property(const Material* material, Property property);
Function property_or(const Material* material, Property property, const Function& fallback);
std::string key_of(const Material* material);

// One law for each distinct material of the domain, with Segment::medium set to match.
std::vector<MaterialLaw> laws_by_material(Domain& domain,
                                          const std::function<MaterialLaw(const Segment&)>& law_of);

// The refusal of a segment whose material lacks `what`.
InputError missing_property(const Problem& problem, const Domain& domain, const Segment& segment,
                            const std::string& what);

}  // namespace lockstep
