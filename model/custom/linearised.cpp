#include "model/custom/linearised.hpp"

#include <algorithm>
#include <numeric>

namespace lockstep::custom {
namespace {

// A stage's graph at one state, differentiated by the chain rule from a result back to the fields.
class Tape {
 public:
  Tape(const Graph& graph, std::span<const double> state, double dt) : graph_(graph) {
    std::vector<int> all(graph.size());
    std::iota(all.begin(), all.end(), 0);
    const auto leaf = [&](const GraphNode& node) {
      return std::vector{node.op == Op::signal ? dt : state[to_size(node.index)]};
    };
    for (const auto& one : evaluate<double>(graph, all, 1, leaf)) values_.push_back(one[0]);
    for (const GraphNode& node : graph) {
      varies_.push_back(node.op == Op::field ||
                        std::ranges::any_of(node.used(), [&](int n) { return varies(n); }));
    }
  }

  double value(int node) const { return values_[to_size(node)]; }

  // Returns false if the result has no derivative here.
  bool add_slopes(StageProgram::Result result, std::vector<Slope>& slopes) const {
    std::vector<double> weights(to_size(result.node) + 1);
    weights.back() = 1;
    for (int n = result.node; n >= 0; --n) {
      const GraphNode& node = graph_[to_size(n)];
      const double weight = weights[to_size(n)];
      if (weight == 0 || !varies(n)) continue;
      if (!std::isfinite(weight) || is_on_an_edge(node)) return false;
      if (node.op == Op::field) slopes.push_back({result.field, node.index, node.offset, weight});
      const std::array<double, 3> partial = partials(node, value(n));
      for (std::size_t k = 0; k < node.used().size(); ++k)
        weights[to_size(node.operands[k])] += weight * partial[k];
    }
    return true;
  }

 private:
  bool varies(int node) const { return varies_[to_size(node)]; }

  // A flux limiter compares differences of neighbours, and those are all 0 in a uniform state.
  // Either branch alone would misrepresent it.
  bool is_on_an_edge(const GraphNode& node) const {
    if (node.op == Op::abs) return value(node.operands[0]) == 0 && !is_field(node.operands[0]);
    if (node.op != Op::select || !varies(node.operands[0])) return false;
    const GraphNode& test = graph_[to_size(node.operands[0])];
    if (test.op != Op::less && test.op != Op::less_equal) return false;
    return value(test.operands[0]) == value(test.operands[1]) && !is_field(test.operands[0]) &&
           !is_field(test.operands[1]);
  }
  bool is_field(int node) const { return graph_[to_size(node)].op == Op::field; }

  std::array<double, 3> partials(const GraphNode& node, double result) const {
    const double a = value(node.operands[0]);
    const double b = value(node.operands[1]);
    // clang-format off
    switch (node.op) {
      case Op::negate:   return {-1};
      case Op::sqrt:     return {0.5 / result};
      case Op::abs:      return {a < 0 ? -1.0 : 1.0};
      case Op::add:      return {1, 1};
      case Op::subtract: return {1, -1};
      case Op::multiply: return {b, a};
      case Op::divide:   return {1 / b, -result / b};
      case Op::fma:      return {b, a, 1};
      case Op::select:   return {0, a != 0 ? 1.0 : 0.0, a != 0 ? 0.0 : 1.0};
      default:           return {};
    }
    // clang-format on
  }

