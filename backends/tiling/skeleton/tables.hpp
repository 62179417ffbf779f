// The arguments of a kernel, the tables that they point to, and lookups in those. Like all of this
// folder it is both C++ and OpenCL C; see common.hpp.

// A stretch of cells that one thread block advances alone, by recomputing its halo.
//
// A run is a stretch of cells with equal coefficients. A uniform tile lies within one run and has
// no source or tap, so its coefficients are scalars. A general tile may have anything, even walls.
typedef struct Tile {
  Index begin, end;            // the cells that it writes
  Index span_begin, span_end;  // the cells that it computes
  // The most steps for one load of the span. Only a tile that is a whole ring is asked for more,
  // and it then reloads its own output.
  Index depth;
  Index subdomain;
  Index general;
  Index run_begin, run_end;        // the runs that cover the span
  Index source_begin, source_end;  // the sources that touch the span
  Index tap_begin, tap_end;        // the taps in the cells that it writes
  Index thread_taps;               // no thread has more of those than this
} Tile;

// Sources are sorted by cell. Any two of a subdomain cover the same cells, or none in common.
typedef struct TileSource {
  Index begin, end;
  Index field, signal;
  Index weight;  // its position in the table of values
} TileSource;

// Taps are sorted by cell.
typedef struct TileTap {
  Index cell, field, column;
} TileTap;

// An Advance, together with what kernels need to know of its scheme.
typedef struct DeviceAdvance {
  Index begin, end;            // the region to write
  Index grid_begin, grid_end;  // beyond these cells, all fields are 0
  Index origin;
  Index period;  // 0 unless the buffers hold a whole ring without its images
  Index steps;
  Index signals_at, signals;
  Index samples_at, taps, tap_every;
  Index first_sample;  // the number of steps before the first sample
} DeviceAdvance;

typedef struct LaunchParameters {
  DeviceAdvance advance;  // unused in a batch, which has a table of one for each subdomain
  Index batched;
  Index field_stride;
  // The first blocks take the slow general tiles, so that none of those is left for last.
  Index first_general, general_tiles, first_uniform, tiles;
  // Where each table starts in the program's buffer, in bytes. The tiles come first.
  Index starts_at;  // run r covers cells starts[r] to starts[r + 1]
  Index values_at;  // a row of coefficients for each run, and then the weights of the sources
  Index sources_at, taps_at, advances_at;
} LaunchParameters;

typedef struct KernelArguments {
  LaunchParameters launch;
  GLOBAL const Byte* tables;
  GLOBAL const Byte* in;
  GLOBAL Byte* out;
  GLOBAL const Byte* signals;
  GLOBAL Byte* samples;
} KernelArguments;

LOCKSTEP_INLINE GLOBAL const Index* starts_of(const KernelArguments* args) {
  return (GLOBAL const Index*)(args->tables + args->launch.starts_at);
}
LOCKSTEP_INLINE GLOBAL const TileSource* sources_of(const KernelArguments* args) {
  return (GLOBAL const TileSource*)(args->tables + args->launch.sources_at);
}
LOCKSTEP_INLINE GLOBAL const TileTap* taps_of(const KernelArguments* args) {
  return (GLOBAL const TileTap*)(args->tables + args->launch.taps_at);
}
LOCKSTEP_INLINE GLOBAL const Tile* tile_of(const KernelArguments* args, Index block) {
  const LaunchParameters* launch = &args->launch;
  return (GLOBAL const Tile*)args->tables +
         (block < launch->general_tiles ? launch->first_general + block
                                        : launch->first_uniform + block - launch->general_tiles);
}
LOCKSTEP_INLINE DeviceAdvance advance_for(const KernelArguments* args, GLOBAL const Tile* tile) {
  GLOBAL const DeviceAdvance* table =
      (GLOBAL const DeviceAdvance*)(args->tables + args->launch.advances_at);
#ifdef __OPENCL_VERSION__
  if (args->launch.batched) return table[tile->subdomain];
  return args->launch.advance;
#else
  // Choosing between addresses saves registers, but OpenCL C cannot do so across address spaces.
  const DeviceAdvance* chosen =
      args->launch.batched ? table + tile->subdomain : &args->launch.advance;
  return *chosen;
#endif
}

// The part of `range` that lies in [begin, end).
LOCKSTEP_INLINE Range clipped(Range range, Index begin, Index end) {
  const Range part = {greater(range.begin, begin), lesser(range.end, end)};
  return part;
}

// A binary search of rows [begin, end) of a table for the first whose key is at least `least`.
LOCKSTEP_INLINE Index first_row_from(GLOBAL const Index* keys, int row_bytes, Index begin,
                                     Index end, Index least) {
  while (begin < end) {
    const Index middle = (begin + end) / 2;
    const bool before = keys[middle * (row_bytes / (int)sizeof(Index))] < least;
    begin = before ? middle + 1 : begin;
    end = before ? end : middle;
  }
  return begin;
}

LOCKSTEP_INLINE bool has_run_per_cell(GLOBAL const Tile* tile) {
  return tile->run_end - tile->run_begin >= tile->span_end - tile->span_begin;
}
// The run that holds a cell of the tile's span.
LOCKSTEP_INLINE Index run_at(const KernelArguments* args, GLOBAL const Tile* tile, Index cell) {
  if (has_run_per_cell(tile)) return tile->run_begin + cell - tile->span_begin;
  const Index second = tile->run_begin + 1;
  return first_row_from(starts_of(args), sizeof(Index), second, tile->run_end, cell + 1) - 1;
}

// These two give the rows of the tile's sources, and of its taps, that touch `cells`.
LOCKSTEP_INLINE Range sources_in(const KernelArguments* args, GLOBAL const Tile* tile,
                                 Range cells) {
  const Index begin = tile->source_begin, end = tile->source_end;
  const Range rows = {
      first_row_from(&sources_of(args)->end, sizeof(TileSource), begin, end, cells.begin + 1),
      first_row_from(&sources_of(args)->begin, sizeof(TileSource), begin, end, cells.end)};
  return rows;
}
LOCKSTEP_INLINE Range taps_in(const KernelArguments* args, GLOBAL const Tile* tile, Range cells) {
  const Index begin = tile->tap_begin, end = tile->tap_end;
  const Range rows = {
      first_row_from(&taps_of(args)->cell, sizeof(TileTap), begin, end, cells.begin),
      first_row_from(&taps_of(args)->cell, sizeof(TileTap), begin, end, cells.end)};
  return rows;
}

LOCKSTEP_INLINE Range cells_written(GLOBAL const Tile* tile, const DeviceAdvance* advance) {
  const Range own = {tile->begin, tile->end};
  return clipped(own, advance->begin, advance->end);
}
LOCKSTEP_INLINE Range cells_read(GLOBAL const Tile* tile, const DeviceAdvance* advance,
                                 Index halo) {
  const Range written = cells_written(tile, advance);
  const Range widened = {written.begin - halo, written.end + halo};
  return clipped(widened, advance->grid_begin, advance->grid_end);
}

// Where a cell's first field lies in a state buffer. A periodic image is at most a halo away from
// its cell, so loops are quicker than a division.
LOCKSTEP_INLINE Index position_of(const DeviceAdvance* advance, Index cell) {
  if (advance->period) {
    while (cell < 0) cell += advance->period;
    while (cell >= advance->period) cell -= advance->period;
  }
  return advance->origin + cell;
}
