// The time-tiled kernel, which takes many steps for each pass through memory.
//
// Each thread of a block keeps a stretch of neighbouring cells in registers for the whole pass:
// u[f][j] is field f of its cell j, and c[k][j] is coefficient k. For each stage it exchanges only
// its end cells with the threads beside it, through shared memory and one barrier.
//
// The step loop must leave registers to spare, or the compiler runs a thread's cells one after
// another and the pipeline starves. So each phase reads the DeviceAdvance again.

LOCKSTEP_INLINE int cells_per_thread(bool general) {
  return general ? GENERAL_CELLS : UNIFORM_CELLS;  // NOLINT(bugprone-branch-clone): often equal
}
// A serial block need not compute past the end of the span.
LOCKSTEP_INLINE int cells_to_compute(GLOBAL const Tile* tile, bool general) {
  return SERIAL ? (int)(tile->span_end - tile->span_begin) : cells_per_thread(general);
}

// A uniform tile has only c[k][0].
LOCKSTEP_INLINE void load_coefficients(const KernelArguments* args, GLOBAL const Tile* tile,
                                       bool general, real c[COEFFICIENTS][GENERAL_CELLS]) {
  const Index first = thread_cells(tile).begin;
  const bool run_per_cell = has_run_per_cell(tile);
  const int count = general ? cells_to_compute(tile, true) : 1;
  Index run = general ? run_at(args, tile, lesser(first, tile->span_end - 1)) : tile->run_begin;
  LOCKSTEP_UNROLL_CELLS
  for (int j = 0; j < count; ++j) {
    const bool inside = !general || first + j < tile->span_end;
    if (j > 0 && inside && (run_per_cell || starts_of(args)[run + 1] <= first + j)) ++run;
    GLOBAL const real* row = values_of(args) + run * COEFFICIENTS;
    LOCKSTEP_UNROLL
    for (int k = 0; k < COEFFICIENTS; ++k) c[k][j] = inside ? row[k] : 0;
  }
}

// Memory is read and written in an order that coalesces. A thread's cells are cut into chunks of
// 16, 8, 4, 2 and 1. As many threads as a chunk is wide move that chunk of each of them together,
// and transpose the square in shared memory. Every address is then a constant away from one base.
// This returns the offset in the span of the cell that register j moves.
LOCKSTEP_INLINE int coalesced_offset(int j, int cells) {
  const int differing_bits = j ^ cells;  // the highest of them is the width of j's chunk
  const int width = differing_bits >= 16  ? 16
                    : differing_bits >= 8 ? 8
                    : differing_bits >= 4 ? 4
                    : differing_bits >= 2 ? 2
                                          : 1;
  const int lane = thread_rank() & (width - 1);
  return SERIAL ? j
                : (thread_rank() - lane) * cells + lane + (j % width * cells + j / width * width);
}

// The product has 64 bits, so that it merges with the one by sizeof(real). If the two stay apart,
// the assembler of CUDA 13.0 may regroup their factors wrongly, and address another row.
LOCKSTEP_INLINE SHARED real* shared_row(SHARED real* shared, int row, int length) {
  return shared + (Index)row * length;
}

// The rows in shared memory have an odd length, which avoids bank conflicts.
LOCKSTEP_INLINE void transpose_chunk(real* chunk, int width, SHARED real* shared) {
  const int lane = thread_rank() & (width - 1);
  SHARED real* column = shared_row(shared, thread_rank() - lane, width + 1) + lane;
  SHARED const real* row = shared_row(shared, thread_rank(), width + 1);
  sync_shared();  // Shared memory is free for the columns.
  LOCKSTEP_UNROLL_CELLS
  for (int j = 0; j < width; ++j) column[j * (width + 1)] = chunk[j];
  sync_shared();  // The rows are complete.
  LOCKSTEP_UNROLL_CELLS
  for (int j = 0; j < width; ++j) chunk[j] = row[j];
}

// Turns the coalesced order into neighbouring cells, or back.
LOCKSTEP_INLINE void transpose(real* field, int cells, SHARED real* shared) {
  if (!SERIAL) {
    LOCKSTEP_UNROLL_CELLS
    for (int k = 0; k < cells / 16; ++k) transpose_chunk(field + 16 * k, 16, shared);
    if (cells & 8) transpose_chunk(field + cells / 16 * 16, 8, shared);
    if (cells & 4) transpose_chunk(field + cells / 8 * 8, 4, shared);
    if (cells & 2) transpose_chunk(field + cells / 4 * 4, 2, shared);
  }
}

LOCKSTEP_INLINE ShortRange offsets_in_span(GLOBAL const Tile* tile, Range cells) {
  return relative_to(clipped(cells, tile->span_begin, tile->span_end), tile->span_begin);
}

