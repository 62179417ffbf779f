#include "model/multidim/cuts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "base/parallel.hpp"
#include "model/limits.hpp"
#include "model/math.hpp"

namespace lockstep::multidim {
namespace {

// A break at each cell of some ranges, and at the ends of the axis.
Breaks breaks_in(const Space& space, std::size_t axis, std::vector<Range> apart) {
  const Range all = space.axes[axis].cells;
  std::ranges::sort(apart, {}, &Range::begin);
  Breaks breaks{all.begin};
  for (Range cells : apart) {
    cells = cells.within(all);
    if (std::ssize(breaks) + cells.within({breaks.back(), all.end}).size() >
        limits::varying_cells) {
      throw space.problem->error(
          "grid",
          fmt::format("{} cells along {} differ from each other, and the limit is {:g}; use "
                      "layers or a coarser grid",
                      cells.size(), axis_names[axis], real(limits::varying_cells)));
    }
    for (Index cell = greater(cells.begin, breaks.back() + 1); cell <= cells.end; ++cell)
      breaks.push_back(cell);
  }
  if (breaks.back() < all.end) breaks.push_back(all.end);
  return breaks;
}

}  // namespace

Cuts::Cuts(Space space, Index margin, double shape_margin,
           const std::function<unsigned(const Segment&)>& varies)
    : space_(std::move(space)), shape_margin_(shape_margin) {
  std::array<std::vector<Range>, 3> apart;
  const auto set_apart = [&](double from, double to, Index by) {
    apart[0].push_back(Range{floor_index(from), ceil_index(to)}.widened(by));
  };
  unsigned anywhere = 0;
  const Domain& domain = space_.domain;
  for (const Segment& segment : domain.segments) {
    anywhere |= varies(segment);
    if (has_bit(varies(segment), 0)) set_apart(segment.from, segment.to, margin);
    if (domain.segments.size() == 1) continue;
    for (const double edge : {segment.from, segment.to}) set_apart(edge, edge, margin);
  }
  for (const Segment& shape : domain.shapes) {
    anywhere |= varies(shape);
    if (has_bit(varies(shape), 0)) set_apart(shape.from, shape.to, margin);
  }
  if (!space_.scene->empty()) {
    std::vector<Function::Interval> changes = space_.scene->changes_along_x();
    for (const double end : {0.0, real(domain.grid.cells)}) changes.emplace_back(end, end);
    for (const auto& [from, to] : changes) set_apart(from, to, ceil_index(shape_margin));
  }
  for (std::size_t a = 0; a < 3; ++a) {
    const Axis& axis = space_.axes[a];
    if (a > 0 && has_bit(anywhere, a)) apart[a].push_back(axis.cells);
    for (const Index wall : {Index{0}, axis.grid.cells}) {
      if (!axis.periodic) apart[a].push_back(Range{wall, wall}.widened(margin));
    }
    for (const std::size_t side : {0U, 1U}) {
      if (axis.damps_poles[side]) apart[a].push_back(axis.absorber(side).widened(1));
    }
    // Absorbers may be followed by ghost cells.
    apart[a].push_back({axis.live_end(), axis.live_end()});
    breaks_[a] = breaks_in(space_, a, std::move(apart[a]));
  }
  rows_ = planes() * (std::ssize(breaks_[1]) - 1) * (std::ssize(breaks_[2]) - 1);
  if (rows_ <= limits::formula_cells && !space_.scene->empty()) {
    std::atomic<Index> count = 0;
    parallel_for(planes(), [&](Index number) { count += std::ssize(plane(to_size(number)).zs); });
    rows_ = count;
  }
  if (rows_ <= limits::formula_cells) return;
  throw space_.problem->error(
      "grid",
      fmt::format("{} cells have materials of their own, and the limit is {:g}; use layers or a "
                  "coarser grid",
                  rows_, real(limits::formula_cells)));
}

Region Cuts::around(const Box& cells) const {
  Region region{{0, 0, 0}, {1, 1, 1}};
  for (std::size_t a = 0; a < space_.dimensions; ++a)
    region =
        region.with(a, real(cells[a].begin) - shape_margin_, real(cells[a].end) + shape_margin_);
  return region;
}

// Halves the cells along an axis until the shapes do not vary along each part, and appends the
// parts. `is_open` says that nothing varies along the last stretch, so an equal part may join it.
void Cuts::bisect(const Scene::Nearby& some, const Box& cells, std::size_t axis, Stretches& found,
                  bool& is_open) const {
  const Scene& scene = *space_.scene;
  const Region region = around(cells);
  Scene::Nearby own = scene.among(some, region);
  const bool varies = scene.varies_along(own, region, axis);
  if (varies && cells[axis].size() > 1) {
    for (const Index half : {0, 1}) {
      Box part = cells;
      part[axis] = cells[axis].share(half, 2);
      bisect(own, part, axis, found, is_open);
    }
    return;
  }
  if (varies || !is_open || found.back().second != own)
    found.emplace_back(cells[axis].begin, std::move(own));
  is_open = !varies;
}

// The shapes' stretches, cut further at the axis' own breaks.
Cuts::Stretches Cuts::stretches_of(const Scene::Nearby& some, const Box& cells,
                                   std::size_t axis) const {
  Stretches shapes, all;
  bool is_open = false;
  bisect(some, cells, axis, shapes, is_open);
  auto next = breaks_[axis].begin();
  for (std::size_t s = 0; s < shapes.size(); ++s) {
    all.push_back(shapes[s]);
    for (const Index end = s + 1 < shapes.size() ? shapes[s + 1].first : cells[axis].end;
         *next < end; ++next) {
      if (*next > shapes[s].first) all.emplace_back(*next, shapes[s].second);
    }
  }
  return all;
}

PlaneCuts Cuts::plane(std::size_t number) const {
  Box cells = space_.scheme_cells();
  cells[0] = {breaks_[0][number], breaks_[0][number] + 1};
  const Stretches lines = stretches_of(space_.scene->near(around(cells)), cells, 1);
  PlaneCuts cuts;
  for (const auto& [y, some] : lines) {
    cuts.ys.push_back(y);
    cuts.firsts.push_back(cuts.zs.size());
    if (some.solids.empty() || space_.dimensions == 2) {
      cuts.zs.insert(cuts.zs.end(), breaks_[2].begin(), breaks_[2].end() - 1);
      continue;
    }
    for (const auto& box : stretches_of(some, {cells[0], {y, y + 1}, cells[2]}, 2))
      cuts.zs.push_back(box.first);
  }
  cuts.ys.push_back(cells[1].end);
  cuts.firsts.push_back(cuts.zs.size());
  return cuts;
}

}  // namespace lockstep::multidim
