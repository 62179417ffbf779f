#include "equations/program.hpp"

#include <algorithm>
#include <tuple>

#include "equations/physics.hpp"

namespace lockstep {
namespace {

// Adds the graph as the cell `shift` places to the right sees it.
void add_shifted(GraphBuilder& builder, const Graph& graph, int shift) {
  std::vector<int> numbers;
  for (GraphNode node : graph) {
    if (node.op == Op::field || node.op == Op::coefficient) node.offset[0] += shift;
    for (int k = 0; k < arity(node.op); ++k) {
      node.operands[to_size(k)] = numbers[to_size(node.operands[to_size(k)])];
    }
    numbers.push_back(builder.add(node).node);
  }
}

// Negation is not counted, since hardware folds it into the operation that follows.
int arithmetic_in(const Graph& graph) {
  return static_cast<int>(
      std::ranges::count_if(graph, [](const GraphNode& node) { return node.op > Op::negate; }));
}

}  // namespace

// A depth-first walk. Its stack is explicit, since a formula may be thousands of operations deep.
StageProgram::StageProgram(const Graph& whole, std::vector<Result> outputs, int own_zone)
    : results(std::move(outputs)), zone(own_zone) {
  std::vector<int> numbers(whole.size(), -1);
  const auto is_missing = [&](int node) { return numbers[to_size(node)] < 0; };
  for (Result& result : results) {
    for (std::vector<int> path{result.node}; is_missing(result.node);) {
      GraphNode node = whole[to_size(path.back())];
      const std::span<const int> used = node.used();
      if (const auto next = std::ranges::find_if(used, is_missing); next != used.end()) {
        path.push_back(*next);
        continue;
      }
      for (std::size_t k = 0; k < used.size(); ++k) node.operands[k] = numbers[to_size(used[k])];
      numbers[to_size(path.back())] = static_cast<int>(graph.size());
      graph.push_back(node);
      path.pop_back();
    }
    result.node = numbers[to_size(result.node)];
  }
}

StageProgram StageProgram::interior() const {
  const auto unwalled = [&](int number) {
    for (;;) {
      const GraphNode& node = graph[to_size(number)];
      if (node.op != Op::select || graph[to_size(node.operands[0])].op != Op::at_wall)
        return number;
      number = node.operands[2];
    }
  };
  Graph rewired = graph;
  for (GraphNode& node : rewired) {
    std::ranges::transform(node.used(), node.operands.begin(), unwalled);
  }
  std::vector<Result> outputs = results;
  for (Result& result : outputs) result.node = unwalled(result.node);
  return {rewired, std::move(outputs), zone};
}

bool StageProgram::is_idle() const {
  return zone >= 0 && std::ranges::all_of(results, [&](const Result& result) {
           return graph[to_size(result.node)] == GraphNode{Op::field, result.field};
         });
}

std::vector<StageProgram::Neighbours> StageProgram::neighbours() const {
  std::vector<Neighbours> all;
  for (const GraphNode& node : graph) {
    if (node.op != Op::field || node.offset[0] == 0) continue;
    auto own = std::ranges::find(all, node.index, &Neighbours::field);
    if (own == all.end()) own = all.insert(own, {node.index, 0, 0});
    own->left = greater(own->left, -node.offset[0]);
    own->right = greater(own->right, node.offset[0]);
  }
  return all;
}

Reach reach_of(const StageProgram& stage) {
  Reach reach;
  for (const GraphNode& node : stage.graph) {
    for (std::size_t axis = 0; node.op == Op::field && axis < 3; ++axis) {
      reach.before[axis] = greater(reach.before[axis], -node.offset[axis]);
      reach.after[axis] = greater(reach.after[axis], node.offset[axis]);
    }
  }
  return reach;
}

// A stage with a zone corrects the last one without. It reads no neighbour that either has written,
// so the two reach only as far as the wider does.
std::vector<Reach> reaches_from(const std::vector<StageProgram>& stages) {
  std::vector<Reach> reaches(stages.size() + 1);
  Reach later;
  for (std::size_t s = stages.size(); s-- > 0;) {
    const Reach own = reach_of(stages[s]);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      reaches[s].before[axis] =
          greater(reaches[s + 1].before[axis], later.before[axis] + own.before[axis]);
      reaches[s].after[axis] =
          greater(reaches[s + 1].after[axis], later.after[axis] + own.after[axis]);
    }
    if (stages[s].zone < 0) later = reaches[s];
  }
  return reaches;
}

// Kernels need at least one coefficient and a reach of one, since arrays and halos cannot be empty.
UpdateProgram make_program(int fields, int coefficients, std::vector<StageProgram> stages,
                           int axes) {
  UpdateShape shape{fields, greater(coefficients, 1), 1};
  shape.axes = axes;
  int signals = 0;
  for (const StageProgram& stage : stages) {
    int halo_values = 0;
    for (const StageProgram::Neighbours& read : stage.neighbours()) {
      shape.stage_reach = std::max({shape.stage_reach, read.left, read.right});
      halo_values += read.left + read.right;
    }
    shape.halo_values = greater(shape.halo_values, halo_values);
    if (stage.zone < 0) shape.code_size += arithmetic_in(stage.interior().graph);
    for (const auto& result : stage.results) {
      shape.scratch = greater(shape.scratch, result.field + 1 - fields);
    }
    for (const GraphNode& node : stage.graph) {
      if (node.op == Op::signal) signals = greater(signals, node.index + 1);
    }
  }
  const Reach reach = reaches_from(stages).front();
  shape.reach = std::max({1, reach.before[0], reach.after[0]});
  return {shape, std::move(stages), signals};
}

Update::Update(UpdateProgram program)
    : program_(std::make_shared<const UpdateProgram>(std::move(program))) {}

std::optional<BuiltIn> Update::built_in() const { return program_->built_in; }

bool Update::is_compiled_ahead() const {
  return program_->built_in || std::ranges::count(physics_compiled_ahead(), program_->physics) > 0;
}

std::strong_ordering Update::operator<=>(const Update& other) const {
  if (program_ == other.program_) return std::strong_ordering::equal;
  const auto key = [](const UpdateProgram& p) {
    return std::tie(p.built_in, p.physics, p.shape.axes, p.shape.fields, p.shape.coefficients,
                    p.stages);
  };
  return key(*program_) <=> key(*other.program_);
}

UpdateShape shape_of(const Update& update) { return update.program().shape; }

// Once enough cells to the left are done, a cell adds only what it does not share with them.
int operations_per_update(const Update& update) {
  const int neighbours = 2 * shape_of(update).stage_reach;
  int count = 0;
  for (const StageProgram& stage : update.program().stages) {
    if (stage.zone >= 0) continue;
    const Graph graph = stage.interior().graph;
    GraphBuilder builder(Precision::f64);
    for (int shift = 0; shift < neighbours; ++shift) add_shifted(builder, graph, shift);
    count -= arithmetic_in(builder.graph());
    add_shifted(builder, graph, neighbours);
    count += arithmetic_in(builder.graph());
  }
  return greater(count, 1);
}

}  // namespace lockstep