// Loads the cells that `steps` steps depend on, and sets the rest of the span to 0.
LOCKSTEP_INLINE void load_fields(const KernelArguments* args, GLOBAL const Tile* tile, bool general,
                                 GLOBAL const real* in, int steps,
                                 real u[ALL_FIELDS][UNIFORM_CELLS], SHARED real* shared) {
  const DeviceAdvance advance = advance_for(args, tile);
  const Index halo = (Index)steps * REACH;
  const ShortRange read = offsets_in_span(tile, cells_read(tile, &advance, halo));
  const int count = cells_to_compute(tile, general);
  LOCKSTEP_UNROLL_CELLS
  for (int j = 0; j < count; ++j) {
    const int offset = coalesced_offset(j, count);
    const bool wanted = read.begin <= offset && offset < read.end;
    const Index cell = tile->span_begin + offset;
    const Index at = general && wanted ? position_of(&advance, cell) : advance.origin + cell;
    LOCKSTEP_UNROLL
    for (int f = 0; f < FIELDS; ++f) u[f][j] = wanted ? in[f * args->launch.field_stride + at] : 0;
  }
  LOCKSTEP_UNROLL
  for (int f = 0; f < FIELDS; ++f) transpose(u[f], count, shared);
  sync_shared();  // Shared memory is free for the halos.
}

LOCKSTEP_INLINE void store_fields(const KernelArguments* args, GLOBAL const Tile* tile,
                                  bool general, real u[ALL_FIELDS][UNIFORM_CELLS],
                                  SHARED real* shared) {
  const DeviceAdvance advance = advance_for(args, tile);
  const ShortRange write = offsets_in_span(tile, cells_written(tile, &advance));
  const Index first = advance.origin + tile->span_begin;
  const int count = cells_to_compute(tile, general);
  GLOBAL real* out = (GLOBAL real*)args->out;
  LOCKSTEP_UNROLL
  for (int f = 0; f < FIELDS; ++f) {
    transpose(u[f], count, shared);
    LOCKSTEP_UNROLL_CELLS
    for (int j = 0; j < count; ++j) {
      const int offset = coalesced_offset(j, count);
      const bool wanted = write.begin <= offset && offset < write.end;
      if (wanted) out[f * args->launch.field_stride + first + offset] = u[f][j];
    }
  }
  if (general) sync_global();  // A ring reads its own output back.
}

// Where a thread and its neighbours put their end cells in shared memory. Two sets of slots take
// turns, so that one barrier for each exchange is enough.
typedef struct HaloSlots {
  SHARED real *own, *left, *right;
  int to_other_set;
} HaloSlots;

// The threads at the block's ends are their own neighbours. What they read is finite, and it never
// reaches the cells that the tile writes.
LOCKSTEP_INLINE HaloSlots first_halo_slots(SHARED real* shared) {
  const int rank = thread_rank();
  const HaloSlots slots = {
      shared_row(shared, rank, HALO_SLOTS), shared_row(shared, greater(rank - 1, 0), HALO_SLOTS),
      shared_row(shared, lesser(rank + 1, block_size() - 1), HALO_SLOTS), HALO_SLOTS / 2};
  return slots;
}

enum { LINE_LENGTH = STAGE_REACH + UNIFORM_CELLS + STAGE_REACH };

// Fills the cells that stage s reads before near[0] and from near[count] on, in each of its lines.
LOCKSTEP_INLINE void exchange_halos(int s, real* near, int count, HaloSlots* slots) {
  LOCKSTEP_UNROLL
  for (int n = 0, slot = 0; n < LINES; slot += line_left(s, n) + line_right(s, n), ++n) {
    real* const line = near + n * LINE_LENGTH;
    LOCKSTEP_UNROLL
    for (int k = 0; k < STAGE_REACH; ++k) {
      if (SERIAL) line[-1 - k] = line[count + k] = 0;
      if (!SERIAL && k < line_left(s, n)) slots->own[slot + k] = line[count - 1 - k];
      if (!SERIAL && k < line_right(s, n)) slots->own[slot + line_left(s, n) + k] = line[k];
    }
  }
  if (SERIAL || !line_is_used(s, 0)) return;
  sync_shared();  // The neighbours' end cells have arrived.
  LOCKSTEP_UNROLL
  for (int n = 0, slot = 0; n < LINES; slot += line_left(s, n) + line_right(s, n), ++n) {
    real* const line = near + n * LINE_LENGTH;
    LOCKSTEP_UNROLL
    for (int k = 0; k < STAGE_REACH; ++k) {
      if (k < line_left(s, n)) line[-1 - k] = slots->left[slot + k];
      if (k < line_right(s, n)) line[count + k] = slots->right[slot + line_left(s, n) + k];
    }
  }
  slots->own += slots->to_other_set;
  slots->left += slots->to_other_set;
  slots->right += slots->to_other_set;
  slots->to_other_set = -slots->to_other_set;
}

