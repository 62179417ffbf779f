#include "backends/tiling/planner.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.hpp"

namespace lockstep {
namespace {

// The cells that must be computed to write `cells`. Past a wall, one reach of zeros is enough.
Range span_of(const Scheme& scheme, Range cells, Index halo, Index reach) {
  const Range span = cells.widened(halo);
  return scheme.periodic ? span : span.within(scheme.all().widened(reach));
}

// With these depths, the step counts that people choose fill their passes.
constexpr std::array depths{2.,  4.,   5.,   8.,   10.,  20.,  25., 40.,
                            50., 100., 125., 200., 250., 334., 500.};

// Halo work grows with the depth and memory traffic falls with it; this balances the two.
Index best_depth(const Update& update, Index width, double load_cost) {
  const UpdateShape shape = shape_of(update);
  const double steps_lost = load_cost * shape.fields / operations_per_update(update);
  const double ideal = std::sqrt(steps_lost * static_cast<double>(width) / (2 * shape.reach));
  return static_cast<Index>(
      *std::min_element(depths.begin(), depths.end(), [&](double a, double b) {
        return std::abs(std::log(a / ideal)) < std::abs(std::log(b / ideal));
      }));
}

// This is judged from a few samples, since a wrong guess costs only a little speed.
bool mostly_uniform(const Subdomain& subdomain, Index width) {
  const Range real = subdomain.cells.within(subdomain.scheme->all());
  constexpr Index samples = 5;
  Index uniform = 0;
  for (Index k = 0; k < samples && real.size() >= 2 * width; ++k) {
    const Index first = real.begin + (real.size() - width) * (2 * k + 1) / (2 * samples);
    uniform += subdomain.scheme->coefficients({first, first + width}).size() == 1;
  }
  return 2 * uniform > samples;
}

// The sources within `cells`, images included, cut wherever any of them begins or ends.
std::vector<Source> aligned_sources(const Scheme& scheme, Range cells) {
  std::vector<Source> whole;
  std::vector<Index> cuts;
  const Range real = scheme.periodic ? cells : cells.within(scheme.all());
  for (Index image = real.begin - wrap(real.begin, scheme.cells); image < real.end;
       image += scheme.cells) {
    for (Source source : scheme.sources) {
      source.cells = source.cells.shifted(image).within(real);
      if (source.cells.empty()) continue;
      whole.push_back(source);
      cuts.insert(cuts.end(), {source.cells.begin, source.cells.end});
    }
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());

  std::vector<Source> aligned;
  for (const Source& source : whole) {
    for (auto cut = std::lower_bound(cuts.begin(), cuts.end(), source.cells.begin);
         *cut < source.cells.end; ++cut) {
      aligned.push_back({{cut[0], cut[1]}, source.field, source.signal, source.weight});
    }
  }
  // The sort is stable because the order of the sources in a cell decides its bits.
  std::stable_sort(aligned.begin(), aligned.end(),
                   [](const Source& a, const Source& b) { return a.cells.begin < b.cells.begin; });
  return aligned;
}

std::vector<TileTap> sorted_taps(const Scheme& scheme, Range cells) {
  std::vector<TileTap> taps;
  Index column = 0;
  for (const Tap& tap : scheme.taps) {
    if (cells.contains(tap.cell)) taps.push_back({tap.cell, tap.field, column});
    ++column;
  }
  std::sort(taps.begin(), taps.end(),
            [](const TileTap& a, const TileTap& b) { return a.cell < b.cell; });
  return taps;
}

template <class Item, class Before>
Index count_before(const std::vector<Item>& items, const Before& before) {
  return std::partition_point(items.begin(), items.end(), before) - items.begin();
}

// One subdomain's tables, before they are joined with the others'.
struct SubdomainTables {
  RunLengthRows runs{0, 0};
  std::vector<Source> sources;
  std::vector<TileTap> taps;

  // Each thread of a tile has `width` cells of its span, or all if that is 0.
  Index most_taps_in_a_thread(Range span, Index width) const {
    const auto thread_of = [&](const TileTap& tap) {
      return width > 0 ? (tap.cell - span.begin) / width : 0;
    };
    Index most = 0;
    auto first = std::ranges::lower_bound(taps, span.begin, {}, &TileTap::cell);
    for (auto tap = first; tap != taps.end() && tap->cell < span.end; ++tap) {
      if (thread_of(*tap) != thread_of(*first)) first = tap;
      most = greater<Index>(most, tap - first + 1);
    }
    return most;
  }

