#include "backends/planes/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backends/planes/schedule.hpp"
#include "backends/tiling/printing.hpp"

namespace lockstep::planes {
namespace {

const char* skeleton_file(const std::string& name) {
  static const std::map<std::string, const char*> files{
#include "plane_skeleton.inc"
  };
  return files.at(name);
}

bool tests_for_walls(const StageProgram& stage) { return stage.interior() != stage; }

// What is the same for all cells is read before the loop, which cannot tell that it never changes.
std::string print_cell_loop(const StageProgram& code, const std::vector<Line>& lines, int axes) {
  std::map<std::string, std::string> constants;
  const auto constant = [&](const char* type, const std::string& name, const std::string& value) {
    constants[name] = fmt::format("{} {} = {};\n", type, name, value);
    return name;
  };
  const auto ring = [&](std::size_t number) {
    return constant("GLOBAL real* const", fmt::format("r{}", number),
                    fmt::format("memory + at[{}]", number));
  };
  std::string body = print_graph(code.graph, [&](const GraphNode& node) {
    if (node.op == Op::field) {
      const Offset offset = in_kernel_order(node.offset, axes);
      const std::string line = ring(to_size(line_number(lines, node)));
      return fmt::format("{}[i + {} * pitch + {}]", line, offset[1], offset[2]);
    }
    const char* table = node.op == Op::signal ? "signals" : "c";
    const std::string value = constant("const real", fmt::format("{}{}", table, node.index),
                                       fmt::format("{}[{}]", table, node.index));
    return node.op == Op::at_wall ? fmt::format("(real)({} == {})", value, node.offset[0]) : value;
  });
  if (code.is_idle()) return "";
  for (std::size_t k = 0; k < code.results.size(); ++k)
    body += fmt::format("{}[i] = t{};\n", ring(lines.size() + k), code.results[k].node);
  std::string text;
  for (const auto& entry : constants) text += entry.second;
  return text +
         "for (Index begin = first; rows > 0; --rows, begin += pitch) {\n"
         "LOCKSTEP_INDEPENDENT\nfor (Index i = begin; i < begin + columns; ++i) {\n" +
         body + "}\n}\n";
}

}  // namespace

const char* tables_source() { return skeleton_file("tables"); }
const char* common_source() { return skeleton_file("common"); }

std::string print_cell_loops(const Update& update, const std::string& qualifiers) {
  const UpdateProgram& program = update.program();
  std::string text = qualifiers +
                     " void step_cells(const PlaneArguments* args, int loop, GLOBAL real* memory, "
                     "const int* at, GLOBAL const real* c, GLOBAL const real* signals, int first, "
                     "int columns, int rows) {\n(void)signals;\n"
                     "const Index pitch = args->launch.pitch;\n";
  for (std::size_t s = 0; s < program.stages.size(); ++s) {
    const StageProgram& stage = program.stages[s];
    const auto add = [&](const std::string& condition, const StageProgram& code) {
      text += fmt::format("if ({}) {{\n{}}}\n", condition,
                          print_cell_loop(code, lines_of(stage), program.shape.axes));
    };
    if (!tests_for_walls(stage)) {
      add(fmt::format("loop / 2 == {}", s), stage);
    } else {
      add(fmt::format("loop == {}", 2 * s), stage.interior());
      add(fmt::format("loop == {}", 2 * s + 1), stage);
    }
  }
  return text + "}\n";
}

std::string wavefront_source(const Update& update) {
  std::size_t rings = to_size(shape_of(update).fields + shape_of(update).profiles);
  for (const StageProgram& stage : update.program().stages)
    rings = greater(rings, lines_of(stage).size() + stage.results.size());
  return fmt::format("enum {{ MOST_RINGS = {} }};\n{}{}", rings,
                     print_cell_loops(update, "LOCKSTEP_INLINE"), skeleton_file("wavefront"));
}

std::string streaming_source(const Update& update, const StreamingShape& shape) {
  const UpdateShape size = shape_of(update);
  const auto has_walls = [](const StageProgram& stage) {
    return stage.zone < 0 && tests_for_walls(stage);
  };
  return fmt::format(
      "enum {{ WARPS = {}, ROWS = {}, COLUMNS = {}, DEPTH = {}, BLOCKS = {}, FIELDS = {}, "
      "CONFINED = {}, PROFILES = {}, KEPT_PLANES = {}, ROW_VALUES = {}, WALL_TESTS = {:d} "
      "}};\n{}{}{}{}",
      shape.warps, shape.rows, shape.columns, shape.depth, shape.blocks, size.dense(),
      size.confined, size.profiles, shape.depth * Schedule(update.program(), 0).reach.after[0] + 1,
      row_values(size), std::ranges::any_of(update.program().stages, has_walls),
      skeleton_file("thread_cells"), skeleton_file("thread_sources"),
      update.program().zones.empty() ? "" : skeleton_file("thread_zones"),
      print_streaming_kernel(update, shape));
}

std::string program_source(const Update& update, Precision precision, bool serial,
                           const std::optional<StreamingShape>& shape, const std::string& dialect) {
  return fmt::format(
      "#define real {}\n#define REAL_BYTES {}\n#define SERIAL {}\n#define SHUFFLES {}\n{}{}{}{}{}",
      precision == Precision::f64 ? "double" : "float", value_bytes(precision), int{serial},
      int{shape && shape->shuffles}, dialect, print_primitives(precision), tables_source(),
      common_source(), shape ? streaming_source(update, *shape) : wavefront_source(update));
}

}  // namespace lockstep::planes
