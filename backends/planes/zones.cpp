#include "backends/planes/zones.hpp"

#include "equations/program.hpp"

namespace lockstep::planes {
namespace {

static_assert(ZONES == zone_count);

ZoneSide side_of(const GappedRange& cells) {
  const Range gap = cells.gap.empty() ? Range{cells.all.end, cells.all.end} : cells.gap;
  return {static_cast<int>(cells.all.begin), static_cast<int>(gap.begin), static_cast<int>(gap.end),
          static_cast<int>(cells.all.end)};
}

}  // namespace

std::vector<int> describe_zones(const Subdomain& subdomain, std::vector<double>& values,
                                PlaneLaunch& launch) {
  const Scheme& scheme = *subdomain.scheme;
  const UpdateProgram& program = scheme.update.program();
  launch.fields = program.shape.fields;
  launch.row_axis = in_kernel_order(std::array{0, 1, 2}, scheme.axes())[1];
  if (program.zones.empty()) return {};

  const Range planes = subdomain.cells;
  std::vector<int> ranks(to_size(planes.size() * ZONES), -1);
  for (std::size_t z = 0; z < ZONES; ++z) {
    const Zone& zone = scheme.zones[z];
    const auto sides = in_kernel_order(zone.axes, scheme.axes());
    KernelZone& own = launch.zones[z];
    own.rows = side_of(sides[1]);
    own.columns = side_of(sides[2]);
    own.width = static_cast<int>(sides[2].size());
    own.area = static_cast<int>(zone.plane());
    int rank = 0;
    for (Index plane = planes.begin; own.area > 0 && plane < planes.end; ++plane) {
      if (zone.axes[0].contains(wrap(plane, scheme.cells)))
        ranks[to_size((plane - planes.begin) * ZONES) + z] = rank++;
    }
  }
  int field = program.shape.fields;
  for (const std::vector<double>& profile : scheme.profiles) {
    const int z = program.zone_of_field(field);
    KernelZone& own = launch.zones[z];
    own.profile_stride = std::ssize(profile);
    own.profiles_at = std::ssize(values) - field++ * own.profile_stride +
                      (z == 0 ? scheme.zones[0].axes[0].rank_of(planes.begin) : 0);
    values.insert(values.end(), profile.begin(), profile.end());
  }
  return ranks;
}

void place_confined_fields(const Scheme& scheme, PlaneLaunch& launch) {
  const StateLayout layout(scheme, Range{0, launch.field_stride}.shifted(-launch.origin));
  Index position = layout.dense * layout.count(0, layout.cells);
  for (int field = layout.dense; field < layout.fields; ++field) {
    const Zone& zone = scheme.zone_of_field(field);
    KernelZone& own = launch.zones[scheme.update.program().zone_of_field(field)];
    const Index skipped =
        scheme.plane_rank(zone, launch.table_begin) - scheme.plane_rank(zone, layout.cells.begin);
    own.field_stride = layout.count(field, layout.cells);
    own.fields_at = position + skipped * own.area - field * own.field_stride;
    position += own.field_stride;
  }
}

}  // namespace lockstep::planes
