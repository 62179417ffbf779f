// The time-tiled kernel of CUDA and Kokkos.
//
// Each thread of a team keeps a stretch of neighbouring cells in registers for the whole pass. Per
// stage it trades only its end cells with its neighbours, through scratch memory and one barrier.
// backends/opencl/kernels/tiled.cl is the same in OpenCL C.
//
// A Team has rank(), size(), barrier(), and `serial`: whether it is always a single thread.
#pragma once

#include "backends/tiling/work.hpp"
#include "equations/stage.hpp"

namespace lockstep {

template <class U, class T, int Chunk, int Chunks, bool General, class Team>
class TeamTile {
 public:
  LOCKSTEP_INLINE TeamTile(const Team& team, const Work& work, const Tile& tile, const Job& job,
                           T* scratch)
      : team_(team), work_(work), tile_(tile), job_(job), scratch_(scratch) {}

  LOCKSTEP_INLINE void run() {
    const Index first = tile_.span_begin + team_.rank() * cells;
    load_coefficients(first);
    Range sources, taps;
    if constexpr (General) {
      sources = work_.sources_in(tile_, {first, first + cells});
      taps = work_.taps_in(tile_, written(tile_, job_).within({first, first + cells}));
    }
    const T* signals = reinterpret_cast<const T*>(work_.signals) + job_.signals_at;
    T* samples = reinterpret_cast<T*>(work_.samples) + job_.samples_at;
    Index until_sample = job_.first_sample;

    const std::byte* from = work_.in;
    Index left = job_.steps;
    do {
      const int steps = static_cast<int>(lesser(left, tile_.depth));
      load(reinterpret_cast<const T*>(from), Index{steps} * reach);
      int parity = 0;
      for (int step = 0; step < steps; ++step) {
        if (General && !taps.empty() && until_sample-- == 0) {
          record(taps, first, samples);
          samples += job_.taps;
          until_sample = job_.tap_every - 1;
        }
        apply_stages<0>(parity);
        if (General && !sources.empty()) {
          drive(sources, first, signals);
          signals += job_.signals;
        }
      }
      store();
      from = work_.out;
      left -= steps;
    } while (General && left > 0);
  }

 private:
  static constexpr int cells = Chunk * Chunks;
  static constexpr int reach = reach_of<U>();
  static_assert(cells >= reach, "a thread trades cells only with the threads beside it");

  // The cells that this thread computes. A serial team need not go past the span.
  LOCKSTEP_INLINE int count() const {
    return Team::serial ? static_cast<int>(tile_.span_end - tile_.span_begin) : cells;
  }

  LOCKSTEP_INLINE void load_coefficients(Index first) {
    Index run = General ? work_.run_at(tile_, lesser(first, tile_.span_end - 1)) : tile_.run_begin;
    LOCKSTEP_UNROLL_CELLS
    for (int j = 0; j < (General ? count() : 1); ++j) {
      const bool inside = !General || first + j < tile_.span_end;
      if (General && inside && work_.starts()[run + 1] <= first + j) ++run;
      const T* row = work_.template values<T>() + run * U::coefficients;
      LOCKSTEP_UNROLL
      for (int k = 0; k < U::coefficients; ++k) c_[k][j] = inside ? row[k] : T{0};
    }
  }

  // Memory is read and written in an order that coalesces: register j of each chunk then holds the
  // cell at this place in the span.
  LOCKSTEP_INLINE int coalesced_place(int j) const {
    if constexpr (Team::serial) return j;
    const auto slot = static_cast<unsigned>(j % Chunk * team_.size() + team_.rank());
    return static_cast<int>(slot / Chunk * cells + slot % Chunk) + j / Chunk * Chunk;
  }

  // Turns the coalesced order into neighbouring cells, or back.
  template <bool Back>
  LOCKSTEP_INLINE void transpose(T* field) {
    if constexpr (!Team::serial) {
      T* strided = scratch_ + team_.rank();
      T* packed = scratch_ + team_.rank() * Chunk;
      LOCKSTEP_UNROLL_CELLS
      for (int at = 0; at < cells; at += Chunk) {
        team_.barrier();
        LOCKSTEP_UNROLL_CELLS
        for (int j = 0; j < Chunk; ++j)
          (Back ? packed[j] : strided[j * team_.size()]) = field[at + j];
        team_.barrier();
        LOCKSTEP_UNROLL_CELLS
        for (int j = 0; j < Chunk; ++j)
          field[at + j] = Back ? strided[j * team_.size()] : packed[j];
      }
    }
  }

  struct Places {
    int begin, end;
    LOCKSTEP_INLINE bool contains(int place) const { return begin <= place && place < end; }
  };
  LOCKSTEP_INLINE Places places_of(Range range) const {
    const Range inside =
        range.within({tile_.span_begin, tile_.span_end}).shifted(-tile_.span_begin);
    return {static_cast<int>(inside.begin), static_cast<int>(inside.end)};
  }

  LOCKSTEP_INLINE void load(const T* in, Index halo) {
    const Places read = places_of(cone(tile_, job_, halo));
    LOCKSTEP_UNROLL_CELLS
    for (int j = 0; j < count(); ++j) {
      const int place = coalesced_place(j);
      const bool wanted = read.contains(place);
      const Index cell = tile_.span_begin + place;
      const Index at = General && wanted ? place_of(job_, cell) : job_.origin + cell;
      LOCKSTEP_UNROLL
      for (int f = 0; f < U::fields; ++f)
        u_[f][j] = wanted ? in[f * work_.launch.plane + at] : T{0};
    }
    LOCKSTEP_UNROLL
    for (int f = 0; f < U::fields; ++f) transpose<false>(u_[f]);
    team_.barrier();
  }

