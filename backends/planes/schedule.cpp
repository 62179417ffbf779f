#include "backends/planes/schedule.hpp"

#include <algorithm>
#include <set>

namespace lockstep::planes {
namespace {

Margins margins_of(const Reach& reach, int axes) {
  Margins margins{};
  std::ranges::copy(in_kernel_order(reach.before, axes), margins.before);
  std::ranges::copy(in_kernel_order(reach.after, axes), margins.after);
  return margins;
}

// Whether it reads other cells of a line than its own.
bool reads_neighbours(const StageProgram& stage, Line line) {
  return std::ranges::any_of(stage.graph, [&](const GraphNode& node) {
    return node.op == Op::field && Line{node.index, node.offset[0]} == line &&
           (node.offset[1] != 0 || node.offset[2] != 0);
  });
}

}  // namespace

std::vector<Line> lines_of(const StageProgram& stage) {
  std::set<Line> lines;
  for (const GraphNode& node : stage.graph) {
    if (node.op == Op::field) lines.insert({node.index, node.offset[0]});
  }
  return {lines.begin(), lines.end()};
}

int line_number(const std::vector<Line>& lines, const GraphNode& node) {
  return static_cast<int>(std::ranges::find(lines, Line{node.index, node.offset[0]}) -
                          lines.begin());
}

Schedule::Schedule(const UpdateProgram& program, int steps) {
  const UpdateShape& shape = program.shape;
  const auto count = static_cast<int>(program.stages.size());
  const std::vector<Reach> reaches = reaches_from(program.stages);
  reach = margins_of(reaches.front(), shape.axes);
  std::vector<Margins> later(program.stages.size());
  std::vector<int> last_writer(to_size(shape.fields + shape.profiles + shape.scratch), -1);
  Margins needed{};
  for (int s = count - 1; s >= 0; --s) {
    later[to_size(s)] = needed;
    if (program.stages[to_size(s)].zone < 0) needed = margins_of(reaches[to_size(s)], shape.axes);
    const Reach own = reach_of(program.stages[to_size(s)]);
    stage_reach = std::max({stage_reach, own.before[1], own.after[1], own.before[2], own.after[2]});
    for (const StageProgram::Result& result : program.stages[to_size(s)].results)
      last_writer[to_size(result.field)] = greater(last_writer[to_size(result.field)], s);
  }

  std::vector<int> newest(last_writer.size());
  const auto write = [&](int field, bool complete) {
    newest[to_size(field)] = static_cast<int>(versions.size());
    stages.back().writes.push_back(newest[to_size(field)]);
    versions.push_back({.field = field,
                        .lag = stages.back().lag,
                        .complete = complete,
                        .zone = program.zone_of_field(field)});
  };
  stages.push_back({-1, -1, 0, {}, {}, {}});
  for (int f = 0; f < shape.fields + shape.profiles; ++f) write(f, f < shape.fields);
  for (int number = 0; number < steps * count; ++number) {
    const int s = number % count;
    const std::vector<Line> lines = lines_of(program.stages[to_size(s)]);
    Stage stage{number / count, s, stages.back().lag, later[to_size(s)], {}, {}};
    for (const Line& line : lines) {
      stage.reads.push_back(newest[to_size(line.field)]);
      stage.lag = greater(stage.lag, versions[to_size(stage.reads.back())].lag + line.shift);
    }
    for (const Line& line : lines) {
      Version& version = versions[to_size(newest[to_size(line.field)])];
      // A profile along y or z is the same in all planes.
      if (line.field >= shape.fields && version.zone > 0) continue;
      version.planes = greater(version.planes, 1 + stage.lag - line.shift - version.lag);
    }
    stages.push_back(stage);
    for (const StageProgram::Result& result : program.stages[to_size(s)].results) {
      const int previous = newest[to_size(result.field)];
      const Version old = versions[to_size(previous)];
      write(result.field, result.field < shape.fields && last_writer[to_size(result.field)] == s);
      const Line oldest{result.field, stage.lag - old.lag - (old.planes - 1)};
      if (old.field == result.field && !reads_neighbours(program.stages[to_size(s)], oldest))
        versions.back().replaces = previous;
      versions.back().corrects = program.stages[to_size(s)].zone >= 0;
    }
  }
}

int Schedule::dense_slots(bool in_place) const {
  int sum = 0;
  for (const Version& version : versions) {
    if (version.zone < 0)
      sum += version.planes - int{version.corrects || (in_place && version.replaces >= 0)};
  }
  return sum;
}

}  // namespace lockstep::planes