  const Graph& graph_;
  std::vector<double> values_;
  std::vector<bool> varies_;  // whether a node depends on a field
};

// Short stretches, since cells are far cheaper to sample together than one by one.
std::vector<Range> surveyed_stretches(const Mesh& mesh, Index surveyed) {
  constexpr Index length = 8;
  const Index cells = mesh.grid.cells;
  if (cells <= surveyed) return {{0, cells}};
  std::vector<Range> stretches;
  const Index gaps = 2 * ceil_div(surveyed, 2 * length);
  for (Index i = 0; i <= gaps; ++i) {
    const Range stretch = Range{0, length}.shifted((cells - length) * i / gaps);
    stretches.push_back(stretch.within({0, cells}));
  }
  const std::vector<Segment>& segments = mesh.domain().segments;
  for (Index i = 0; i < lesser(std::ssize(segments), gaps); ++i) {
    const Segment& segment = segments[to_size(i)];
    const Index middle = lesser(floor_index((segment.from + segment.to) / 2), cells - 1);
    stretches.push_back({middle, middle + 1});
  }
  return stretches;
}

}  // namespace

std::vector<FrozenCell> survey_line(const Discretisation& parts, Index count,
                                    const std::set<int>& used) {
  const CustomEquation& equation = parts.mesh.problem().custom;
  const auto fields = static_cast<int>(equation.fields.size());
  const int x_index = fields + static_cast<int>(equation.coefficients.size());
  std::vector<FrozenCell> all;
  for (const Range cells : surveyed_stretches(parts.mesh, count)) {
    std::vector<double> rows(to_size((x_index + 1) * cells.size()));
    StateLayout layout;
    layout.cells = cells;
    layout.fields = layout.dense = x_index + 1;
    const StateRows state{cells, rows.data(), layout, 0};
    parts.initial(state);
    for (auto index = used.lower_bound(fields); index != used.end(); ++index) {
      const int coefficient = *index == x_index ? x_coefficient : *index - fields;
      std::ranges::copy(sample_coefficient(parts.mesh, coefficient, cells),
                        state.field(*index).begin());
    }
    for (Index i = 0; i < cells.size(); ++i) {
      FrozenCell cell{{cells.begin + i}, std::vector<double>(to_size(x_index) + 1)};
      for (const int index : used) cell.values[to_size(index)] = state.field(index)[to_size(i)];
      if (all.empty() || all.back().values != cell.values) all.push_back(std::move(cell));
    }
  }
  return all;
}

Linearised::Linearised(const CustomEquation& equation, const std::vector<Grid>& axes)
    : fields_(static_cast<int>(equation.fields.size())),
      x_index_(fields_ + static_cast<int>(equation.coefficients.size())) {
  using Kind = Expression::Kind;
  using Variable = CustomEquation::Variable;
  for (const auto& stage : equation.stages) {
    GraphBuilder builder(Precision::f64);
    const auto read = [&](Op op, int index, Offset offset = {}) {
      used_.insert(index);
      return builder.leaf(op, index, offset);
    };
    const auto leaf = [&](const Expression::Node& node, Offset offset) {
      const auto index = static_cast<int>(node.index);
      if (node.kind == Kind::field) return read(Op::field, index, offset);
      if (node.kind == Kind::coefficient) return read(Op::coefficient, fields_ + index);
      if (node.kind != Kind::variable) return builder.constant(node.value);
      const auto variable = static_cast<Variable>(index);
      constexpr std::array coordinates{Variable::x, Variable::y, Variable::z};
      constexpr std::array spacings{Variable::dx, Variable::dy, Variable::dz};
      for (std::size_t a = 0; a < axes.size(); ++a) {
        if (variable == coordinates[a])
          return read(Op::coefficient, x_index_ + static_cast<int>(a));
        if (variable == spacings[a]) return builder.constant(axes[a].spacing);
      }
      if (variable != Variable::dt) return builder.constant(0);
      uses_dt_ = true;
      return builder.leaf(Op::signal, 0);
    };
    std::vector<StageProgram::Result> results;
    results.reserve(to_size(fields_));
    for (int f = 0; f < fields_; ++f) results.push_back({f, builder.leaf(Op::field, f).node});
    for (const CustomEquation::Formula& formula : stage) {
      results[to_size(formula.field)].node = trace(formula.value, differences_of(axes), leaf).node;
    }
    stages_.emplace_back(builder.graph(), std::move(results));
  }
}

Index Linearised::cost_of_slopes() const {
  Index nodes = 0;
  for (const StageProgram& stage : stages_) nodes += std::ssize(stage.graph);
  return nodes * (100 + 2 * fields_);
}

Index Linearised::cost_of_symbol() const {
  Index cost = 100 + Index{fields_} * fields_ * fields_ * (fields_ > 2 ? 60 : 10);
  for (const StageProgram& stage : stages_) {
    const Index reads = std::ranges::count(stage.graph, Op::field, &GraphNode::op);
    cost += lesser(reads * fields_, std::ssize(stage.graph)) * (20 + 3 * fields_);
  }
  return cost;
}

std::vector<FrozenCell> Linearised::freeze(const Surveyor& survey, Index surveyed,
                                           Index most) const {
  const std::vector<FrozenCell> all =
      survey(greater<Index>(surveyed / (1 + std::ssize(used_) / 4), 8), used_);
  std::vector<FrozenCell> chosen;
  const auto choose_once = [&](const FrozenCell& cell) {
    if (std::ssize(chosen) < most && !std::ranges::count(chosen, cell.values, &FrozenCell::values))
      chosen.push_back(cell);
  };
  // Coefficients are numbered last, and are likelier than fields to set the limit.
  for (auto next = used_.end(); next != used_.begin();) {
    const std::size_t field = to_size(*--next);
    const auto [least, largest] = std::ranges::minmax_element(
        all, {}, [&](const FrozenCell& cell) { return cell.values[field]; });
    choose_once(*largest);
    choose_once(*least);
  }
  const Index spare = most - std::ssize(chosen);
  for (Index i = 0; i < spare; ++i) choose_once(all[to_size(i * std::ssize(all) / spare)]);
  return chosen;
}

Slopes Linearised::slopes(const FrozenCell& cell, double dt) const {
  Slopes slopes;
  std::vector<double> state = cell.values;
  for (const StageProgram& stage : stages_) {
    const Tape tape(stage.graph, state, dt);
    slopes.emplace_back();
    for (const StageProgram::Result result : stage.results) {
      if (!tape.add_slopes(result, slopes.back())) return {};
      state[to_size(result.field)] = tape.value(result.node);
    }
  }
  return slopes;
}

SquareMatrix Linearised::symbol(const Slopes& slopes, const Phases& phases) const {
  SquareMatrix product(fields_);
  for (int f = 0; f < fields_; ++f) product(f, f) = 1;
  for (const std::vector<Slope>& stage : slopes) {
    SquareMatrix next(fields_);
    for (const auto& [result, field, offset, value] : stage) {
      const double phase = std::inner_product(phases.begin(), phases.end(), offset.begin(), 0.0);
      const Complex factor = value * std::polar(1.0, phase);
      for (int f = 0; f < fields_; ++f) next(result, f) += factor * product(field, f);
    }
    product = std::move(next);
  }
  return product;
}

}  // namespace lockstep::custom
