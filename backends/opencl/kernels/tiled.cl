// The time-tiled kernel: backends/tiling/team_kernel.hpp in OpenCL C, which has the reasons.
//
// The host defines CHUNK, CHUNKS, THREADS and SCRATCH. C has no templates, so it puts this text in
// twice: with GENERAL 1 and TEAM_TILE general_tile, then with GENERAL 0 and TEAM_TILE uniform_tile.

#undef CELLS
#undef COUNT
#undef UNROLL_CELLS
#undef BARRIER
#define CELLS (GENERAL ? CHUNK : CHUNK * CHUNKS)
#if THREADS == 1
#define COUNT span
#define UNROLL_CELLS
#define BARRIER(fences)
#define COALESCED(j) (j)
#define TRANSPOSE(field, from, to)
#else
#define COUNT CELLS
#define UNROLL_CELLS UNROLL
#define BARRIER(fences) barrier(fences)
#define SLOT(j) ((uint)((j) % CHUNK * THREADS + rank))
#define COALESCED(j) ((int)(SLOT(j) / CHUNK * CELLS + SLOT(j) % CHUNK) + (j) / CHUNK * CHUNK)
#define STRIDED scratch[j * THREADS + rank]
#define PACKED scratch[rank * CHUNK + j]
#define TRANSPOSE(field, from, to)                               \
  UNROLL for (int at = 0; at < CELLS; at += CHUNK) {             \
    barrier(CLK_LOCAL_MEM_FENCE);                                \
    UNROLL for (int j = 0; j < CHUNK; ++j) from = field[at + j]; \
    barrier(CLK_LOCAL_MEM_FENCE);                                \
    UNROLL for (int j = 0; j < CHUNK; ++j) field[at + j] = to;   \
  }
#endif

