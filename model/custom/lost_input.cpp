// Finds what a config of a custom equation states, but the run would not feel.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "model/custom/custom.hpp"

namespace lockstep::custom {
namespace {

using Kind = Expression::Kind;

// Any key of a material names a coefficient, so a misspelt one is not refused as unknown.
void check_unread_coefficients(Discretisation& parts) {
  const Problem& problem = parts.mesh.problem();
  const std::vector<std::string>& names = problem.custom.coefficients;
  std::set<std::string> unread(names.begin(), names.end());
  for (const auto& stage : problem.custom.stages) {
    for (const CustomEquation::Formula& formula : stage) {
      for (const Expression::Node& node : formula.value.nodes()) {
        if (node.kind == Kind::coefficient) unread.erase(names[node.index]);
      }
    }
  }
  const auto check = [&](const Material* material) {
    if (!material || unread.empty()) return;
    for (const auto& [name, function] : material->coefficients) {
      if (unread.erase(name) == 0) continue;
      parts.warnings.push_back(problem.about(
          material->key + "." + name,
          "no formula reads this coefficient; check its spelling and its case, or remove it"));
    }
  };
  check(problem.material ? &*problem.material : nullptr);
  for (const Layer* layer : problem.all_layers()) check(layer->material.get());
}

void check_thin_layers(Discretisation& parts) {
  const Domain& domain = parts.mesh.domain();
  std::set<const Layer*> sampled;
  for (const Segment& segment : domain.segments) {
    if (ceil_index(segment.from - 0.5) < ceil_index(segment.to - 0.5))
      sampled.insert(segment.layer);
  }
  const auto missed = std::ranges::find_if(domain.segments, [&](const Segment& segment) {
    const Layer* layer = segment.layer;
    return layer && layer->material && !layer->material->coefficients.empty() &&
           !sampled.contains(layer);
  });
  if (missed == domain.segments.end()) return;
  parts.warnings.push_back(parts.mesh.problem().about(
      missed->layer->key,
      fmt::format("holds no cell's centre, so its coefficients have no effect; use a spacing of "
                  "{:g} or less",
                  (missed->to - missed->from) * domain.grid.spacing)));
}

bool is_beyond_f32(double value) {
  using Limits = std::numeric_limits<float>;
  const double size = std::abs(value);
  return std::isnormal(size) && (size < Limits::min() || size > Limits::max());
}

// Quantities in SI, such as the square of Planck's constant, easily leave the range of f32.
void check_f32_range(const SplitFormulas& split, Discretisation& parts) {
  const Problem& problem = parts.mesh.problem();
  const UpdateFormulas& formulas = split.formulas();
  for (std::size_t s = 0; s < formulas.stages.size(); ++s) {
    for (std::size_t f = 0; f < formulas.stages[s].size(); ++f) {
      for (const Expression::Node& node : formulas.stages[s][f].value.nodes()) {
        double value = node.value;
        if (is_derivative(node.op)) {
          const Differences& factors = split.differences;
          for (const auto& factor : is_first_derivative(node.op) ? factors.first : factors.second)
            value = is_beyond_f32(value) ? value : factor.value;
        }
        if (!is_beyond_f32(value)) continue;
        return parts.warnings.push_back(problem.about(
            problem.custom.stages[s][f].key,
            fmt::format("needs the number {:g}, which is beyond the range of f32; use `precision: "
                        "f64`, or units in which the numbers are nearer to 1",
                        value)));
      }
    }
  }
}

}  // namespace

void check_lost_input(const SplitFormulas& split, Discretisation& parts) {
  check_unread_coefficients(parts);
  check_thin_layers(parts);
  if (split.formulas().precision == Precision::f32) check_f32_range(split, parts);
}

}  // namespace lockstep::custom
