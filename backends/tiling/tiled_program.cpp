#include "backends/tiling/tiled_program.hpp"

#include <algorithm>

#include "backends/tiling/table_packer.hpp"

namespace lockstep {
namespace {

std::vector<Range> cells_of(const std::vector<Tile>& tiles) {
  std::vector<Range> cells;
  cells.reserve(tiles.size());
  for (const Tile& tile : tiles) cells.push_back({tile.begin, tile.end});
  return cells;
}

// Which of these sorted tiles touch the region.
Range touching(const std::vector<Range>& tiles, Range region) {
  if (region.empty()) return {};
  const auto first = std::partition_point(tiles.begin(), tiles.end(),
                                          [&](Range tile) { return tile.end <= region.begin; });
  const auto last =
      std::partition_point(first, tiles.end(), [&](Range tile) { return tile.begin < region.end; });
  return {first - tiles.begin(), last - tiles.begin()};
}

DeviceAdvance device_advance(const Subdomain& subdomain, const Advance& advance) {
  const Scheme& scheme = *subdomain.scheme;
  constexpr Index far = Index{1} << 62;
  return {.begin = advance.region.begin,
          .end = advance.region.end,
          .grid_begin = scheme.periodic ? -far : 0,
          .grid_end = scheme.periodic ? far : scheme.cells,
          .origin = advance.origin,
          .period = scheme.periodic && subdomain.whole ? scheme.cells : 0,
          .steps = advance.steps.size(),
          .signals_at = advance.signals_at,
          .signals = scheme.signals,
          .samples_at = advance.samples_at,
          .taps = std::ssize(scheme.taps),
          .tap_every = scheme.tap_every,
          .first_sample = wrap(-advance.steps.begin, scheme.tap_every)};
}

}  // namespace

TiledProgram::TiledProgram(Device& device, Queue& queue, std::span<const Subdomain> subdomains,
                           Index fuse, const TileShape& shape)
    : subdomains_(subdomains.begin(), subdomains.end()), shape_(shape) {
  TilePlan plan = plan_tiles(subdomains, fuse, shape);
  depth_ = plan.depth;
  plain_ = plan.plain;
  fitted_width_ = plan.resident || plan.narrow ? plan.widest_general : 0;
  general_ = cells_of(plan.general);
  uniform_ = cells_of(plan.uniform);

  std::vector<Tile>& tiles = plan.general;
  tiles.insert(tiles.end(), plan.uniform.begin(), plan.uniform.end());

  TablePacker packer;
  packer.place(tiles);
  layout_.starts_at = packer.place(plan.starts);
  layout_.values_at = packer.place(plan.values, precision());
  layout_.sources_at = packer.place(plan.sources);
  layout_.taps_at = packer.place(plan.taps);
  layout_.batched = subdomains.size() > 1;
  layout_.advances_at =
      packer.reserve(layout_.batched ? std::ssize(subdomains) * Index{sizeof(DeviceAdvance)} : 0);
  bytes_ = packer.bytes();
  tables_ = packer.upload(device, queue);
}

std::vector<Index> TiledProgram::tile_widths() const {
  if (plain_) return {shape_.plain};
  std::vector<Index> widths{
      shape_.per_thread, shape_.per_warp, shape_.multiprocessors > 0 ? shape_.general / 2 : 0,
      shape_.general,    shape_.uniform,  shape_.resident};
  std::erase(widths, 0);
  return widths;
}

LaunchParameters TiledProgram::prepare(const Pass& pass, Queue& queue) const {
  LaunchParameters launch = layout_;
  launch.field_stride = pass.field_stride;
  Range general{0, std::ssize(general_)};
  Range uniform{0, std::ssize(uniform_)};
  if (launch.batched) {
    std::vector<DeviceAdvance> advances(subdomains_.size());
    std::transform(subdomains_.begin(), subdomains_.end(), pass.advances.begin(), advances.begin(),
                   device_advance);
    queue.upload(*tables_, launch.advances_at, std::as_bytes(std::span(advances)));
    queue.finish();
  } else {
    const Advance& advance = pass.advances.front();
    launch.advance = device_advance(subdomains_.front(), advance);
    general = touching(general_, advance.region);
    uniform = touching(uniform_, advance.region);
  }
  launch.first_general = general.begin;
  launch.general_tiles = general.size();
  launch.first_uniform = std::ssize(general_) + uniform.begin;
  launch.tiles = general.size() + uniform.size();
  return launch;
}

}  // namespace lockstep
