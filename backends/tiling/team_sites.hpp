// The sources and taps in one thread's cells of a general tile.
//
// Registers cannot be indexed at run time, so a source or tap tests every cell against a mask,
// unless the team is serial. The whole team waits while it does, so the first of each is kept at
// hand.
#pragma once

#include "backends/tiling/work.hpp"
#include "equations/stage.hpp"

namespace lockstep {

// A Range that takes half the registers.
struct Places {
  int begin, end;
  LOCKSTEP_INLINE bool contains(int place) const { return begin <= place && place < end; }
};
LOCKSTEP_INLINE Places narrowed(Range range) {
  return {static_cast<int>(range.begin), static_cast<int>(range.end)};
}

template <class U, class T, int Cells, class Team>
class TeamSites {
 public:
  using Fields = T[U::fields][Cells];

  LOCKSTEP_INLINE TeamSites(const Team& team, const Work& work, const Tile& tile)
      : team_(team), work_(work), tile_(tile) {}

  LOCKSTEP_INLINE void find() {
    static_assert(Team::serial || Cells < 32, "a mask has a bit for each cell");
    const Job job = work_.job(tile_);
    const Range own{first(), first() + Cells};
    const Range sources = work_.sources_in(tile_, own);
    sources_ = narrowed(sources);
    if (!sources.empty()) source_ = drive_of(sources.begin);
    signals_ = reinterpret_cast<const T*>(work_.signals) + job.signals_at;
    signals_per_step_ = static_cast<int>(job.signals);

    const Range taps = work_.taps_in(tile_, written(tile_, job).within(own));
    taps_ = narrowed(taps);
    if (!taps.empty()) tap_ = sample_of(taps.begin);
    taps_per_sample_ = static_cast<int>(job.taps);
    between_samples_ = static_cast<int>(lesser(job.tap_every - 1, job.steps));
    any_ = !sources.empty() || !taps.empty();
    samples_ = reinterpret_cast<T*>(work_.samples) + job.samples_at;
    until_sample_ =
        static_cast<int>(taps.empty() ? job.steps : lesser(job.first_sample, job.steps));
  }

  // Between two steps: the sources end one, and the taps begin the next.
  LOCKSTEP_INLINE void visit(Fields& u, bool after_step, bool before_step) {
    if (!any_) return;
    const bool driven = sources_.begin < sources_.end;
    if (after_step && driven) drive(u);
    if (!before_step) return;
    if (until_sample_-- == 0) record(u);
    if (driven) signal_ = signals_[source_.signal];  // early, since it may have to come from memory
  }

 private:
  static constexpr int open = open_fields<U>;

  // A source, as far as it lies in this thread's cells.
  struct Drive {
    Places places;
    unsigned mask;  // a bit for each of the places
    int field, signal;
    T weight;
  };
  struct Sample {
    int field, place, column;
  };

  LOCKSTEP_INLINE Index first() const { return tile_.span_begin + team_.rank() * Cells; }

  LOCKSTEP_INLINE Drive drive_of(Index number) const {
    const TileSource source = work_.sources()[number];
    const Index count = Team::serial ? tile_.span_end - tile_.span_begin : Cells;
    const Range own = Range{source.begin, source.end}.shifted(-first()).within({0, count});
    return {narrowed(own), Team::serial ? 0 : (1U << own.end) - (1U << own.begin),
            static_cast<int>(source.field), static_cast<int>(source.signal),
            work_.template values<T>()[source.weight]};
  }

  LOCKSTEP_INLINE Sample sample_of(Index number) const {
    const TileTap tap = work_.taps()[number];
    return {static_cast<int>(tap.field), static_cast<int>(tap.cell - first()),
            static_cast<int>(tap.column)};
  }

  LOCKSTEP_INLINE void drive(Fields& u) {
    add(u, source_, signal_);
    LOCKSTEP_UNROLL_BY(1)
    for (int s = sources_.begin + 1; s < sources_.end; ++s) {
      const Drive source = drive_of(s);
      add(u, source, signals_[source.signal]);
    }
    signals_ += signals_per_step_;
  }

  LOCKSTEP_INLINE static void add(Fields& u, const Drive& source, T signal) {
    LOCKSTEP_UNROLL
    for (int f = 0; f < open; ++f) {
      if (open != 1 && f != source.field) continue;
      const Places places = Team::serial ? source.places : Places{0, Cells};
      LOCKSTEP_UNROLL_CELLS
      for (int j = places.begin; j < places.end; ++j) {
        if (Team::serial || source.mask >> j & 1) u[f][j] = mul_add(source.weight, signal, u[f][j]);
      }
    }
  }

  LOCKSTEP_INLINE void record(const Fields& u) {
    take(u, tap_);
    LOCKSTEP_UNROLL_BY(1)
    for (int t = taps_.begin + 1; t < taps_.end; ++t) take(u, sample_of(t));
    samples_ += taps_per_sample_;
    until_sample_ = between_samples_;
  }

  LOCKSTEP_INLINE void take(const Fields& u, const Sample& tap) const {
    T value = 0;
    if constexpr (Team::serial) {
      value = u[tap.field][tap.place];
    } else {
      LOCKSTEP_UNROLL
      for (int f = 0; f < open; ++f) {
        const unsigned mask = f == tap.field ? 1U << tap.place : 0;
        LOCKSTEP_UNROLL_CELLS
        for (int j = 0; j < Cells; ++j) value = mask >> j & 1 ? u[f][j] : value;
      }
    }
    samples_[tap.column] = value;
  }

  const Team& team_;
  const Work& work_;
  const Tile& tile_;
  Places sources_{}, taps_{};  // in the tables
  bool any_ = false;
  Drive source_{};  // the first, and its signal for this step
  T signal_ = 0;
  const T* signals_ = nullptr;
  int signals_per_step_ = 0;
  T* samples_ = nullptr;
  Sample tap_{};  // the first
  int taps_per_sample_ = 0;
  int until_sample_ = 0;
  int between_samples_ = 0;
};

}  // namespace lockstep
