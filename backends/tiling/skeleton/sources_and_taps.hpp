// The sources and taps in one thread's cells of a general tile.
//
// Registers cannot be indexed at run time, so a source or tap tests every cell against a mask,
// unless the block is serial. The whole block waits while a thread does so, which is why the
// thread keeps its first source and its first tap in registers.

// A Range that takes half the registers.
typedef struct ShortRange {
  int begin, end;
} ShortRange;

// The part of a source that lies in this thread's cells.
typedef struct ThreadSource {
  ShortRange cells;
  unsigned mask;  // a bit for each of those cells; a GPU's thread has fewer than 32
  int field, signal;
  real weight;
} ThreadSource;

typedef struct ThreadTap {
  int field, cell, column;
} ThreadTap;

typedef struct SourcesAndTaps {
  bool any;
  ShortRange sources, taps;  // rows of the tables
  ThreadSource source;
  real signal;
  GLOBAL const real* signals;  // the row of the current step
  int signals_per_step;
  ThreadTap tap;
  GLOBAL real* samples;  // the row of the next sample
  int taps_per_sample, steps_to_sample, steps_between_samples;
} SourcesAndTaps;

LOCKSTEP_INLINE ShortRange relative_to(Range range, Index origin) {
  const ShortRange relative = {(int)(range.begin - origin), (int)(range.end - origin)};
  return relative;
}

LOCKSTEP_INLINE Range thread_cells(GLOBAL const Tile* tile) {
  const Index first = tile->span_begin + thread_rank() * GENERAL_CELLS;
  const Range cells = {first, SERIAL ? tile->span_end : first + GENERAL_CELLS};
  return cells;
}

LOCKSTEP_INLINE ThreadSource thread_source(const KernelArguments* args, GLOBAL const Tile* tile,
                                           int row) {
  const TileSource source = sources_of(args)[row];
  const Range own = thread_cells(tile);
  const Range from_first = {source.begin - own.begin, source.end - own.begin};
  const ShortRange cells = relative_to(clipped(from_first, 0, own.end - own.begin), 0);
  const ThreadSource part = {cells, SERIAL ? 0 : (1U << cells.end) - (1U << cells.begin),
                             (int)source.field, (int)source.signal, values_of(args)[source.weight]};
  return part;
}

LOCKSTEP_INLINE ThreadTap thread_tap(const KernelArguments* args, GLOBAL const Tile* tile,
                                     int row) {
  const TileTap tap = taps_of(args)[row];
  const ThreadTap own = {(int)tap.field, (int)(tap.cell - thread_cells(tile).begin),
                         (int)tap.column};
  return own;
}

LOCKSTEP_INLINE void find_sources_and_taps(const KernelArguments* args, GLOBAL const Tile* tile,
                                           SourcesAndTaps* own) {
  const DeviceAdvance advance = advance_for(args, tile);
  const Range cells = thread_cells(tile);
  own->sources = relative_to(sources_in(args, tile, cells), 0);
  const bool has_sources = own->sources.begin < own->sources.end;
  const ThreadSource no_source = {{0, 0}, 0, 0, 0, 0};
  own->source = has_sources ? thread_source(args, tile, own->sources.begin) : no_source;
  own->signal = 0;
  own->signals = (GLOBAL const real*)args->signals + advance.signals_at;
  own->signals_per_step = (int)advance.signals;

  const Range written = clipped(cells_written(tile, &advance), cells.begin, cells.end);
  own->taps = relative_to(taps_in(args, tile, written), 0);
  const bool has_taps = own->taps.begin < own->taps.end;
  const ThreadTap no_tap = {0, 0, 0};
  own->tap = has_taps ? thread_tap(args, tile, own->taps.begin) : no_tap;
  own->samples = (GLOBAL real*)args->samples + advance.samples_at;
  own->taps_per_sample = (int)advance.taps;
  own->steps_between_samples = (int)lesser(advance.tap_every - 1, advance.steps);
  own->steps_to_sample =
      (int)(has_taps ? lesser(advance.first_sample, advance.steps) : advance.steps);
  own->any = has_sources || has_taps;
}

LOCKSTEP_INLINE void add_source(real u[ALL_FIELDS][UNIFORM_CELLS], ThreadSource source,
                                real signal) {
  const int end = SERIAL ? source.cells.end : GENERAL_CELLS;
  LOCKSTEP_UNROLL
  for (int f = 0; f < SOURCE_FIELDS; ++f) {
    if (FIELDS > 1 && f != source.field) continue;
    LOCKSTEP_UNROLL_CELLS
    for (int j = SERIAL ? source.cells.begin : 0; j < end; ++j) {
      if (SERIAL || source.mask >> j & 1) u[f][j] = mul_add(source.weight, signal, u[f][j]);
    }
  }
}

