#include "backends/planes/streaming_stages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/tiling/printing.hpp"

namespace lockstep::planes {
namespace {

// The field of a node that subtracts its plane `shift` from the next, or -1.
int difference_along_x(const Graph& graph, const GraphNode& node, int shift) {
  if (node.op != Op::subtract) return -1;
  const GraphNode &high = graph[to_size(node.operands[0])], &low = graph[to_size(node.operands[1])];
  const bool is_one = high.op == Op::field && low.op == Op::field && high.index == low.index &&
                      low.offset == along(0, shift) && high.offset == along(0, shift + 1);
  return is_one ? low.index : -1;
}

// The fields of which a stage takes the difference to both neighbouring planes. It then keeps one
// plane's for the next.
std::vector<int> carried_fields(const StageProgram& stage) {
  std::vector<int> fields;
  if (stage.zone >= 0) return fields;
  for (const GraphNode& ahead : stage.graph) {
    const int field = difference_along_x(stage.graph, ahead, 0);
    const auto is_behind = [&](const GraphNode& node) {
      return difference_along_x(stage.graph, node, -1) == field;
    };
    if (field >= 0 && std::ranges::any_of(stage.graph, is_behind)) fields.push_back(field);
  }
  return fields;
}

// Each difference that is carried becomes a read of the field ~f.
StageProgram with_carries(const StageProgram& stage, const std::vector<int>& carried) {
  Graph graph = stage.graph;
  for (GraphNode& node : graph) {
    const int field = difference_along_x(stage.graph, node, -1);
    if (std::ranges::count(carried, field) > 0) node = {Op::field, ~field};
  }
  return {graph, stage.results, stage.zone};
}

std::string carry_name(const Schedule::Stage& stage, int field) {
  return fmt::format("d{}_{}", stage.writes.front(), field);
}

}  // namespace

StreamingStages::StreamingStages(const UpdateProgram& program, const StreamingShape& shape)
    : program_(program), shape_(shape), schedule_(program, shape.depth) {
  for (const StageProgram& stage : program.stages) {
    lines_.push_back(lines_of(stage));
    carried_.push_back(carried_fields(stage.interior()));
  }
  for (std::size_t number = 1; number < schedule_.stages.size(); ++number) {
    const Schedule::Stage& stage = schedule_.stages[number];
    for (const int version : stage.reads) last_readers_[to_size(version)] = number;
    for (const GraphNode& node : code_of(stage).graph) {
      for (int cell = 0; node.op == Op::field && cell < cells(); ++cell) {
        const Wanted wanted = locate(stage, node, cell);
        if (!goes_through_memory(wanted)) continue;
        const Held& value = wanted.value;
        const bool is_old = value.age > 0 || value.version < program.shape.fields;
        // What a zone's stage needs goes with the stage that it corrects.
        std::size_t first = is_old ? 0 : number;
        while (first > 0 && code_of(schedule_.stages[first]).zone >= 0) --first;
        slots_.try_emplace(value, Slot{slots_.size(), first});
      }
    }
  }
}

int StreamingStages::shared_values() const {
  const int staged = shape_.columns > 1 ? cells() : 0;
  return (staged + shape_.buffers * static_cast<int>(slots_.size())) * shape_.threads();
}

std::string StreamingStages::declarations() const {
  std::string text;
  for (int v = 0; v < std::ssize(schedule_.versions); ++v) {
    const Schedule::Version& version = schedule_.versions[to_size(v)];
    for (int age = 0; version.zone < 0 && age < version.planes; ++age)
      text += fmt::format("real v{}_{}[CELLS] = {{0}};\n", v, age);
  }
  for (const Schedule::Stage& stage : std::span(schedule_.stages).subspan(1)) {
    for (const int field : carried_[to_size(stage.stage)])
      text += fmt::format("real {}[CELLS] = {{0}};\n", carry_name(stage, field));
  }
  return text;
}

std::string StreamingStages::Held::text() const {
  return fmt::format("v{}_{}[{}]", version, age, cell);
}

StreamingStages::Wanted StreamingStages::locate(const Schedule::Stage& stage, const GraphNode& node,
                                                int cell) const {
  const Offset offset = in_kernel_order(node.offset, program_.shape.axes);
  const int version = stage.reads[to_size(line_number(lines_[to_size(stage.stage)], node))];
  const int age = stage.lag - offset[0] - schedule_.versions[to_size(version)].lag;
  const int row = cell / shape_.columns + offset[1];
  const int column = cell % shape_.columns + offset[2];
  const auto own_row = static_cast<int>(wrap(row, shape_.rows));
  const auto own_column = static_cast<int>(wrap(column, shape_.columns));
  return {{version, age, own_row * shape_.columns + own_column},
          (row - own_row) / shape_.rows,
          (column - own_column) / shape_.columns};
}

bool StreamingStages::goes_through_memory(const Wanted& wanted) const {
  return wanted.rows != 0 || (wanted.columns != 0 && !shape_.shuffles);
}

std::string StreamingStages::publish(std::size_t stage) const {
  std::string text;
  for (const auto& [value, slot] : slots_) {
    if (slot.stage != stage) continue;
    text +=
        fmt::format("exchanged[{} * THREADS + thread_rank()] = {};\n", slot.number, value.text());
  }
  return text.empty() ? text : text + "sync_warps();\n";
}

// A confined field or a profile F is in the array zF, for the time of a stage.
std::string StreamingStages::value_of(const Schedule::Stage& stage, const GraphNode& node, int cell,
                                      Fetches& fetches) const {
  if (node.index < 0) return fmt::format("{}[{}]", carry_name(stage, ~node.index), cell);
  if (!is_dense(node.index)) return fmt::format("z{}[{}]", node.index, cell);
  const Wanted wanted = locate(stage, node, cell);
  if (wanted.rows == 0 && wanted.columns == 0) return wanted.value.text();
  const auto [entry, is_new] = fetches.numbers.try_emplace(wanted, fetches.numbers.size());
  if (is_new) {
    fetches.text +=
        fmt::format("const real n{} = {};\n", entry->second,
                    goes_through_memory(wanted)
                        ? fmt::format("exchanged[{} * THREADS + thread_at({}, {})]",
                                      slots_.at(wanted.value).number, wanted.rows, wanted.columns)
                        : fmt::format("shuffle({}, {})", wanted.value.text(), wanted.columns));
  }
  return fmt::format("n{}", entry->second);
}

// `row` points to the coefficients. A confined field's result goes to the array afterF.
std::string StreamingStages::print_cell(const Schedule::Stage& stage, const StageProgram& code,
                                        int cell, const std::string& row, Fetches& fetches) const {
  std::string text = print_graph(code.graph, [&](const GraphNode& node) {
    if (node.op == Op::field) return value_of(stage, node, cell, fetches);
    if (node.op == Op::signal)
      return fmt::format("signals_within_pass(args, {})[{}]", stage.step, node.index);
    const std::string value = fmt::format("row->c[{}]", node.index);
    return node.op == Op::at_wall ? fmt::format("(real)({} == {})", value, node.offset[0]) : value;
  });
  for (std::size_t k = 0; k < code.results.size(); ++k) {
    const auto [field, node] = code.results[k];
    text += !is_dense(field) ? fmt::format("after{}[{}] = t{};\n", field, cell, node)
            : code.zone < 0  ? fmt::format("v{}_0[{}] = t{};\n", stage.writes[k], cell, node)
                             : fmt::format("if (at.cells & {}) v{}_0[{}] = t{};\n", 1 << cell,
                                           stage.writes[k], cell, node);
  }
  return fmt::format("{{\n{};\n{}}}\n", row, text);
}

std::string StreamingStages::arithmetic(const Schedule::Stage& stage, Loop loop) const {
  const StageProgram& whole = code_of(stage);
  const std::vector<int>& carried = carried_[to_size(stage.stage)];
  const StageProgram inner = with_carries(whole.interior(), carried);
  const StageProgram full = with_carries(whole, carried);
  // Such a stage acts only in cells at walls, and few warps have any.
  const bool is_sparse = inner.is_idle();
  const std::string held = whole.zone < 0 ? "const CoefficientRow* row = &held"
                                          : "GLOBAL const CoefficientRow* row = common.row";
  Fetches fetches;
  std::string rows, body, exceptions, carries;
  for (int cell = 0; cell < cells(); ++cell) {
    const std::string found = fmt::format("row_of(args, entries[own.place[{}]])", cell);
    if (loop == Loop::mapped && !is_sparse) {
      rows += fmt::format("GLOBAL const CoefficientRow* row{} = {};\n", cell, found);
      body += print_cell(stage, full, cell,
                         fmt::format("GLOBAL const CoefficientRow* row = row{}", cell), fetches);
    } else if (!is_sparse) {
      body += print_cell(stage, inner, cell, held, fetches);
    }
    if (loop == Loop::patched || is_sparse) {
      exceptions +=
          fmt::format("if (exceptions & {}) ", 1 << cell) +
          print_cell(stage, full, cell, "GLOBAL const CoefficientRow* row = " + found, fetches);
    }
    for (const int field : carried) {
      carries += fmt::format("{}[{}] = {} - {};\n", carry_name(stage, field), cell,
                             value_of(stage, {Op::field, field, along(0, 1)}, cell, fetches),
                             value_of(stage, {Op::field, field}, cell, fetches));
    }
  }
  if (!exceptions.empty()) body += "if (exceptions != 0) {\n" + exceptions + "}\n";
  std::string head;
  if (loop == Loop::mapped) {
    head = fmt::format("GLOBAL const unsigned* entries = entries_of(args, map{});\n", stage.lag);
    if (is_sparse) head += "const unsigned exceptions = cells_at_walls(&own, entries);\n";
  }
  head += is_sparse ? "if (!in_whole_warp(exceptions == 0)) " : rows;
  return "{\n" + head + "{\n" + fetches.text + body + carries + "}\n}\n";
}

// The dense fields pass on unchanged outside the zone.
std::string StreamingStages::in_zone(const Schedule::Stage& stage, Loop loop) const {
  const StageProgram& code = code_of(stage);
  std::string copies, before, after;
  for (std::size_t k = 0; k < code.results.size(); ++k) {
    const int field = code.results[k].field;
    for (int cell = 0; is_dense(field) && cell < cells(); ++cell) {
      copies += fmt::format("v{}_0[{}] = {};\n", stage.writes[k], cell,
                            locate(stage, {Op::field, field}, cell).value.text());
    }
    if (is_dense(field)) continue;
    before += fmt::format("real after{}[CELLS];\n", field);
    if (last_readers_[to_size(stage.writes[k])] > 0)
      after += fmt::format("keep_confined(&memory, &at, {0}, after{0});\n", field);
    if (stage.step + 1 < shape_.depth && loop != Loop::mapped) continue;
    after += fmt::format(
        "if (args->launch.steps == {1}) store_confined(args, &own, &memory, &at, {0}, after{0});\n",
        field, stage.step + 1);
  }
  if (loop == Loop::uniform) return copies;
  for (const int v : stage.reads) {
    const int field = schedule_.versions[to_size(v)].field;
    if (is_dense(field)) continue;
    before += fmt::format("real z{0}[CELLS];\n{1}&memory, &at, {0}, z{0});\n", field,
                          field >= program_.shape.fields ? "recall_profile(args, "
                          : v == field                   ? "load_confined(args, "
                                                         : "recall_confined(");
  }
  return copies +
         fmt::format(
             "if (zones{} & {}) {{\nconst ZonePlane at = zone_plane(args, &own, &own_zones, {}, "
             "lead - {});\n{}{}{}}}\n",
             loop == Loop::mapped ? stage.lag : 0, 1 << code.zone, code.zone, stage.lag, before,
             arithmetic(stage, loop), after);
}

// Stores what a stage of a full pass's last step completes.
std::string StreamingStages::stores(const Schedule::Stage& stage) const {
  std::string text;
  for (const int v : stage.writes) {
    const Schedule::Version& version = schedule_.versions[to_size(v)];
    if (version.complete && version.zone < 0 && stage.step + 1 == shape_.depth)
      text += fmt::format("store_plane(args, &own, {}, lead - {}, v{}_0, shared);\n", version.field,
                          stage.lag, v);
  }
  return text;
}

// Once a version's last reader is done, its planes move up to make room for the next.
std::string StreamingStages::ageing(std::size_t stage) const {
  std::string text;
  for (int v = 0; v < std::ssize(last_readers_); ++v) {
    const Schedule::Version& version = schedule_.versions[to_size(v)];
    if (last_readers_[to_size(v)] != stage || version.zone >= 0) continue;
    for (int age = version.planes - 1; age > 0; --age) {
      for (int cell = 0; cell < cells(); ++cell)
        text += fmt::format("{} = {};\n", Held{v, age, cell}.text(), Held{v, age - 1, cell}.text());
    }
  }
  return text;
}

// Gives the fields that a stage completes to finish_plane.
std::string StreamingStages::finishing(std::size_t number) const {
  const Schedule::Stage& stage = schedule_.stages[number];
  std::string put, take;
  std::uint64_t fields = 0;
  for (const int v : stage.writes) {
    const Schedule::Version& version = schedule_.versions[to_size(v)];
    if (!version.complete || version.zone >= 0) continue;
    fields |= std::uint64_t{1} << version.field;
    for (int cell = 0; cell < cells(); ++cell) {
      const int at = version.field * cells() + cell;
      put += fmt::format("copy.values[{}] = v{}_0[{}];\n", at, v, cell);
      if (number > 0) take += fmt::format("v{}_0[{}] = copy.values[{}];\n", v, cell, at);
    }
  }
  if (fields == 0) return "";
  return fmt::format(
      "if (__builtin_expect(lead < quiet || is_short_pass_of(args, {3}), 0)) "
      "{{\n{0}finish_plane(args, &copy, {1}, lead - {2}, {3});\n{4}}}\n",
      put, fields, stage.lag, stage.step + 1, take);
}

std::string StreamingStages::print(Loop loop) const {
  std::string text;
  if (!slots_.empty()) {
    text = fmt::format("SHARED real* exchanged = shared + STAGED + (lead & {}) * {} * THREADS;\n",
                       shape_.buffers - 1, slots_.size());
  }
  for (std::size_t number = 0; number < schedule_.stages.size(); ++number) {
    const Schedule::Stage& stage = schedule_.stages[number];
    text += publish(number);
    if (number > 0) {
      text += code_of(stage).zone < 0 ? arithmetic(stage, loop) : in_zone(stage, loop);
      text += ageing(number);
    }
    if (loop == Loop::mapped) text += finishing(number);
    text += stores(stage);
  }
  // PoCL 3.1 miscompiles the loop unless it ends with two barriers.
  if (!shape_.shuffles) return text + "sync_warps();\nsync_warps();\n";
  if (slots_.empty()) return text;
  // In one buffer, the next plane's cells must wait for the readers of this one's. With two, the
  // compiler must still see that a warp keeps together.
  return text + (shape_.buffers == 1 ? "sync_warps();\n" : "sync_warp();\n");
}

}  // namespace lockstep::planes
