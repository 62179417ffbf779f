#include "io/config/custom_equation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/formula/evaluate.hpp"
#include "io/text/strings.hpp"
#include "io/text/suggestion.hpp"

namespace lockstep::config {
namespace {

constexpr Names coordinate_names = "x y z t dx dy dz dt";
constexpr Names dataset_names =
    "step x_face variant totals probes layers sweep spectrum state config material monitors "
    "scattering bench validation converge suite";
constexpr Names layer_keys = "name thickness from to material initial repeat layers";

const ConfigNode& formulas_of(const ConfigNode& root) {
  const ConfigNode* update = root.find("update");
  return update ? *update : root.at("rates");
}

std::span<const ConfigNode> stages_of(const ConfigNode& root) {
  const ConfigNode& formulas = formulas_of(root);
  return formulas.type == YamlNode::Type::list ? formulas.children : std::span(&formulas, 1);
}

// Calls visit for the node and for all below it.
void visit_all(const ConfigNode* node, const std::function<void(const ConfigNode&)>& visit) {
  if (!node) return;
  visit(*node);
  for (const ConfigNode& child : node->children) visit_all(&child, visit);
}

// Whether the user chose the node's name.
bool is_user_named(const ConfigNode& node) { return !node.key && !node.name.empty(); }

class NameCollector {
 public:
  explicit NameCollector(const ConfigNode& root) : root_(root) {}

  void add(const ConfigNode& node, std::vector<std::string>& list, const char* kind, Index limit) {
    if (std::ranges::count(list, node.name) > 0) return;
    if (const char* owner = owner_of(node.name)) {
      throw node.error(fmt::format("{} is also the name of {}; give the {} another",
                                   excerpt(node.name), owner, kind));
    }
    if (std::ssize(list) == limit) {
      throw node.error(fmt::format("this {} is beyond the limit of {}; use fewer", kind, limit));
    }
    list.push_back(node.name);
  }

  void require_field(const ConfigNode& node, const std::string& name) const {
    if (std::ranges::count(names.fields, name) > 0) return;
    throw node.error(fmt::format("{} is not a field of `{}`; {}", excerpt(name),
                                 formulas_of(root_).name, suggest(name, names.fields)));
  }

  UpdateNames names;

 private:
  const char* owner_of(const std::string& name) const {
    for (const char* section : {"parameters", "sweep"}) {
      if (root_.find(section) && root_.at(section).find(name)) return "a parameter";
    }
    if (is_listed(coordinate_names, name)) return "a coordinate or its step";
    if (is_listed(dataset_names, name)) return "a dataset of the result";
    if (is_listed(layer_keys, normalized(name))) return "a layer's key";
    return std::ranges::count(names.fields, name) > 0 ? "a field" : nullptr;
  }

  const ConfigNode& root_;
};

bool uses_swept_parameter(const ConfigNode* section) {
  bool found = false;
  visit_all(section, [&](const ConfigNode& node) {
    found |= std::ranges::count(node.expression.nodes(), Expression::Kind::parameter,
                                &Expression::Node::kind) > 0;
  });
  return found;
}

// Folds what depends on parameters alone, exactly as a config with these values written in would be
// folded. Such a subtree becomes one parameter node that carries its value.
Expression with_parameter_values(const Expression& expression, std::span<const double> parameters) {
  using Kind = Expression::Kind;
  std::vector<Expression::Node> postfix;
  std::vector<bool> swept;  // for each node of `postfix`
  for (Expression::Node node : expression.nodes()) {
    bool is_swept = node.kind == Kind::parameter;
    if (is_swept) node = {.position = node.position, .value = parameters[node.index]};
    append_folded(postfix, node);
    for (; swept.size() >= postfix.size(); swept.pop_back()) is_swept |= swept.back();
    swept.push_back(is_swept);
  }
  for (std::size_t n = 0; n < postfix.size(); ++n) {
    if (swept[n]) postfix[n].kind = Kind::parameter;
  }
  return Expression(std::move(postfix));
}

}  // namespace

UpdateNames update_names(const ConfigNode& root) {
  NameCollector collector(root);
  for (const ConfigNode& stage : stages_of(root)) {
    if (stage.children.empty()) throw stage.error("no field is named; write one, as in u: u + 1");
    for (const ConfigNode& formula : stage.children) {
      collector.add(formula, collector.names.fields, "field", limits::fields);
    }
  }
  for (const char* section : {"material", "layers", "shapes", "initial", "boundary"}) {
    visit_all(root.find(section), [&](const ConfigNode& node) {
      if (!is_user_named(node)) return;
      if (node.parent->key && is_listed("initial value", node.parent->name)) {
        return collector.require_field(node, node.name);
      }
      collector.add(node, collector.names.coefficients, "coefficient", limits::coefficients);
    });
  }
  visit_all(root.find("boundary"), [&](const ConfigNode& node) {
    if (node.children.empty() || !is_user_named(node.children[0])) return;
    for (const std::string& field : collector.names.fields) {
      if (!node.find(field))
        throw node.error(fmt::format("{} has no value; give each field one", excerpt(field)));
    }
  });
  visit_all(root.find("probes"), [&](const ConfigNode& node) {
    if (node.name == "field") collector.require_field(node, node.text);
  });
  return std::move(collector.names);
}

CustomEquation build_custom_equation(const ConfigNode& root, const UpdateNames& names,
                                     std::span<const double> parameters) {
  CustomEquation equation;
  equation.fields = names.fields;
  equation.coefficients = names.coefficients;
  const ConfigNode* method = root.find("time") ? root.at("time").find("method") : nullptr;
  if (method && !root.find("rates")) {
    throw method->error("an `update` is a whole step already; remove this key, or give `rates`");
  }
  if (root.find("rates"))
    equation.method = method ? static_cast<Method>(method->code) : Method::euler;
  for (const ConfigNode& stage : stages_of(root)) {
    auto& formulas = equation.stages.emplace_back();
    for (const ConfigNode& formula : stage.children) {
      const auto field = std::ranges::find(names.fields, formula.name) - names.fields.begin();
      formulas.push_back({formula.path(), static_cast<int>(field),
                          with_parameter_values(formula.expression, parameters)});
    }
  }
  for (const char* section : {"grid", "time", "layers"}) {
    equation.grid_is_swept |= uses_swept_parameter(root.find(section));
  }
  equation.walls_are_swept = uses_swept_parameter(root.find("boundary"));
  equation.to_function = [](const Expression& tree) { return to_function(tree, {}); };
  return equation;
}

}  // namespace lockstep::config
