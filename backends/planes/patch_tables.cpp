#include "backends/planes/patch_tables.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"

namespace lockstep::planes {
namespace {

// Whether some cell of `held`, or the cell that it is an image of, lies in `cells`.
bool overlap(Range held, Range cells, Index period, bool periodic) {
  if (!periodic || cells.empty()) return !held.within(cells).empty();
  return wrap(cells.begin - held.begin, period) < held.size() ||
         wrap(held.begin - cells.begin, period) < cells.size();
}

std::array<Range, 2> pieces_of(const GappedRange& cells) {
  if (cells.gap.empty()) return {cells.all, {}};
  return {{{cells.all.begin, cells.gap.begin}, {cells.gap.end, cells.all.end}}};
}

// Where the cells that a block holds lie in a map. Those beyond a wall have its last entry.
std::vector<int> held_places(const Patch& patch, const PlaneLayout& layout) {
  std::vector<int> places;
  for (int row = patch.top; row < patch.top + layout.held_rows; ++row) {
    for (int column = patch.left; column < patch.left + layout.held_columns; ++column) {
      const bool inside = (layout.periodic[1] || Range{0, layout.rows}.contains(row)) &&
                          (layout.periodic[2] || Range{0, layout.columns}.contains(column));
      places.push_back(static_cast<int>(inside ? wrap(row, layout.rows) * layout.columns +
                                                     wrap(column, layout.columns)
                                               : layout.rows * layout.columns));
    }
  }
  return places;
}

// The row of coefficients that all of a block's entries have, or a NoUniformRow.
int common_row(std::span<const unsigned> entries, int columns) {
  const auto first = entries.first(to_size(columns));
  if (!std::equal(entries.begin() + columns, entries.end(), entries.begin()) ||
      std::ranges::any_of(first, [](unsigned entry) { return entry % 2 != 0; }))
    return MIXED_ROWS;
  return std::ranges::count(first, first[0]) == columns ? static_cast<int>(first[0] / 2)
                                                        : ROW_FOR_EACH_COLUMN;
}

}  // namespace

PatchTables::PatchTables(const PlaneLayout& layout, std::vector<double>& values)
    : patches(layout.patches), layout_(layout) {
  std::vector<PatchSource> all;
  for (const BoxSource& source : scheme_.box_sources) {
    const auto [planes, rows, columns] = in_kernel_order(source.cells, scheme_.axes());
    const auto strides = in_kernel_order(source.strides, scheme_.axes());
    all.push_back({planes.begin, planes.end, std::ssize(values), strides[0], strides[1], strides[2],
                   static_cast<int>(rows.begin), static_cast<int>(rows.end),
                   static_cast<int>(columns.begin), static_cast<int>(columns.end), source.field,
                   source.signal, source.signal_stride});
    values.insert(values.end(), source.weights.begin(), source.weights.end());
  }
  for (Patch& patch : patches) {
    patch.source_begin = static_cast<int>(sources.size());
    std::ranges::copy_if(all, std::back_inserter(sources), [&](const PatchSource& source) {
      return meets(patch, {source.row_begin, source.row_end},
                   {source.column_begin, source.column_end});
    });
    patch.source_end = static_cast<int>(sources.size());
    patch.tap_begin = static_cast<int>(taps.size());
    for (int number = 0; number < std::ssize(scheme_.taps); ++number) {
      const Tap& tap = scheme_.taps[to_size(number)];
      const auto row = static_cast<int>(tap.cell / layout.columns % layout.rows);
      const auto column = static_cast<int>(tap.cell % layout.columns);
      if (Range{patch.row_begin, patch.row_end}.contains(row) &&
          Range{patch.column_begin, patch.column_end}.contains(column))
        taps.push_back({scheme_.place_of(tap), row, column, tap.field, number});
    }
    patch.tap_end = static_cast<int>(taps.size());
  }
}

bool PatchTables::meets(const Patch& patch, Range rows, Range columns) const {
  return overlap(Range{0, layout_.held_rows}.shifted(patch.top), rows, layout_.rows,
                 layout_.periodic[1]) &&
         overlap(Range{0, layout_.held_columns}.shifted(patch.left), columns, layout_.columns,
                 layout_.periodic[2]);
}

int PatchTables::zones_met(const Patch& patch) const {
  int zones = 0;
  for (std::size_t z = 0; z < ZONES; ++z) {
    const auto sides = in_kernel_order(scheme_.zones[z].axes, scheme_.axes());
    for (const Range rows : pieces_of(sides[1])) {
      for (const Range columns : pieces_of(sides[2]))
        zones |= int{meets(patch, rows, columns)} << z;
    }
  }
  return zones;
}

std::vector<PatchPlane> PatchTables::planes_of(const Patch& patch, Range planes,
                                               const CoefficientMaps& maps) const {
  const auto own_sources =
      std::span(sources).first(to_size(patch.source_end)).subspan(to_size(patch.source_begin));
  const auto own_taps =
      std::span(taps).first(to_size(patch.tap_end)).subspan(to_size(patch.tap_begin));
  const int met = zones_met(patch);
  std::vector<PatchPlane> table(to_size(planes.size()));
  const std::vector<int> places = held_places(patch, layout_);
  std::vector<unsigned> entries(places.size());
  int common = MIXED_ROWS;
  for (std::size_t at = table.size(); at-- > 0;) {
    const Index plane = planes.begin + static_cast<Index>(at);
    const Index original = wrap(plane, scheme_.cells);
    bool same = at + 1 < table.size();
    if (!same || maps.map_numbers[at] != maps.map_numbers[at + 1]) {
      const unsigned* map = &maps.maps[to_size(maps.map_numbers[at] * (scheme_.plane() + 1))];
      for (std::size_t k = 0; k < places.size(); ++k)
        same &= std::exchange(entries[k], map[places[k]]) == map[places[k]];
      if (!same) common = common_row(entries, layout_.held_columns);
    }
    const auto drives = [&](const PatchSource& source) {
      return Range{source.plane_begin, source.plane_end}.contains(original);
    };
    const bool busy = std::ranges::any_of(own_sources, drives) ||
                      std::ranges::count(own_taps, plane, &PatchTap::plane) > 0;
    PatchPlane& own = table[at] = {busy ? SOURCE_OR_TAP : common, 1, 0};
    for (std::size_t z = 0; z < ZONES; ++z)
      own.zones |= met & int{scheme_.zones[z].axes[0].contains(original)} << z;
    // Cut cells count as lying at a wall, and there are none unless the rows are mixed.
    if (common != MIXED_ROWS) own.zones &= ~(1 << cut_zone);
    if (same && own.row == table[at + 1].row && own.zones == table[at + 1].zones)
      own.alike += lesser(table[at + 1].alike, 1 << 30);
  }
  return table;
}

std::vector<PatchPlane> PatchTables::describe_planes(Range planes, const CoefficientMaps& maps,
                                                     bool by_column) {
  struct Described {
    Patch patch;
    std::vector<PatchPlane> planes;
    Index slow_planes;
  };
  const auto is_slow = [&](const PatchPlane& own) {
    return own.row < (by_column ? ROW_FOR_EACH_COLUMN : 0) || own.zones != 0;
  };
  std::vector<Described> all(patches.size());
  parallel_for(std::ssize(patches), [&](Index p) {
    Described& own = all[to_size(p)];
    own.patch = patches[to_size(p)];
    own.planes = planes_of(own.patch, planes, maps);
    own.slow_planes = std::ranges::count_if(own.planes, is_slow);
  });
  const auto fast = std::stable_partition(all.begin(), all.end(), [&](const Described& own) {
    return 5 * own.slow_planes > planes.size();
  });
  slow_patches = static_cast<int>(fast - all.begin());
  std::vector<PatchPlane> table;
  table.reserve(all.size() * to_size(planes.size()));
  for (std::size_t p = 0; p < all.size(); ++p) {
    patches[p] = all[p].patch;
    table.insert(table.end(), all[p].planes.begin(), all[p].planes.end());
  }
  return table;
}

}  // namespace lockstep::planes