  LOCKSTEP_INLINE void store() {
    const Places write = places_of(written(tile_, job_));
    LOCKSTEP_UNROLL
    for (int f = 0; f < U::fields; ++f) {
      transpose<true>(u_[f]);
      T* out = reinterpret_cast<T*>(work_.out);
      const Index first = f * work_.launch.plane + job_.origin + tile_.span_begin;
      LOCKSTEP_UNROLL_CELLS
      for (int j = 0; j < count(); ++j) {
        const int place = coalesced_place(j);
        if (write.contains(place)) out[first + place] = u_[f][j];
      }
    }
    if constexpr (General) team_.barrier();  // a ring reads this back
  }

  template <int S>
  LOCKSTEP_INLINE void apply_stages(int& parity) {
    constexpr Stage stage = U::stage(S);
    T line[stage.left + cells + stage.right];
    T* const near = line + stage.left;
    LOCKSTEP_UNROLL_CELLS
    for (int j = 0; j < count(); ++j) near[j] = u_[stage.reads][j];
    trade<stage.left, stage.right>(near, parity);

    LOCKSTEP_UNROLL_CELLS
    for (int j = 0; j < count(); ++j) {
      T cell[U::fields];
      T c[U::coefficients];
      LOCKSTEP_UNROLL
      for (int f = 0; f < U::fields; ++f) cell[f] = u_[f][j];
      LOCKSTEP_UNROLL
      for (int k = 0; k < U::coefficients; ++k) c[k] = c_[k][General ? j : 0];
      U::template apply<S>(cell, near + j, c);
      LOCKSTEP_UNROLL
      for (int f = 0; f < U::fields; ++f) u_[f][j] = cell[f];
    }
    if constexpr (S + 1 < U::stages) apply_stages<S + 1>(parity);
  }

  // Fills the cells either side of `near`. Two sets of slots take turns, so that one barrier does.
  // The team's ends trade with each other: what they get is finite, and never reaches the output.
  template <int Left, int Right>
  LOCKSTEP_INLINE void trade(T* near, int& parity) {
    if constexpr (Team::serial) {
      for (int k = 0; k < Left; ++k) near[-1 - k] = 0;
      for (int k = 0; k < Right; ++k) near[count() + k] = 0;
    } else {
      const int size = team_.size();
      const int rank = team_.rank();
      T* slots = scratch_ + parity;
      parity = 2 * reach * size - parity;
      LOCKSTEP_UNROLL
      for (int k = 0; k < Left; ++k) slots[k * size + rank] = near[cells - 1 - k];
      LOCKSTEP_UNROLL
      for (int k = 0; k < Right; ++k) slots[(Left + k) * size + rank] = near[k];
      team_.barrier();
      const int before = (rank == 0 ? size : rank) - 1;
      const int after = rank + 1 == size ? 0 : rank + 1;
      LOCKSTEP_UNROLL
      for (int k = 0; k < Left; ++k) near[-1 - k] = slots[k * size + before];
      LOCKSTEP_UNROLL
      for (int k = 0; k < Right; ++k) near[cells + k] = slots[(Left + k) * size + after];
    }
  }

  // Registers cannot be indexed at run time, so these two test every cell, unless serial.
  LOCKSTEP_INLINE void record(Range taps, Index first, T* samples) const {
    for (Index t = taps.begin; t < taps.end; ++t) {
      const TileTap tap = work_.taps()[t];
      const int place = static_cast<int>(tap.cell - first);
      T value = 0;
      if constexpr (Team::serial) {
        value = u_[tap.field][place];
      } else {
        LOCKSTEP_UNROLL
        for (int f = 0; f < open_fields<U>; ++f) {
          const int wanted = f == tap.field ? place : -1;
          LOCKSTEP_UNROLL_CELLS
          for (int j = 0; j < cells; ++j) value = j == wanted ? u_[f][j] : value;
        }
      }
      samples[tap.column] = value;
    }
  }

  LOCKSTEP_INLINE void drive(Range sources, Index first, const T* signals) {
    for (Index s = sources.begin; s < sources.end; ++s) {
      const TileSource source = work_.sources()[s];
      const T weight = work_.template values<T>()[source.weight];
      const T signal = signals[source.signal];
      const Places driven{static_cast<int>(greater(source.begin - first, Index{0})),
                          static_cast<int>(lesser(source.end - first, Index{count()}))};
      LOCKSTEP_UNROLL
      for (int f = 0; f < open_fields<U>; ++f) {
        if (f != source.field) continue;
        LOCKSTEP_UNROLL_CELLS
        for (int j = Team::serial ? driven.begin : 0; j < (Team::serial ? driven.end : cells);
             ++j) {
          u_[f][j] = driven.contains(j) ? mul_add(weight, signal, u_[f][j]) : u_[f][j];
        }
      }
    }
  }

  const Team& team_;
  const Work& work_;
  const Tile& tile_;
  const Job& job_;
  T* scratch_;
  T u_[U::fields][cells];
  T c_[U::coefficients][General ? cells : 1];
};

// Advances the launch's tile number `index`.
template <class U, class T, int Chunk, int Chunks, class Team>
LOCKSTEP_INLINE void advance_tile(const Team& team, const Work& work, Index index, T* scratch) {
  const Tile& tile = work.tile(index);
  const Job job = work.job(tile);
  if (tile.general) {
    TeamTile<U, T, Chunk, 1, true, Team>(team, work, tile, job, scratch).run();
  } else {
    TeamTile<U, T, Chunk, Chunks, false, Team>(team, work, tile, job, scratch).run();
  }
}

}  // namespace lockstep
