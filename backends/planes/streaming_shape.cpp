#include "backends/planes/streaming_shape.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "backends/planes/schedule.hpp"
#include "backends/planes/streaming.hpp"

namespace lockstep::planes {
namespace {

// The time of an update, in operations. It is infinite if the halos leave too little of a patch.
double cost_of(const Update& update, int bytes, const Schedule& schedule,
               const StreamingShape& shape) {
  const auto useful = [&](std::size_t axis, int cells) {
    const int halo = shape.depth * (schedule.reach.before[axis] + schedule.reach.after[axis]);
    return greater(0.0, 1 - real(halo) / cells);
  };
  const double share = useful(1, shape.warps * shape.rows) * useful(2, 32 * shape.columns);
  if (share < 0.25) return std::numeric_limits<double>::infinity();
  const UpdateShape size = shape_of(update);
  const double exchanges =
      size.dense() * (2.0 / shape.columns + (size.axes == 3 ? 3.0 / shape.rows : 0));
  const double arithmetic = size.code_size + exchanges;
  // In the time that a value is loaded and stored, the GPU does about so many operations on one.
  const double memory = size.dense() * (bytes == 8 ? 94.0 : 72.0) / shape.depth;
  // A third warp for each scheduler hides more of the waiting at barriers.
  const double waiting = shape.warps > 8 ? 0.9 : 1;
  return waiting * (greater(arithmetic, memory) + 0.5 * lesser(arithmetic, memory)) / share;
}

// About so many for each thread. A shape that needs more than a thread has runs at half the speed.
int registers_of(const UpdateProgram& program, int bytes, const Schedule& schedule,
                 const StreamingShape& shape) {
  const UpdateShape& size = program.shape;
  int values = 3 * size.dense();  // of a cell: being loaded, read and written
  for (const Schedule::Version& version : schedule.versions)
    values += version.zone < 0 ? version.planes - 1 : 0;
  if (size.profiles > 0) {
    // An absorber's loop holds its fields for each step, and its profiles.
    const auto fields = std::ranges::count(program.zones, y_zone) - absorber_profiles;
    values += static_cast<int>(fields) * shape.depth + absorber_profiles;
  }
  std::set<int> held;  // the coefficients of a settled loop
  for (const StageProgram& stage : program.stages) {
    for (const StageProgram inner = stage.interior(); const GraphNode& node : inner.graph) {
      if (node.op == Op::coefficient && stage.zone < 0) held.insert(node.index);
    }
  }
  const int for_addresses = 40 + 4 * lesser(size.dense(), 6);
  // Light in open space in f64 would otherwise get one step a pass, which costs more than a few
  // spills.
  const int spilled = size.profiles > 0 && bytes == 8 && shape.depth == 2 ? 12 : 0;
  return (values * shape.rows * shape.columns + static_cast<int>(held.size())) * bytes / 4 +
         for_addresses - spilled;
}

// All shapes of one depth, before their registers and their shared memory are known.
std::vector<StreamingShape> candidates(const UpdateShape& size, int depth,
                                       const BlockLimits& limits) {
  std::vector<StreamingShape> shapes;
  for (int cells = 1; cells <= limits.cells; cells += size.axes == 2 ? cells : 1) {
    if (size.axes == 2) shapes.push_back({1, 1, cells, depth, limits.shuffles});
    // In 3D, a thread with one column has one row of coefficients at the walls across z, too.
    for (const int warps : {8, 12}) {
      if (size.axes == 3) shapes.push_back({warps, cells, 1, depth, limits.shuffles});
    }
  }
  std::erase_if(shapes,
                [&](const StreamingShape& shape) { return shape.threads() > limits.threads; });
  return shapes;
}

}  // namespace

std::optional<StreamingShape> streaming_shape(const Update& update, Precision precision,
                                              const BlockLimits& limits) {
  // More than this takes too long to compile, and no longer fits the cache of instructions.
  constexpr int most_nodes = 2400;
  const UpdateProgram& program = update.program();
  const UpdateShape& size = program.shape;
  const auto bytes = static_cast<int>(value_bytes(precision));
  if (size.dense() > 32) return std::nullopt;
  int nodes = 0;
  for (const StageProgram& stage : program.stages) nodes += static_cast<int>(stage.graph.size());

  std::multimap<double, StreamingShape> ranked;
  const int deepest = lesser(limits.depth, size.axes == 3 ? 4 : program.zones.empty() ? 8 : 6);
  for (int depth = 1; depth <= deepest && depth * nodes <= most_nodes; ++depth) {
    // Monitors sample at multiples of 12 steps, which should not cut passes short.
    if (!program.zones.empty() && 12 % depth != 0) continue;
    const Schedule schedule(program, depth);
    for (StreamingShape shape : candidates(size, depth, limits)) {
      const int registers = registers_of(program, bytes, schedule, shape);
      const double cost = cost_of(update, bytes, schedule, shape);
      // Each of a multiprocessor's four schedulers has 512 registers for each lane of its warps.
      shape.blocks = 4 * (512 / registers) / shape.warps;
      if (std::isfinite(cost) && registers < 256 && shape.blocks > 0 &&
          depth * nodes * shape.rows * shape.columns <= most_nodes)
        ranked.emplace(cost, shape);
    }
  }
  for (auto [cost, shape] : ranked) {
    for (shape.buffers = 2; shape.buffers > 0; --shape.buffers) {
      shape.shared_values = shared_values_of(update, shape);
      if (shape.shared_values * bytes <= limits.shared_bytes) return shape;
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::planes
