#include "model/multidim/row_table.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace lockstep::multidim {
namespace {

// The stretches, by their numbers, that hold some of `cells`.
Range stretches_in(const Breaks& breaks, Range cells) {
  if (cells.empty()) return {};
  return {std::ranges::upper_bound(breaks, cells.begin) - breaks.begin() - 1,
          std::ranges::lower_bound(breaks, cells.end) - breaks.begin()};
}

Range stretch(const Breaks& breaks, Index number) {
  return {breaks[to_size(number)], breaks[to_size(number + 1)]};
}

}  // namespace

RowTable::RowTable(std::shared_ptr<const Cuts> cuts, int width, PlaneMaker make_plane)
    : cuts_(std::move(cuts)), width_(to_size(width)), make_plane_(std::move(make_plane)) {}

RowTable::PlanePtr RowTable::plane(std::size_t number) const {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = kept_.find(number); found != kept_.end()) return found->second;
  }
  const auto made = std::make_shared<Plane>(Plane{cuts_->plane(number), {}});
  std::vector<Cell> cells;
  for (std::size_t j = 0; j + 1 < made->ys.size(); ++j) {
    for (std::size_t box = made->firsts[j]; box < made->firsts[j + 1]; ++box)
      cells.push_back({cuts_->breaks(0)[number], made->ys[j], made->zs[box]});
  }
  made->rows = make_plane_(cells);
  // A large grid may keep as many values as it has cells.
  const Index cells_in_all =
      cuts_->breaks(0).back() * cuts_->breaks(1).back() * cuts_->breaks(2).back();
  const std::size_t most_values = to_size(std::clamp(cells_in_all, Index{1} << 25, Index{1} << 27));
  const std::lock_guard lock(mutex_);
  if (!kept_.contains(number)) kept_values_ += made->rows.size();
  // Planes are mostly read in order, so the farthest is the least likely to be read soon.
  while (kept_values_ > most_values && kept_.size() > 4) {
    const bool first_is_farther = kept_.begin()->first + kept_.rbegin()->first < 2 * number;
    const auto farthest = first_is_farther ? kept_.begin() : std::prev(kept_.end());
    kept_values_ -= farthest->second->rows.size();
    kept_.erase(farthest);
  }
  return kept_[number] = made;
}

Range RowTable::box_of(const Plane& plane, Index stretch, std::size_t box) const {
  const bool is_last = box + 1 == plane.firsts[to_size(stretch + 1)];
  return {plane.zs[box], is_last ? cuts_->breaks(2).back() : plane.zs[box + 1]};
}

void RowTable::prepare(Range planes) const {
  const Range is = stretches_in(cuts_->breaks(0), planes);
  for (Index i = is.begin; i < is.end; ++i) plane(to_size(i));
}

void RowTable::for_each(const Box& cells, const Visitor& visit) const {
  const Range is = cells[2].empty() ? Range{} : stretches_in(cuts_->breaks(0), cells[0]);
  for (Index i = is.begin; i < is.end; ++i) {
    const PlanePtr own = plane(to_size(i));
    const Range js = stretches_in(own->ys, cells[1]);
    for (Index j = js.begin; j < js.end; ++j) {
      const Index* zs = own->zs.data();
      const Index* end = zs + own->firsts[to_size(j + 1)];
      for (const Index* z = std::upper_bound(zs + own->firsts[to_size(j)], end, cells[2].begin) - 1;
           z != end && *z < cells[2].end; ++z) {
        visit({stretch(cuts_->breaks(0), i).within(cells[0]), stretch(own->ys, j).within(cells[1]),
               box_of(*own, j, to_size(z - zs)).within(cells[2])},
              &own->rows[to_size(z - zs) * width_]);
      }
    }
  }
}

std::vector<double> RowTable::row(const Cell& cell) const {
  std::vector<double> values;
  for_each(multidim::box_of(cell),
           [&](const Box&, const double* row) { values.assign(row, row + width_); });
  return values;
}

void RowTable::visit_planes(Range planes, int coefficients,
                            const std::function<void(const double*, double*)>& convert,
                            const PlaneVisitor& visit) const {
  const Breaks& xs = cuts_->breaks(0);
  const Range wanted = planes.shifted(xs.front());
  const Range is = stretches_in(xs, wanted);
  const auto width = to_size(coefficients);
  for (Index i = is.begin; i < is.end; ++i) {
    const PlanePtr own = plane(to_size(i));
    std::vector<double> values(own->zs.size() * width);
    parallel_blocks(std::ssize(own->zs), 256, [&](Range boxes) {
      for (auto box = to_size(boxes.begin); box < to_size(boxes.end); ++box)
        convert(&own->rows[box * width_], &values[box * width]);
    });
    RunLengthRows runs(coefficients, 0);
    for (Index j = 0; j + 1 < std::ssize(own->ys); ++j) {
      for (Index y = 0; y < stretch(own->ys, j).size(); ++y) {
        for (std::size_t box = own->firsts[to_size(j)]; box < own->firsts[to_size(j + 1)]; ++box)
          runs.append(box_of(*own, j, box).size(), std::span(values).subspan(box * width, width));
      }
    }
    visit(stretch(xs, i).within(wanted).shifted(-xs.front()), runs);
  }
}

}  // namespace lockstep::multidim