LOCKSTEP_INLINE real read_tap(real u[ALL_FIELDS][UNIFORM_CELLS], ThreadTap tap) {
  real value = SERIAL ? u[tap.field][tap.cell] : 0;
  LOCKSTEP_UNROLL
  for (int f = 0; f < (SERIAL ? 0 : SOURCE_FIELDS); ++f) {
    const unsigned mask = f == tap.field ? 1U << tap.cell : 0;
    LOCKSTEP_UNROLL_CELLS
    for (int j = 0; j < GENERAL_CELLS; ++j) {
      const real here = u[f][j];
      value = mask >> j & 1 ? here : value;
    }
  }
  return value;
}

// Runs between steps: the sources finish the step before, and the taps sample for the next.
//
// A thread with several sources or taps passes each through the same registers, and ends with the
// first again. If the first stayed put, the compiler would give each bit of its mask a register.
LOCKSTEP_INLINE void apply_sources_and_taps(const KernelArguments* args, GLOBAL const Tile* tile,
                                            SourcesAndTaps* own, real u[ALL_FIELDS][UNIFORM_CELLS],
                                            bool after_step, bool before_step) {
  if (!own->any) return;
  const bool has_sources = own->sources.begin < own->sources.end;
  if (after_step && has_sources) {
    LOCKSTEP_UNROLL_BY(1)
    for (int row = own->sources.begin + 1;; ++row) {
      add_source(u, own->source, own->signal);
      if (own->sources.end - own->sources.begin == 1) break;
      const bool last = row == own->sources.end;
      own->source = thread_source(args, tile, last ? own->sources.begin : row);
      if (last) break;
      own->signal = own->signals[own->source.signal];
    }
    own->signals += own->signals_per_step;
  }
  if (!before_step) return;
  if (own->steps_to_sample-- == 0) {
    LOCKSTEP_UNROLL_BY(1)
    for (int row = own->taps.begin + 1;; ++row) {
      own->samples[own->tap.column] = read_tap(u, own->tap);
      if (own->taps.end - own->taps.begin == 1) break;
      const bool last = row == own->taps.end;
      own->tap = thread_tap(args, tile, last ? own->taps.begin : row);
      if (last) break;
    }
    own->samples += own->taps_per_sample;
    own->steps_to_sample = own->steps_between_samples;
  }
  // Fetching the signal before the step hides the time that it takes to come from memory.
  if (has_sources) own->signal = own->signals[own->source.signal];
}

// A tile with no sources, and with at most two taps in a thread, samples without a branch that
// threads take differently. Such branches would triple the time of a step on a small grid.
LOCKSTEP_INLINE bool has_only_few_taps(GLOBAL const Tile* tile) {
  return !SERIAL && tile->source_begin == tile->source_end && 0 < tile->thread_taps &&
         tile->thread_taps <= 2;
}

LOCKSTEP_INLINE void store_tap(real u[ALL_FIELDS][UNIFORM_CELLS], ThreadTap tap, bool is_due,
                               GLOBAL real* samples) {
  LOCKSTEP_UNROLL
  for (int f = 0; f < SOURCE_FIELDS; ++f) {
    const unsigned mask = (unsigned)(is_due && f == tap.field) << tap.cell;
    LOCKSTEP_UNROLL_CELLS
    for (int j = 0; j < GENERAL_CELLS; ++j) {
      // Otherwise the compiler merges the stores, and picks their value by branches or in a chain.
      if (mask >> j & 1) ((volatile GLOBAL real*)samples)[tap.column] = u[f][j];
    }
  }
}

// `last` is the thread's last tap, which may be its first.
LOCKSTEP_INLINE void apply_few_taps(SourcesAndTaps* own, ThreadTap last, bool tile_has_pairs,
                                    real u[ALL_FIELDS][UNIFORM_CELLS]) {
  const bool is_due = own->steps_to_sample == 0;
  store_tap(u, own->tap, is_due, own->samples);
  if (tile_has_pairs) store_tap(u, last, is_due, own->samples);
  own->samples += is_due ? own->taps_per_sample : 0;
  own->steps_to_sample = is_due ? own->steps_between_samples : own->steps_to_sample - 1;
}