  // The stretches of `cells`, at least `least` long, that uniform tiles can write.
  std::vector<Range> uniform_stretches(Range cells, Index halo, Index least) const {
    std::vector<Range> busy;
    busy.reserve(sources.size() + taps.size());
    for (const Source& source : sources) busy.push_back(source.cells.widened(halo));
    for (const TileTap& tap : taps) busy.push_back({tap.cell, tap.cell + 1});
    std::sort(busy.begin(), busy.end(), [](Range a, Range b) { return a.begin < b.begin; });

    std::vector<Range> stretches;
    auto next = busy.begin();
    Index free_from = cells.begin;
    const auto keep = [&](Range stretch) {
      if (stretch.size() >= least) stretches.push_back(stretch);
    };
    for (Index run = 0; run < runs.size(); ++run) {
      const Range inner = runs.cells(run).widened(-halo).within(cells);
      if (inner.size() < least) continue;
      for (; next != busy.end() && next->begin < inner.end; ++next) {
        keep(inner.within({free_from, next->begin}));
        free_from = std::max(free_from, next->end);
      }
      keep(inner.within({free_from, inner.end}));
    }
    return stretches;
  }
};

class Planner {
 public:
  Planner(std::span<const Subdomain> subdomains, Index fuse, const TileShape& shape)
      : subdomains_(subdomains),
        shape_(shape),
        update_(subdomains.front().scheme->update),
        reach_(shape_of(update_).reach) {
    plan_.plain = fuse == 1;
    if (fuse > 0 || !choose_narrow_tiles()) choose_depth(fuse);
  }

  TilePlan plan() && {
    std::vector<SubdomainTables> tables(subdomains_.size());
    parallel_for(std::ssize(subdomains_), [&](Index p) {
      const Subdomain& subdomain = subdomains_[to_size(p)];
      const Range span = span_of(*subdomain.scheme, subdomain.cells, halo_, reach_);
      tables[to_size(p)] = {unrolled_coefficients(*subdomain.scheme, span),
                            aligned_sources(*subdomain.scheme, span),
                            sorted_taps(*subdomain.scheme, subdomain.cells)};
    });
    for (std::size_t p = 0; p < subdomains_.size(); ++p) {
      cut_into_tiles(static_cast<Index>(p), tables[p]);
      append_tables(tables[p]);
    }
    for (TileSource& source : plan_.sources) source.weight += std::ssize(plan_.values);
    plan_.values.insert(plan_.values.end(), weights_.begin(), weights_.end());
    return std::move(plan_);
  }

 private:
  // On a small grid, the time of a step is that of one tile. So each multiprocessor takes one
  // tile that is as narrow as can be, with all the halo that fits. Half a block still gives each of
  // its schedulers a warp. Returns false if the grid is too large for that, or is one such tile.
  bool choose_narrow_tiles() {
    const Subdomain& only = subdomains_.front();
    if (shape_.multiprocessors == 0 || subdomains_.size() > 1) return false;
    if (only.whole && only.cells.size() < shape_.general / 2) return false;
    const Index share = ceil_div(only.cells.size() * only.streams, shape_.multiprocessors);
    for (const Index width : {shape_.general / 2, shape_.general}) {
      const auto deepest = std::find_if(depths.rbegin(), depths.rend(), [&](double depth) {
        const Index halo = static_cast<Index>(depth) * reach_;
        return 2 * halo + greater(share, width / 4) <= width && 16 * halo >= width;
      });
      if (deepest == depths.rend()) continue;
      plan_.narrow = true;
      plan_.depth = static_cast<Index>(*deepest);
      halo_ = plan_.depth * reach_;
      shape_.general = width;
      return true;
    }
    return false;
  }

  void choose_depth(Index fuse) {
    Index widest = 0;
    bool whole = true;
    bool periodic = false;
    for (const Subdomain& subdomain : subdomains_) {
      widest = std::max(widest, subdomain.cells.size());
      whole = whole && subdomain.whole;
      periodic = periodic || subdomain.scheme->periodic;
    }
    const Index cap = fuse > 0 ? std::min(fuse, unlimited_depth) : unlimited_depth;
    const Index steps_per_load =
        periodic ? std::min(cap, best_depth(update_, widest + 64, shape_.load_cost)) : 1;
    plan_.resident =
        !plan_.plain && whole && widest + 2 * steps_per_load * reach_ <= shape_.resident;
    if (plan_.resident) {
      plan_.depth = cap;
      halo_ = steps_per_load * reach_;
      return;
    }
    const bool uniform = fuse == 0 && mostly_uniform(subdomains_.front(), shape_.general);
    const Index wanted =
        fuse > 0 ? fuse
                 : best_depth(update_, uniform ? shape_.uniform : shape_.general, shape_.load_cost);
    // Every tile must be left with at least a quarter of its cells to write.
    plan_.depth = std::clamp<Index>(3 * shape_.general / (8 * reach_), 1, wanted);
    halo_ = plan_.depth * reach_;
  }

