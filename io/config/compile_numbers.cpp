// Parses a config's numbers and formulas, with the parameters and the sweep that they refer to.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "io/config/custom_equation.hpp"
#include "io/config/stages.hpp"
#include "io/formula/evaluate.hpp"
#include "io/formula/formula.hpp"
#include "io/text/missing_physics.hpp"
#include "io/text/strings.hpp"

namespace lockstep::config {
namespace {

Expression parameter_node(std::size_t index) {
  return Expression(
      std::vector<Expression::Node>{{.kind = Expression::Kind::parameter, .index = index}});
}

class Compiler {
 public:
  explicit Compiler(ConfigNode& root) {
    const Equation equation = root.equation();
    scope_.natural_units = root.units() == Units::natural &&
                           (equation == Equation::maxwell || equation == Equation::schrodinger);
    if (equation == Equation::maxwell) scope_.complex_number = instead_of_complex_index;
    if (equation == Equation::schrodinger)
      scope_.complex_number = "the potential is real, and psi is given as its parts, {re, im}";
    scope_.of_temperature = equation == Equation::heat;
    scope_.axes = root.shape->axes;
    scope_.parameter = [this](const std::string& name) { return resolve(name); };
    scope_.parameter_names = [this] {
      std::vector<std::string> names;
      names.reserve(definitions_.size());
      for (const auto& definition : definitions_) names.push_back(definition.first);
      return names;
    };

    if (equation == Equation::custom) {
      result.update_names = update_names(root);
      scope_.of_equation = &result.update_names;
    }

    ConfigNode* declared = root.find("parameters");
    ConfigNode* sweep = root.find("sweep");
    if (declared) {
      for (ConfigNode& setting : declared->children) definitions_[setting.name] = {&setting};
    }
    if (sweep) {
      for (ConfigNode& setting : sweep->children) {
        definitions_[setting.name] = {&setting, result.study.sweep.size()};
        result.study.sweep.push_back({setting.name, "", {}});
      }
    }
    for (const ConfigNode* section : {declared, sweep}) {
      if (!section) continue;
      for (const ConfigNode& setting : section->children) {
        if (std::ranges::count(std::span(axis_names).first(scope_.axes), setting.name) > 0)
          throw setting.error("this is a coordinate of the grid; give the parameter another name");
        resolve(setting.name);
      }
    }
    for (ConfigNode& section : root.children) {
      // These sections are not physics: they cannot be swept, and natural units do not apply.
      const bool fixed = section.name == "run" || section.name == "checkpoint";
      if (&section != declared && &section != sweep) compile(section, fixed);
    }
  }

  Parameters result;

 private:
  struct Definition {
    ConfigNode* setting = nullptr;
    std::optional<std::size_t> swept{};  // its index, if it is swept
    std::optional<Term> term{};
    bool started = false;  // to detect a definition that refers to itself
  };

  // Adds the setting's place and text to a BadValue.
  template <class Action>
  static auto located(const ConfigNode& setting, const Action& action) {
    try {
      return action();
    } catch (const BadValue& error) {
      const bool shown = std::string_view(error.what()).starts_with(excerpt(setting.text)) ||
                         std::string_view(error.what()).starts_with(setting.text + " ");
      throw setting.error((shown ? "" : "in " + excerpt(setting.text) + ", ") + error.what());
    }
  }

  Term parse(const ConfigNode& setting, bool natural_units) {
    Scope scope = scope_;
    scope.variable = setting.shape->variable;
    if (setting.key) scope.other_variable = setting.key->other_variable;
    if (setting.key && setting.key->code >= 0 && scope.other_variable.empty())
      scope.other_variable = "Lockstep has no materials that change with time";
    if (setting.shape->is_update) scope.update = &result.update_names;
    scope.of_temperature &= setting.shape->of_temperature;
    scope.natural_units &= natural_units;
    Term term = located(setting, [&] { return parse_formula(setting.text, scope); });
    if (!std::isfinite(term.expression.constant().value_or(0)))
      throw setting.error(excerpt(setting.text) + " is not finite; check for overflow and 1/0");
    return term;
  }

  static double constant_of(const ConfigNode& setting, const Expression& expression) {
    if (const auto constant = expression.constant()) return *constant;
    throw setting.error("this value cannot differ between variants; use no swept parameter in it");
  }

