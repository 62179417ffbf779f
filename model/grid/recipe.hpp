// How the properties that a user gives become the quantities that an equation averages.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/grid/domain.hpp"

namespace lockstep {

enum class Bound { finite, non_negative, positive };

struct Ingredient {
  Function function;  // of x
  std::string name;   // its key within the material
  Bound bound = Bound::finite;
};

struct Recipe {
  std::string key;
  std::vector<Ingredient> ingredients;
  // Sets the quantities, which are 0 on entry, from the ingredients' values at one point.
  std::function<void(const double* given, double* quantities)> mix;

  bool varies() const;
  // `width` quantities for each x. Throws InputError for an ingredient out of bounds.
  std::vector<double> at(const Problem& problem, std::span<const double> x, int width) const;
};

// A material's property, or null. A null material has none.
const Function* find_property(const Material* material, Property property);
Function property_or(const Material* material, Property property, const Function& fallback);
std::string key_of(const Material* material);

// One recipe for each distinct material of the domain, with Segment::medium set to match.
std::vector<Recipe> recipes_by_material(Domain& domain,
                                        const std::function<Recipe(const Segment&)>& recipe_of);

// The refusal of a segment whose material lacks `what`.
InputError missing_property(const Problem& problem, const Domain& domain, const Segment& segment,
                            const std::string& what);

}  // namespace lockstep