INLINE void TEAM_TILE(WORK_PARAMETERS, const struct Tile tile, const struct Job job,
                      local real* scratch) {
  const int rank = THREADS == 1 ? 0 : get_local_id(0);
  const int span = tile.span_end - tile.span_begin;
  const Index first = tile.span_begin + rank * CELLS;
  const Index own_begin = max(tile.begin, job.begin);
  const Index own_end = min(tile.end, job.end);
  global const Index* starts = TABLE(Index, starts_at);
  global const real* values = TABLE(real, values_at);
  real u[FIELDS][CELLS];
  real coefficients[COEFFICIENTS][GENERAL ? CELLS : 1];

  Index run = GENERAL ? run_at(starts, tile, min(first, tile.span_end - 1)) : tile.run_begin;
  UNROLL_CELLS for (int j = 0; j < (GENERAL ? COUNT : 1); ++j) {
    const bool inside = !GENERAL || first + j < tile.span_end;
    if (GENERAL && inside && starts[run + 1] <= first + j) ++run;
    UNROLL for (int k = 0; k < COEFFICIENTS; ++k) {
      coefficients[k][j] = inside ? values[run * COEFFICIENTS + k] : 0;
    }
  }
#if GENERAL
  const int source_begin = FIRST_SOURCE(end, first + 1);
  const int source_end = FIRST_SOURCE(begin, first + CELLS);
  const int tap_begin = FIRST_TAP(max(first, own_begin));
  const int tap_end = FIRST_TAP(min(first + CELLS, own_end));
  Index until_sample = job.first_sample;
  signals += job.signals_at;
  samples += job.samples_at;
#endif

  Index steps_left = job.steps;
  do {
    const int steps = min(steps_left, tile.depth);
    const Index halo = (Index)steps * REACH;
    const int read_begin = max(max(own_begin - halo, job.real_begin) - tile.span_begin, (Index)0);
    const int read_end = min(min(own_end + halo, job.real_end) - tile.span_begin, (Index)span);
    UNROLL_CELLS for (int j = 0; j < COUNT; ++j) {
      const int place = COALESCED(j);
      const bool wanted = read_begin <= place && place < read_end;
      const Index cell = tile.span_begin + place;
      const Index at = GENERAL && wanted ? place_of(job, cell) : job.origin + cell;
      UNROLL for (int f = 0; f < FIELDS; ++f) u[f][j] = wanted ? in[f * launch.plane + at] : 0;
    }
    UNROLL for (int f = 0; f < FIELDS; ++f) { TRANSPOSE(u[f], STRIDED, PACKED) }
    BARRIER(CLK_LOCAL_MEM_FENCE);

    int parity = 0;
    for (int step = 0; step < steps; ++step) {
#if GENERAL
      if (tap_begin < tap_end && until_sample-- == 0) {
        for (int t = tap_begin; t < tap_end; ++t) {
          const struct TileTap tap = TABLE(struct TileTap, taps_at)[t];
          const int place = tap.cell - first;
#if THREADS == 1
          const real value = u[tap.field][place];
#else
          real value = 0;
          UNROLL for (int f = 0; f < OPEN_FIELDS; ++f) {
            const int wanted = f == tap.field ? place : -1;
            UNROLL for (int j = 0; j < CELLS; ++j) value = j == wanted ? u[f][j] : value;
          }
#endif
          samples[tap.column] = value;
        }
        samples += job.taps;
        until_sample = job.tap_every - 1;
      }
#endif

      UNROLL for (int s = 0; s < STAGES; ++s) {
        real line[REACH + CELLS + REACH];
        real* const near = line + REACH;
        const int left = stage_left(s);
        const int right = stage_right(s);
        UNROLL_CELLS for (int j = 0; j < COUNT; ++j) near[j] = u[stage_reads(s)][j];
#if THREADS == 1
        for (int k = 0; k < REACH; ++k) near[-1 - k] = near[COUNT + k] = 0;
#else
        local real* slots = scratch + parity;
        parity = 2 * REACH * THREADS - parity;
        UNROLL for (int k = 0; k < REACH; ++k) {
          if (k < left) slots[k * THREADS + rank] = near[CELLS - 1 - k];
          if (k < right) slots[(left + k) * THREADS + rank] = near[k];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const int before = (rank == 0 ? THREADS : rank) - 1;
        const int after = rank + 1 == THREADS ? 0 : rank + 1;
        UNROLL for (int k = 0; k < REACH; ++k) {
          if (k < left) near[-1 - k] = slots[k * THREADS + before];
          if (k < right) near[CELLS + k] = slots[(left + k) * THREADS + after];
        }
#endif
        UNROLL_CELLS for (int j = 0; j < COUNT; ++j) {
          real cell[FIELDS];
          real c[COEFFICIENTS];
          UNROLL for (int f = 0; f < FIELDS; ++f) cell[f] = u[f][j];
          UNROLL for (int k = 0; k < COEFFICIENTS; ++k) c[k] = coefficients[k][GENERAL ? j : 0];
          apply(s, cell, near + j, c);
          UNROLL for (int f = 0; f < FIELDS; ++f) u[f][j] = cell[f];
        }
      }

#if GENERAL
      if (source_begin < source_end) {
        for (int s = source_begin; s < source_end; ++s) {
          const struct TileSource source = TABLE(struct TileSource, sources_at)[s];
          const real weight = values[source.weight];
          const real signal = signals[source.signal];
          const int begin = max(source.begin - first, (Index)0);
          const int end = min(source.end - first, (Index)COUNT);
          UNROLL for (int f = 0; f < OPEN_FIELDS; ++f) {
            if (f != source.field) continue;
            UNROLL_CELLS for (int j = THREADS == 1 ? begin : 0; j < (THREADS == 1 ? end : CELLS); ++j) {
              u[f][j] = begin <= j && j < end ? fma(weight, signal, u[f][j]) : u[f][j];
            }
          }
        }
        signals += job.signals;
      }
#endif
    }

    const int write_begin = own_begin - tile.span_begin;
    const int write_end = own_end - tile.span_begin;
    UNROLL for (int f = 0; f < FIELDS; ++f) {
      TRANSPOSE(u[f], PACKED, STRIDED)
      const Index at = f * launch.plane + job.origin + tile.span_begin;
      UNROLL_CELLS for (int j = 0; j < COUNT; ++j) {
        const int place = COALESCED(j);
        if (write_begin <= place && place < write_end) out[at + place] = u[f][j];
      }
    }
    if (GENERAL) BARRIER(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    in = out;
    steps_left -= steps;
  } while (GENERAL && steps_left > 0);
}

#if !GENERAL
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void advance(WORK_PARAMETERS) {
  local real scratch[THREADS == 1 ? 1 : SCRATCH];
  const struct Tile tile = tile_of(launch, tables, get_group_id(0));
  const struct Job job = job_of(launch, tables, tile.piece);
  if (tile.general) {
    general_tile(WORK_ARGUMENTS, tile, job, scratch);
  } else {
    uniform_tile(WORK_ARGUMENTS, tile, job, scratch);
  }
}
#endif
