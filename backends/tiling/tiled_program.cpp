#include "backends/tiling/tiled_program.hpp"

#include <algorithm>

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

Job job_of(const Piece& piece, const Leg& leg) {
  const Scheme& scheme = *piece.scheme;
  constexpr Index far = Index{1} << 62;
  return {.begin = leg.region.begin,
          .end = leg.region.end,
          .real_begin = scheme.periodic ? -far : 0,
          .real_end = scheme.periodic ? far : scheme.cells,
          .origin = leg.origin,
          .ring = scheme.periodic && piece.whole ? scheme.cells : 0,
          .steps = leg.steps.size(),
          .signals_at = leg.signals_at,
          .signals = scheme.signals,
          .samples_at = leg.samples_at,
          .taps = std::ssize(scheme.taps),
          .tap_every = scheme.tap_every,
          .first_sample = wrap(-leg.steps.begin, scheme.tap_every)};
}

}  // namespace

TiledProgram::TiledProgram(Device& device, Queue& queue, std::span<const Piece> pieces, Index fuse,
                           const TileShape& shape)
    : pieces_(pieces.begin(), pieces.end()) {
  Plan plan = plan_tiles(pieces, fuse, shape);
  depth_ = plan.depth;
  plain_ = plan.plain;
  resident_width_ = plan.resident ? plan.widest_general : 0;
  general_ = cells_of(plan.general);
  uniform_ = cells_of(plan.uniform);

  std::vector<Tile>& tiles = plan.general;
  tiles.insert(tiles.end(), plan.uniform.begin(), plan.uniform.end());
  std::vector<float> rounded;
  if (precision() == Precision::f32) {
    rounded.reserve(plan.values.size());
    for (const double value : plan.values) rounded.push_back(static_cast<float>(value));
  }

  std::vector<std::pair<Index, std::span<const std::byte>>> parts;
  const auto place = [&](const auto& table) {
    const auto bytes = std::as_bytes(std::span(table));
    parts.emplace_back(bytes_, bytes);
    bytes_ += ceil_div(std::ssize(bytes), 64) * 64;
    return parts.back().first;
  };
  place(tiles);
  layout_.starts_at = place(plan.starts);
  layout_.values_at = rounded.empty() ? place(plan.values) : place(rounded);
  layout_.sources_at = place(plan.sources);
  layout_.taps_at = place(plan.taps);
  layout_.jobs_at = bytes_;
  layout_.batched = pieces.size() > 1;
  if (layout_.batched) bytes_ += std::ssize(pieces) * Index{sizeof(Job)};

  tables_ = device.allocate(bytes_);
  for (const auto& [at, bytes] : parts) {
    if (!bytes.empty()) queue.upload(*tables_, at, bytes);
  }
  queue.finish();
}

Launch TiledProgram::prepare(const Pass& pass, Queue& queue) const {
  Launch launch = layout_;
  launch.plane = pass.plane;
  Range general{0, std::ssize(general_)};
  Range uniform{0, std::ssize(uniform_)};
  if (launch.batched) {
    std::vector<Job> jobs(pieces_.size());
    std::transform(pieces_.begin(), pieces_.end(), pass.legs.begin(), jobs.begin(), job_of);
    queue.upload(*tables_, launch.jobs_at, std::as_bytes(std::span(jobs)));
    queue.finish();
  } else {
    const Leg& leg = pass.legs.front();
    launch.job = job_of(pieces_.front(), leg);
    general = touching(general_, leg.region);
    uniform = touching(uniform_, leg.region);
  }
  launch.first_general = general.begin;
  launch.generals = general.size();
  launch.first_uniform = std::ssize(general_) + uniform.begin;
  launch.tiles = general.size() + uniform.size();
  return launch;
}

}  // namespace lockstep
