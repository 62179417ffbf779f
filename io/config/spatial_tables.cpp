#include "io/config/spatial_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/grid/domain.hpp"
#include "model/math.hpp"

namespace lockstep::config {
namespace {

using Stretch = Function::Interval;

void sample_cells(const ListedStart& values, const std::vector<Grid>& axes, const Points& at,
                  std::span<double> out) {
  const auto cell_at = [&](std::size_t point) {
    Index cell = 0;
    for (std::size_t a = 0; a < axes.size(); ++a) {
      const Grid& grid = axes[a];
      const Index cells = axes.size() == 1 ? values.size : grid.cells;
      cell = cell * cells + floor_index(std::clamp((at[a][point] - grid.origin) / grid.spacing, 0.0,
                                                   real(cells - 1)));
    }
    return cell;
  };
  // Points mostly come in order, so one read of the file serves many.
  std::vector<double> block;
  Index first = 0;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const Index cell = cell_at(i);
    if (cell < first || cell >= first + std::ssize(block)) {
      first = cell;
      block.resize(to_size(
          std::min({values.size - first, static_cast<Index>(out.size() - i), Index{4096}})));
      values.read(first, block);
    }
    out[i] = block[to_size(cell - first)];
  }
}

// The stretch of x that each material and each source spans, by its key.
std::map<std::string, Stretch> stretches_of(const Problem& problem, const Domain& domain) {
  std::map<std::string, Stretch> stretches;
  for (const Segment& segment : domain.segments) {
    if (!segment.material) continue;
    const Stretch own{domain.x_at(segment.from), domain.x_at(segment.to)};
    stretches.emplace(segment.material->key, own).first->second.second = own.second;
  }
  for (const Excitation& source : problem.sources) {
    const auto& [x, from, to, across] = source.place;
    stretches[source.key] = {x.value_or(from.value_or(0)), x.value_or(to.value_or(0))};
  }
  return stretches;
}

// The cells that the config states, without those that a spectrum adds on either side.
Grid stated_grid(const Problem& problem, const Domain& domain) {
  if (!problem.spectrum || !problem.across.empty()) return domain.grid;
  const double spacing = domain.grid.spacing;
  const double length = domain.x_at(domain.segments.back().from) - problem.grid.origin;
  return {ceil_index(snapped_count(length / spacing)), problem.grid.origin, spacing};
}

// Values may be given for the whole grid, or for just the cells of their layer or source.
Grid cells_of(const ConfigNode& setting, const Grid& grid, Stretch stretch) {
  const ListedStart& values = setting.data->cells;
  if (values.size == grid.cells) return grid;
  const double own = snapped_count((stretch.second - stretch.first) / grid.spacing);
  if (real(values.size) == own) return {values.size, stretch.first, grid.spacing};
  throw setting.error(fmt::format(
      "{} has {} values, but the grid has {} cells{}; give a value for each cell, or a CSV of "
      "positions and values",
      values.name, values.size, grid.cells,
      own == real(grid.cells) ? "" : fmt::format(", and this stretch of it {:g}", own)));
}

// In two and three dimensions, values are given for the whole grid.
std::vector<Grid> cells_of(const ConfigNode& setting, std::vector<Grid> axes) {
  const ListedStart& values = setting.data->cells;
  const std::vector<Index> shape = shape_of(axes);
  if (values.shape == shape) return axes;
  throw setting.error(
      fmt::format("{} has {} values, but the grid has {} cells; give an array of that shape",
                  values.name, values.shape_text(), fmt::join(shape, " x ")));
}

}  // namespace

Function SpatialTables::function(const ConfigNode& setting) {
  if (setting.data->table.measured()) {
    uses_.push_back({&setting, nullptr});
    return setting.data->table;
  }
  const auto axes = std::make_shared<std::vector<Grid>>();
  uses_.push_back({&setting, axes});
  const auto sample = [data = setting.data, axes](const Points& at, std::span<double> out) {
    sample_cells(data->cells, *axes, at, out);
  };
  if (axes_ > 1)
    return Function(
        Function::Definition{.sampler = {}, .in_space = sample, .axes = (1U << axes_) - 1});
  return Function(
      [sample](std::span<const double> at, std::span<double> out) { sample({at}, out); });
}

void SpatialTables::place(Problem& problem) {
  if (uses_.empty()) return;
  const Domain domain =
      problem.spectrum && axes_ == 1 ? lay_out_spectrum(problem, 0) : lay_out(problem);
  const Grid grid = stated_grid(problem, domain);
  const std::map<std::string, Stretch> stretches = stretches_of(problem, domain);
  for (const auto& [setting, cells] : uses_) {
    const ConfigNode* owner = setting->parent;
    while (owner && !stretches.contains(owner->path())) owner = owner->parent;
    // A background that layers hide may still lend them its properties, but a hidden layer is idle.
    const Stretch stretch =
        owner ? stretches.at(owner->path()) : Stretch{grid.origin, grid.face(grid.cells)};
    const bool is_idle = !owner && setting->path().starts_with("layers.");
    if (cells) {
      *cells = axes_ > 1 ? cells_of(*setting, lay_out_axes(problem, domain))
                         : std::vector{is_idle ? grid : cells_of(*setting, grid, stretch)};
    }
    if (cells || is_idle) continue;
    // A table of the cells' centres covers the cells.
    const double slack = 0.501 * grid.spacing;
    const auto [first, last] = setting->data->table.measured().value_or(stretch);
    if (first <= stretch.first + slack && last >= stretch.second - slack) continue;
    problem.warnings.push_back(problem.about(
        setting->path(),
        fmt::format(
            "the table covers x = {:g} to {:g}, but is used from {:g} to {:g}, and beyond it its "
            "end values "
            "hold; extend it, or check its unit and that its positions are those of the grid",
            first, last, stretch.first, stretch.second)));
  }
}

}  // namespace lockstep::config