  void cut_into_tiles(Index subdomain, const SubdomainTables& tables) {
    const Range cells = subdomains_[to_size(subdomain)].cells;
    if (plan_.resident) return add_tiles(subdomain, tables, cells, cells.size(), true);
    const Index general = plan_.plain ? shape_.plain : shape_.general - 2 * halo_;
    if (plan_.narrow) return add_tiles(subdomain, tables, cells, general, true);
    const Index uniform = plan_.plain ? shape_.plain : shape_.uniform - 2 * halo_;
    // A uniform tile never wraps round a ring, so the period's ends are left to general ones.
    const Range inside =
        cells.within(subdomains_[to_size(subdomain)].scheme->all().widened(-halo_));
    Index done = cells.begin;
    for (const Range stretch : tables.uniform_stretches(inside, halo_, general)) {
      add_tiles(subdomain, tables, {done, stretch.begin}, general, true);
      add_tiles(subdomain, tables, stretch, uniform, false);
      done = stretch.end;
    }
    add_tiles(subdomain, tables, {done, cells.end}, general, true);
  }

  void add_tiles(Index subdomain, const SubdomainTables& tables, Range cells, Index most,
                 bool general) {
    const Scheme& scheme = *subdomains_[to_size(subdomain)].scheme;
    const Index count = ceil_div(cells.size(), most);
    // These give rows of the plan's tables, to which this subdomain's are about to be appended.
    const auto run_at = [&](Index cell) {
      return std::ssize(plan_.starts) + tables.runs.find(cell);
    };
    const auto sources_before = [&](Index Range::*edge, Index cell) {
      return std::ssize(plan_.sources) + count_before(tables.sources, [&](const Source& source) {
               return source.cells.*edge < cell;
             });
    };
    const auto taps_before = [&](Index cell) {
      return std::ssize(plan_.taps) +
             count_before(tables.taps, [&](const TileTap& tap) { return tap.cell < cell; });
    };
    for (Index k = 0; k < count; ++k) {
      const Range own = cells.share(k, count);
      const Range span = span_of(scheme, own, halo_, reach_);
      if (general) plan_.widest_general = std::max(plan_.widest_general, span.size());
      (general ? plan_.general : plan_.uniform)
          .push_back({
              .begin = own.begin,
              .end = own.end,
              .span_begin = span.begin,
              .span_end = span.end,
              .depth = plan_.resident && !scheme.periodic ? unlimited_depth : halo_ / reach_,
              .subdomain = subdomain,
              .general = general,
              .run_begin = run_at(span.begin),
              .run_end = run_at(span.end - 1) + 1,
              .source_begin = sources_before(&Range::end, span.begin + 1),
              .source_end = sources_before(&Range::begin, span.end),
              .tap_begin = taps_before(own.begin),
              .tap_end = taps_before(own.end),
              .thread_taps = tables.most_taps_in_a_thread(span, shape_.per_thread),
          });
    }
  }

  void append_tables(const SubdomainTables& tables) {
    const RunLengthRows& runs = tables.runs;
    for (Index run = 0; run < runs.size(); ++run) {
      plan_.starts.push_back(runs.cells(run).begin);
      plan_.values.insert(plan_.values.end(), runs.row(run).begin(), runs.row(run).end());
    }
    // An extra, empty run marks where the last one ends.
    plan_.starts.push_back(runs.cells().end);
    plan_.values.resize(plan_.values.size() + to_size(runs.width()));
    for (const Source& source : tables.sources) {
      plan_.sources.push_back({source.cells.begin, source.cells.end, source.field, source.signal,
                               std::ssize(weights_)});
      weights_.push_back(source.weight);
    }
    plan_.taps.insert(plan_.taps.end(), tables.taps.begin(), tables.taps.end());
  }

  std::span<const Subdomain> subdomains_;
  TileShape shape_;
  Update update_;
  Index reach_;
  Index halo_ = 0;
  TilePlan plan_;
  std::vector<double> weights_;
};

}  // namespace

TilePlan plan_tiles(std::span<const Subdomain> subdomains, Index fuse, const TileShape& shape) {
  return Planner(subdomains, fuse, shape).plan();
}

}  // namespace lockstep
