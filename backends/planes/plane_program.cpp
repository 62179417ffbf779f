#include "backends/planes/plane_program.hpp"

#include <algorithm>

#include "backends/planes/coefficient_maps.hpp"
#include "backends/planes/instructions.hpp"
#include "backends/planes/patch_tables.hpp"
#include "backends/planes/rings.hpp"
#include "backends/planes/zones.hpp"
#include "backends/tiling/table_packer.hpp"
#include "base/error.hpp"
#include "equations/physics.hpp"

namespace lockstep::planes {
namespace {

std::optional<std::size_t> number_among_compiled(const Scheme& scheme) {
  if (!scheme.update.is_compiled_ahead()) return std::nullopt;
  const std::vector<Physics>& all = physics_compiled_ahead();
  const auto found = std::ranges::find(all, scheme.update.program().physics);
  return 2 * to_size(found - all.begin()) + (scheme.precision == Precision::f64 ? 0 : 1);
}

}  // namespace

PlaneProgram::PlaneProgram(Device& device, Queue& queue, const Subdomain& subdomain, Index fuse,
                           const Target& target)
    : device_(device),
      scheme_(*subdomain.scheme),
      target_(target),
      layout_(subdomain, fuse, target),
      compiled_number_(number_among_compiled(scheme_)) {
  const UpdateProgram& program = scheme_.update.program();
  CoefficientMaps maps(scheme_, subdomain.cells);
  PatchTables contents(layout_, maps.palette);
  const std::vector<int> zone_ranks = describe_zones(subdomain, maps.palette, launch_);
  const RingTables rings(program, layout_.schedule, target.in_place());
  const Instructions instructions(program);
  std::vector<int> run_ends, equal_rows;
  std::vector<PatchPlane> streamed;
  if (target.serial) {
    run_ends = maps.run_ends(layout_.rows, layout_.columns);
    equal_rows = maps.equal_rows(layout_.rows, layout_.columns);
  }
  if (target.streaming) {
    streamed = contents.describe_planes(subdomain.cells, maps, target.streaming->columns == 1);
    launch_.slow_patches = contents.slow_patches;
  }

  TablePacker packer;
  launch_.patches_at = packer.place(contents.patches);
  launch_.sources_at = packer.place(contents.sources);
  launch_.taps_at = packer.place(contents.taps);
  launch_.values_at = packer.place(maps.palette, precision());
  launch_.map_numbers_at = packer.place(maps.map_numbers);
  launch_.maps_at = packer.place(maps.maps);
  launch_.run_ends_at = packer.place(run_ends);
  launch_.equal_rows_at = packer.place(equal_rows);
  launch_.patch_planes_at = packer.place(streamed);
  launch_.zone_ranks_at = packer.place(zone_ranks);
  launch_.sweeps_at = packer.place(rings.sweeps);
  launch_.rings_at = packer.place(rings.rings);
  if (target.interprets) {
    launch_.instructions_at = packer.place(instructions.code);
    launch_.listings_at = packer.place(instructions.listings);
  }
  bytes_ = packer.bytes();
  tables_ = packer.upload(device, queue);

  launch_.planes = scheme_.cells;
  launch_.table_begin = subdomain.cells.begin;
  launch_.table_end = subdomain.cells.end;
  launch_.tap_every = static_cast<int>(lesser<Index>(scheme_.tap_every, layout_.depth));
  launch_.reach = layout_.schedule.reach;
  launch_.stages = static_cast<int>(program.stages.size());
  launch_.signals = scheme_.signals;
  launch_.taps = static_cast<int>(scheme_.taps.size());
  launch_.patches = static_cast<int>(layout_.patches.size());
  launch_.row_values = row_values(program.shape);
  launch_.rows = layout_.rows;
  launch_.columns = layout_.columns;
  launch_.plane_size = layout_.rows * layout_.columns;
  std::ranges::copy(layout_.periodic, launch_.periodic);
  launch_.wraps = scheme_.periodic && subdomain.whole;
  if (target.streaming) return;

  launch_.pitch = static_cast<int>(ceil_div(layout_.held_columns, LINE_VALUES)) * LINE_VALUES;
  // A ring's planes begin up to a cache line late.
  launch_.area = launch_.pitch * layout_.held_rows + LINE_VALUES;
  launch_.slots = rings.slots;
  launch_.dense_slots = layout_.schedule.dense_slots(target.in_place());
  launch_.lanes = layout_.rows == 1 ? threads() : lesser(threads(), 32);
  const Index row = target.serial ? interpreted_cells : threads();
  // The rings are followed by the interpreter's rows, or by room for a RowFunction to read.
  launch_.block_values = Index{launch_.slots} * launch_.area +
                         (target.interprets ? instructions.temporaries * row : Index{LINE_VALUES});
  // A block addresses its memory as if it held whole planes.
  if (launch_.block_values + Index{launch_.pitch} * (layout_.rows + layout_.held_rows) +
          layout_.columns >=
      Index{1} << 31) {
    throw RunError("the planes across x are too large for this update; make x the longest axis");
  }
}

std::vector<RowLoop> PlaneProgram::row_loops() const {
  std::vector<RowLoop> loops;
  for (const StageProgram& whole : scheme_.update.program().stages) {
    const std::vector<Line> lines = lines_of(whole);
    for (const StageProgram& stage : {whole.interior(), whole}) {
      RowLoop& loop = loops.emplace_back();
      if (stage.is_idle()) continue;
      loop.graph = stage.graph;
      for (int n = 0; n < std::ssize(stage.graph); ++n) {
        const GraphNode& node = stage.graph[to_size(n)];
        if (node.op == Op::field) {
          const Offset offset = in_kernel_order(node.offset, scheme_.axes());
          loop.leaves[n] = {2 + line_number(lines, node), offset[1] * launch_.pitch + offset[2]};
        } else if (arity(node.op) == 0) {
          loop.leaves[n] = {node.op == Op::signal ? 1 : 0, node.index, true};
        }
      }
      int ring = 2 + static_cast<int>(lines.size());
      for (const auto& result : stage.results)
        loop.results.emplace_back(result.node, RowPlace{ring++});
    }
  }
  return loops;
}

int PlaneProgram::threads() const {
  return target_.streaming ? target_.streaming->threads() : target_.serial ? 1 : target_.threads;
}

Index PlaneProgram::shared_bytes() const {
  return target_.streaming ? target_.streaming->shared_values * value_bytes(precision()) : 0;
}

PlaneLaunch PlaneProgram::prepare(const Pass& pass) const {
  const Advance& advance = pass.advances.front();
  PlaneLaunch launch = launch_;
  if (advance.region.empty()) return launch;
  launch.begin = advance.region.begin;
  launch.end = advance.region.end;
  const Index planes = advance.region.size();
  const Chunks chunks = layout_.chunks(planes, advance.steps.size(), launch.slow_patches);
  launch.chunk = chunks.fast;
  launch.slow_chunk = chunks.slow;
  launch.slow_chunks = static_cast<int>(ceil_div(planes, chunks.slow));
  launch.tiles = launch.blocks = chunks.tiles;
  if (!target_.streaming) {
    constexpr Index most_values = Index{1} << 25;
    launch.blocks = std::min(
        {launch.tiles, Index{layout_.concurrent_blocks}, 1 + most_values / launch.block_values});
  }
  launch.origin = advance.origin;
  launch.field_stride = pass.field_stride;
  launch.field_size = pass.field_stride * launch.plane_size;
  place_confined_fields(scheme_, launch);
  launch.steps = static_cast<int>(advance.steps.size());
  launch.signals_at = advance.signals_at;
  launch.samples_at = advance.samples_at;
  launch.first_sample =
      static_cast<int>(lesser<Index>(wrap(-advance.steps.begin, scheme_.tap_every), layout_.depth));
  return launch;
}

Buffer* PlaneProgram::block_memory(const PlaneLaunch& launch, Queue& queue,
                                   BlockMemory& memory) const {
  if (target_.streaming) return nullptr;
  const Index bytes = launch.blocks * launch.block_values * value_bytes(precision());
  if (memory.bytes < bytes) {
    queue.finish();  // its last launch may still use the smaller buffer
    memory = {device_.allocate(bytes), bytes};
  }
  return memory.buffer.get();
}

PlaneArguments PlaneProgram::arguments(const Pass& pass, Queue& queue, BlockMemory& memory,
                                       Byte* (*address)(const Buffer*)) const {
  const PlaneLaunch launch = prepare(pass);
  return {launch,
          address(tables_.get()),
          address(pass.in),
          address(pass.out),
          address(pass.signals),
          address(pass.samples),
          address(block_memory(launch, queue, memory))};
}

}  // namespace lockstep::planes
