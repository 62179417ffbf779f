#include "backends/planes/instructions.hpp"

#include "backends/planes/schedule.hpp"

namespace lockstep::planes {
namespace {

void add_listing(const StageProgram& stage, const std::vector<Line>& lines, int axes,
                 Instructions& all) {
  const Graph& graph = stage.graph;
  std::vector<RowOperand> places(graph.size());
  std::vector<int> uses(graph.size());
  int rows = 0;
  const auto begin = static_cast<int>(all.code.size());
  for (std::size_t n = 0; n < graph.size(); ++n) {
    const GraphNode& node = graph[n];
    for (const int operand : node.used()) ++uses[to_size(operand)];
    if (node.op == Op::field) {
      const Offset offset = in_kernel_order(node.offset, axes);
      places[n] = {line_number(lines, node), offset[1], offset[2]};
    } else if (arity(node.op) == 0) {
      places[n].column = rows++;
      all.code.push_back(
          {node.op, node.index, node.op == Op::at_wall ? node.offset[0] : node.value(), places[n]});
    }
  }

  const auto loop_begin = static_cast<int>(all.code.size());
  std::vector<int> free_rows;
  for (std::size_t n = 0; n < graph.size(); ++n) {
    const GraphNode& node = graph[n];
    std::vector<RowOperand> outputs;
    for (std::size_t k = 0; k < stage.results.size(); ++k) {
      if (to_size(stage.results[k].node) == n)
        outputs.push_back({static_cast<int>(lines.size() + k)});
    }
    if (arity(node.op) > 0) {
      if (outputs.empty()) {
        if (free_rows.empty()) free_rows.push_back(rows++);
        outputs.push_back({.column = free_rows.back()});
        free_rows.pop_back();
      }
      places[n] = outputs.back();
      outputs.pop_back();
      RowInstruction& instruction = all.code.emplace_back(RowInstruction{node.op, 0, 0, places[n]});
      for (int k = 0; k < arity(node.op); ++k) {
        const std::size_t operand = to_size(node.operands[to_size(k)]);
        instruction.operands[k] = places[operand];
        if (--uses[operand] == 0 && arity(graph[operand].op) > 0 && places[operand].ring < 0)
          free_rows.push_back(places[operand].column);
      }
    }
    for (const RowOperand& output : outputs)
      all.code.push_back({Op::field, 0, 0, output, {places[n]}});
  }
  all.listings.push_back({begin, loop_begin, static_cast<int>(all.code.size())});
  all.temporaries = greater(all.temporaries, rows);
}

}  // namespace

Instructions::Instructions(const UpdateProgram& program) {
  for (const StageProgram& stage : program.stages) {
    const StageProgram interior = stage.interior();
    if (interior.is_idle()) {
      listings.emplace_back();
    } else {
      add_listing(interior, lines_of(stage), program.shape.axes, *this);
    }
    add_listing(stage, lines_of(stage), program.shape.axes, *this);
  }
}

}  // namespace lockstep::planes
