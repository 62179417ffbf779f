#include "backends/planes/streaming_stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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
        fmt::format("(exchanged + thread_rank())[{} * THREADS] = {};\n", slot.number, value.text());
  }
  return text.empty() ? text : text + "sync_warps();\n";
}

// A confined field or a profile F is in the array zF, for the time of a stage.
std::string StreamingStages::value_of(const Schedule::Stage& stage, const GraphNode& node, int cell,
                                      Fetches& fetches) const {
  if (node.index < 0) return fmt::format("{}[{}]", carry_name(stage, ~node.index), cell);
  if (!is_dense(node.index)) return fmt::format("z{}.of[{}]", node.index, cell);
  const Wanted wanted = locate(stage, node, cell);
  if (wanted.rows == 0 && wanted.columns == 0) return wanted.value.text();
  const auto [entry, is_new] = fetches.numbers.try_emplace(wanted, fetches.count);
  if (is_new) {
    ++fetches.count;
    fetches.text +=
        fmt::format("const real n{} = {};\n", entry->second,
                    goes_through_memory(wanted)
                        ? fmt::format("(exchanged + thread_at({1}, {2}))[{0} * THREADS]",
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
    text += !is_dense(field) ? fmt::format("after{}.of[{}] = t{};\n", field, cell, node)
            : code.zone < 0  ? fmt::format("v{}_0[{}] = t{};\n", stage.writes[k], cell, node)
                             : fmt::format("if (own_zones.cells[{}] & {}) v{}_0[{}] = t{};\n",
                                           code.zone, 1 << cell, stage.writes[k], cell, node);
  }
  return fmt::format("{{\n{};\n{}}}\n", row, text);
}

std::string StreamingStages::arithmetic(const Schedule::Stage& stage, Loop loop,
                                        Fetches& fetches) const {
  const StageProgram& whole = code_of(stage);
  const std::vector<int>& carried = carried_[to_size(stage.stage)];
  const StageProgram code = with_carries(loop.holds_row ? whole.interior() : whole, carried);
  // Such a stage acts only in cells at walls, and few warps have any.
  const bool is_sparse = whole.interior().is_idle();
  // A zone's stage takes the same cells as the stage that it corrects, unless a branch lies
  // between.
  if (!loop.settled || whole.zone < 0) fetches.numbers.clear();
  std::string rows, body, carries;
  if (!loop.settled)
    rows = fmt::format("GLOBAL const unsigned* entries = entries_of(args, map{});\n", stage.lag);
  for (int cell = 0; cell < cells(); ++cell) {
    const std::string found = fmt::format("row_of(args, entries[own.place[{}]])", cell);
    std::string row = fmt::format("GLOBAL const CoefficientRow* row = row{}", cell);
    if (loop.holds_row) {
      row = "const CoefficientRow* row = &held";
    } else if (is_sparse) {
      body += fmt::format("if (at_walls & {}) ", 1 << cell);
      row = "GLOBAL const CoefficientRow* row = " + found;
    } else if (!loop.settled) {
      rows += fmt::format("GLOBAL const CoefficientRow* row{} = {};\n", cell, found);
    }
    body += print_cell(stage, code, cell, row, fetches);
    for (const int field : carried) {
      carries += fmt::format("{}[{}] = {} - {};\n", carry_name(stage, field), cell,
                             value_of(stage, {Op::field, field, along(0, 1)}, cell, fetches),
                             value_of(stage, {Op::field, field}, cell, fetches));
    }
  }
  std::string text = std::exchange(fetches.text, "") + body + carries;
  if (loop.settled) return text;
  if (is_sparse) {
    rows +=
        "const unsigned at_walls = cells_at_walls(&own, entries);\n"
        "if (!in_whole_warp(at_walls == 0)) ";
  }
  return fmt::format("{{\n{}{{\n{}}}\n}}\n", rows, text);
}

// The dense fields pass a zone's stage unchanged outside the zone.
std::string StreamingStages::copies(const Schedule::Stage& stage) const {
  std::string text;
  for (const int v : stage.writes) {
    const int field = schedule_.versions[to_size(v)].field;
    for (int cell = 0; is_dense(field) && cell < cells(); ++cell) {
      text += fmt::format("v{}_0[{}] = {};\n", v, cell,
                          locate(stage, {Op::field, field}, cell).value.text());
    }
  }
  return text;
}

std::string StreamingStages::in_zone(const Schedule::Stage& stage, Loop loop,
                                     Fetches& fetches) const {
  const int zone = code_of(stage).zone;
  if (loop.settled && loop.zone != zone) return "";
  const auto kept = [&](int field) {
    return fmt::format(
        fmt::runtime(loop.settled ? "z{}_{}" : "*kept_values(&memory, {}, lead - {})"), field,
        stage.lag);
  };
  std::string before, after;
  for (const int v : stage.reads) {
    const int field = schedule_.versions[to_size(v)].field;
    if (is_dense(field)) continue;
    if (field < program_.shape.fields) {
      before += fmt::format("const CellValues z{} = {};\n", field, kept(field));
    } else if (!loop.settled) {
      before += fmt::format("const CellValues z{0} = profile_values(&memory, {0}, lead - {1});\n",
                            field, stage.lag);
    }
  }
  for (const int v : stage.writes) {
    const int field = schedule_.versions[to_size(v)].field;
    if (is_dense(field)) continue;
    before += fmt::format("CellValues after{};\n", field);
    after += fmt::format("{} = after{};\n", kept(field), field);
  }
  return fmt::format("{}{{\n{}{}{}}}\n",
                     loop.settled ? "" : fmt::format("if (zones{} & {}) ", stage.lag, 1 << zone),
                     before, arithmetic(stage, loop, fetches), after);
}

// Stages of zones, all in the same plane. One branch passes them all by.
std::string StreamingStages::corrections(Range numbers, Loop loop, Fetches& fetches) const {
  std::string inside, outside;
  for (auto number = to_size(numbers.begin); number < to_size(numbers.end); ++number) {
    const Schedule::Stage& stage = schedule_.stages[number];
    inside += copies(stage) + in_zone(stage, loop, fetches) + ageing(number);
    outside += copies(stage) + ageing(number);
  }
  if (loop.settled || numbers.empty()) return inside;
  const Schedule::Stage& stage = schedule_.stages[to_size(numbers.begin)];
  return fmt::format("if (zones{} != 0 && args->launch.steps > {}) {{\n{}}} else {{\n{}}}\n",
                     stage.lag, stage.step, inside, outside);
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

// Gives the fields that some stages of one plane complete to finish_plane, and stores them if their
// step is the last of the pass.
std::string StreamingStages::finishing(Range numbers, Loop loop) const {
  const auto stages =
      std::span(schedule_.stages).subspan(to_size(numbers.begin), to_size(numbers.size()));
  const int steps = stages.front().step + 1, lag = stages.front().lag;
  const bool is_full = steps == shape_.depth;
  std::string put, take, stores;
  std::uint64_t fields = 0;
  for (const Schedule::Stage& stage : stages) {
    for (const int v : stage.writes) {
      const Schedule::Version& version = schedule_.versions[to_size(v)];
      if (!version.complete || version.zone >= 0) continue;
      fields |= std::uint64_t{1} << version.field;
      for (int cell = 0; cell < cells(); ++cell) {
        const int at = version.field * cells() + cell;
        put += fmt::format("copy.values[{}] = v{}_0[{}];\n", at, v, cell);
        if (steps > 0) take += fmt::format("v{}_0[{}] = copy.values[{}];\n", v, cell, at);
      }
      stores += fmt::format("{}(args, &own, {}, lead - {}, v{}_0{});\n",
                            is_full ? "store_plane" : "store_cells", version.field, lag, v,
                            is_full ? ", shared" : "");
    }
  }
  if (loop.settled || fields == 0) return is_full ? stores : "";
  const std::string finish = fmt::format(
      "if (lead < quiet) {{\n{}finish_plane(args, &own, &copy, {}, lead - {}, {});\n{}}}\n", put,
      fields, lag, steps, take);
  if (is_full) return finish + stores;
  return fmt::format("if (is_special) {{\n{}if (args->launch.steps == {}) {{\n{}}}\n}}\n", finish,
                     steps, stores);
}

std::string StreamingStages::print(Loop loop) const {
  std::string text;
  if (!slots_.empty()) {
    text = fmt::format("SHARED real* exchanged = shared + STAGED + (lead & {}) * {} * THREADS;\n",
                       shape_.buffers - 1, slots_.size());
  }
  if (!loop.settled)
    text += "const bool is_special = lead < quiet || args->launch.steps < DEPTH;\n";
  const std::vector<Schedule::Stage>& stages = schedule_.stages;
  Fetches fetches;
  text += publish(0) + finishing({0, 1}, loop);
  // A stage goes together with the zones' stages that follow it in the same plane. None of those
  // reads a field that another completes.
  for (Index first = 1, end = 1; first < std::ssize(stages); first = end) {
    const Schedule::Stage& stage = stages[to_size(first)];
    const auto follows = [&](const Schedule::Stage& next) {
      return code_of(next).zone >= 0 && next.lag == stage.lag;
    };
    end = std::find_if_not(stages.begin() + first + 1, stages.end(), follows) - stages.begin();
    const bool is_everywhere = code_of(stage).zone < 0;
    if (is_everywhere)
      text += publish(to_size(first)) + arithmetic(stage, loop, fetches) + ageing(to_size(first));
    text += corrections({first + Index{is_everywhere}, end}, loop, fetches);
    text += finishing({first, end}, loop);
  }
  return text;
}

std::string StreamingStages::ending() const {
  // PoCL 3.1 miscompiles the loop unless it ends with two barriers.
  if (!shape_.shuffles) return "sync_warps();\nsync_warps();\n";
  if (slots_.empty()) return "";
  // In one buffer, the next plane's cells must wait for the readers of this one's. With two, the
  // compiler must still see that a warp keeps together.
  return shape_.buffers == 1 ? "sync_warps();\n" : "sync_warp();\n";
}

}  // namespace lockstep::planes