// What a thread carries from step to step, besides its cells.
typedef struct StepState {
  HaloSlots slots;
  CellPlace place;  // of its first cell
  int signals_per_step;
} StepState;

LOCKSTEP_INLINE void step_cells(real u[ALL_FIELDS][UNIFORM_CELLS],
                                real c[COEFFICIENTS][GENERAL_CELLS], int count, bool general,
                                StepState* state) {
  LOCKSTEP_UNROLL
  for (int s = 0; s < STAGES; ++s) {
    real lines[LINES * LINE_LENGTH];
    real* const near = lines + STAGE_REACH;
    LOCKSTEP_UNROLL
    for (int n = 0; n < LINES; ++n) {
      if (!line_is_used(s, n)) continue;
      LOCKSTEP_UNROLL_CELLS
      for (int j = 0; j < count; ++j) near[n * LINE_LENGTH + j] = u[line_field(s, n)][j];
    }
    exchange_halos(s, near, count, &state->slots);

    LOCKSTEP_UNROLL_CELLS
    for (int turn = 0; turn < count; ++turn) {
      // The cells that must wait for a neighbour's come last.
      const int j = SERIAL ? turn : (turn + line_left(s, 0)) % count;
      real cell[ALL_FIELDS];
      real row[COEFFICIENTS];
      LOCKSTEP_UNROLL
      for (int f = 0; f < ALL_FIELDS; ++f) cell[f] = f < FIELDS || s > 0 ? u[f][j] : 0;
      LOCKSTEP_UNROLL
      for (int k = 0; k < COEFFICIENTS; ++k) row[k] = c[k][general ? j : 0];
      apply(s, cell, near + j, LINE_LENGTH, row, shifted(state->place, j));
      LOCKSTEP_UNROLL
      for (int f = 0; f < ALL_FIELDS; ++f) u[f][j] = cell[f];
    }
  }
  state->place.signals += state->signals_per_step;
}

LOCKSTEP_INLINE void advance_tile_as(const KernelArguments* args, GLOBAL const Tile* tile,
                                     bool general, SHARED real* shared) {
  real u[ALL_FIELDS][UNIFORM_CELLS];
  real c[COEFFICIENTS][GENERAL_CELLS];
  const int count = cells_to_compute(tile, general);
  load_coefficients(args, tile, general, c);
  SourcesAndTaps own;
  if (general) find_sources_and_taps(args, tile, &own);
  // With an even number of exchanges in the loop's body, the slots' addresses are constants. Yee's
  // uniform tiles gain too, since nvcc then keeps their coefficients in uniform registers.
  const bool two_steps_a_turn = !SERIAL && (STAGES % 2 == 1 || (STAGES == 2 && !general));
  int done = 0;
  do {
    const int steps = (int)lesser(advance_for(args, tile).steps - done, tile->depth);
    GLOBAL const real* in = done == 0 ? (GLOBAL const real*)args->in : (GLOBAL real*)args->out;
    load_fields(args, tile, general, in, steps, u, shared);
    const DeviceAdvance advance = advance_for(args, tile);
    StepState state = {first_halo_slots(shared),
                       place_of(args, &advance, general, thread_cells(tile).begin, done),
                       (int)advance.signals};
    if (general && has_only_few_taps(tile)) {
      const ThreadTap last = own.any ? thread_tap(args, tile, own.taps.end - 1) : own.tap;
      const bool has_pairs = tile->thread_taps > 1;
      LOCKSTEP_UNROLL_BY(1)
      for (int left = steps; left > 0; --left) {
        apply_few_taps(&own, last, has_pairs, u);
        step_cells(u, c, count, general, &state);
      }
    } else if (general && (SERIAL || tile->source_begin < tile->source_end ||
                           tile->tap_begin < tile->tap_end)) {
      for (int left = steps;; --left) {
        apply_sources_and_taps(args, tile, &own, u, steps > left, left > 0);
        if (left == 0) break;
        step_cells(u, c, count, general, &state);
      }
    } else if (two_steps_a_turn) {  // NOLINT(bugprone-branch-clone): the pragmas differ.
      LOCKSTEP_UNROLL_BY(2)
      for (int left = steps; left > 0; --left) step_cells(u, c, count, general, &state);
    } else {
      LOCKSTEP_UNROLL_BY(1)
      for (int left = steps; left > 0; --left) step_cells(u, c, count, general, &state);
    }
    store_fields(args, tile, general, u, shared);
    done += steps;
  } while (general && done < advance_for(args, tile).steps);
}

// The body of the tiled kernel, for block number `block`. Each call below becomes code of its own.
LOCKSTEP_INLINE void advance_tile(const KernelArguments* args, Index block, SHARED real* shared) {
  GLOBAL const Tile* tile = tile_of(args, block);
  if (tile->general) {
    advance_tile_as(args, tile, true, shared);
  } else {
    advance_tile_as(args, tile, false, shared);
  }
}