  void compile(ConfigNode& setting, bool fixed) {
    for (ConfigNode& child : setting.children) compile(child, fixed);
    if (!setting.is_numeric() || setting.exact_seed()) return;
    const Term term = parse(setting, !fixed);
    if (setting.shape->band_end) {
      setting.band_dimension = located(setting, [&] { return band_dimension(term.measure); });
      setting.expression = term.expression;
      return;
    }
    setting.expression = setting.shape->any_unit ? term.expression : located(setting, [&] {
      return convert(term, setting.shape->dimension);
    });
    if (fixed) constant_of(setting, setting.expression);
    const auto constant = setting.expression.constant();
    if (constant && setting.shape->scalar != Shape::Scalar::number)
      setting.expression =
          static_cast<double>(located(setting, [&] { return setting.to_count(*constant); }));
  }

  const Term* resolve(const std::string& name) {
    const auto found = definitions_.find(name);
    if (found == definitions_.end()) return nullptr;
    Definition& definition = found->second;
    if (definition.term) return &*definition.term;
    ConfigNode& setting = *definition.setting;
    if (definition.started)
      throw setting.error("the parameter depends on itself; give one in the circle a number");
    if (++depth_ > limits::parameter_chain) {
      throw setting.error(fmt::format(
          "a chain of parameters is longer than the limit of {}; define each before its use",
          limits::parameter_chain));
    }
    definition.started = true;
    definition.term = definition.swept ? swept(setting, *definition.swept) : unswept(setting);
    --depth_;
    return &*definition.term;
  }

  Term unswept(const ConfigNode& setting) {
    Term term = parse(setting, true);
    if (term.expression.constant()) return term;
    const std::size_t index = result.study.sweep.size() + result.derived.size();
    result.derived.push_back({setting.name, term.expression});
    return {parameter_node(index), term.measure};
  }

  Term swept(ConfigNode& setting, std::size_t index) {
    Measure measure;
    const auto value_of = [&](const ConfigNode& item) {
      const Term term = parse(item, true);
      measure = located(item, [&] { return common_measure(measure, term.measure); });
      return constant_of(item, term.expression);
    };
    std::vector<double> values;
    if (setting.type == YamlNode::Type::list) {
      count_variants(setting, std::ssize(setting.children));
      for (const ConfigNode& item : setting.children) values.push_back(value_of(item));
    } else {
      ConfigNode& points = *setting.find("points");
      compile(points, true);
      const double count = constant_of(points, points.expression);
      count_variants(setting, static_cast<Index>(count));
      const double from = value_of(setting.at("from"));
      const double to = value_of(setting.at("to"));
      if (!std::isfinite(to - from)) throw setting.error("the range overflows; narrow it");
      // This is the arithmetic of NumPy's linspace, so that a script finds the same values.
      values.push_back(from);
      for (Index i = 1; i + 1 < static_cast<Index>(count); ++i)
        values.push_back(static_cast<double>(i) * ((to - from) / (count - 1)) + from);
      if (count > 1) values.push_back(to);
    }
    result.study.sweep[index].unit = si_symbol(measure.dimension);
    result.study.sweep[index].values = std::move(values);
    return {parameter_node(index), measure};
  }

  void count_variants(const ConfigNode& setting, Index values) {
    variants_ *= values;
    if (variants_ <= limits::variants) return;
    throw setting.error(
        fmt::format("the sweep has {} variants or more, beyond the limit of {}; "
                    "take fewer points",
                    variants_, limits::variants));
  }

  Scope scope_;
  std::map<std::string, Definition> definitions_;
  std::size_t depth_ = 0;
  Index variants_ = 1;
};

}  // namespace

const std::string& Parameters::name_of(std::size_t index) const {
  const std::size_t swept = study.sweep.size();
  return index < swept ? study.sweep[index].name : derived[index - swept].name;
}

std::vector<double> Parameters::values(Index variant) const {
  std::vector<double> values;
  values.reserve(study.sweep.size() + derived.size());
  for (std::size_t p = 0; p < study.sweep.size(); ++p) values.push_back(study.value(variant, p));
  for (const Derived& parameter : derived)
    values.push_back(to_function(parameter.expression, values)(0));
  return values;
}

Parameters compile_numbers(ConfigNode& root) { return std::move(Compiler(root).result); }

}  // namespace lockstep::config
