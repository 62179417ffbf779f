// What the streaming kernel does with the cells that one thread holds. This file is both C++ and
// OpenCL C. The kernel itself is printed, by ../streaming.cpp.
//
// A block has WARPS rows of 32 threads, and each thread has ROWS rows of COLUMNS cells. A full pass
// has DEPTH steps. There are FIELDS dense fields. A row of coefficients takes ROW_VALUES.
// WALL_TESTS says whether the update looks for walls outside of zones.
//
// KEEP_ADDRESS stops the compiler from working a plane's address out again for each cell.

// If a thread has several columns, its stores are staged in the first so many values of shared
// memory, so that each writes whole cache lines.
enum { CELLS = ROWS * COLUMNS, THREADS = 32 * WARPS, STAGED = COLUMNS > 1 ? CELLS* THREADS : 0 };
// The second-level cache fetches sectors of 32 bytes.
enum { SECTOR_CELLS = 32 / sizeof(real), SECTORS = (CELLS + SECTOR_CELLS - 1) / SECTOR_CELLS };

// The alignment lets a thread load several coefficients at once.
typedef struct __attribute__((aligned(16))) CoefficientRow {
  real c[ROW_VALUES];
} CoefficientRow;

// Planes are counted from the first that the tile reads.
typedef struct ThreadCells {
  int patch;
  Index first;               // that plane's number in the scheme
  int begin, end, read_end;  // of the planes that the tile writes, and of those that it reads
  Index out;                 // where that plane would lie in the first field of the output
  unsigned place[CELLS];     // in a plane; beyond a wall, it is just past the plane's end
  unsigned probes[SECTORS];  // some of those places; a warp's lie in all the sectors of its cells
  unsigned inside, written;  // a bit for each cell
  // These stand for `out` and `written` in staged stores, in which a thread has every 32nd cell of
  // its warp's rows.
  Index stored_at;
  unsigned stored;
} ThreadCells;

// What the kernel must know of a plane. Working it out takes about as long as several steps of the
// plane do, so that is done once for all the planes that are alike.
typedef struct PlaneFacts {
  Index in;               // where it lies in the first field of the input
  unsigned loaded;        // a bit for each cell that is read
  int row, alike, zones;  // as in PatchPlane
  int map;
} PlaneFacts;

#define FOR_CELLS LOCKSTEP_UNROLL for (int cell = 0; cell < CELLS; ++cell)

LOCKSTEP_INLINE int place_on_axis(int place, int cells, int periodic) {
  return periodic ? wrapped(place, cells) : 0 <= place && place < cells ? place : -1;
}

LOCKSTEP_INLINE bool writes_cell(const Patch* patch, int row, int column) {
  return patch->row_begin <= row && row < patch->row_end && patch->column_begin <= column &&
         column < patch->column_end;
}

// Of each SECTOR_CELLS of a thread's cells, the last for which this holds is asked for ahead.
LOCKSTEP_INLINE bool is_probe(int cell) {
  const int choices = lesser((int)SECTOR_CELLS, CELLS - cell / SECTOR_CELLS * SECTOR_CELLS);
  return cell % SECTOR_CELLS == 0 || (ROWS > 1 && cell % SECTOR_CELLS == thread_rank() % choices);
}

LOCKSTEP_INLINE ThreadCells cells_of_thread(const PlaneArguments* args, int tile) {
  const PlaneLaunch* launch = &args->launch;
  ThreadCells own;
  // The slow tiles start first, so that all end at about the same time.
  const int slow_tiles = launch->slow_patches * launch->slow_chunks;
  const bool slow = tile < slow_tiles;
  const int group = slow ? launch->slow_patches : launch->patches - launch->slow_patches;
  const int number = slow ? tile : tile - slow_tiles;
  const Index chunk = slow ? launch->slow_chunk : launch->chunk;
  own.patch = number % group + (slow ? 0 : launch->slow_patches);
  const Index begin = launch->begin + number / group * chunk;
  own.begin = launch->steps * launch->reach.before[0];
  own.end = own.begin + (int)lesser(chunk, launch->end - begin);
  own.read_end = own.end + launch->steps * launch->reach.after[0];
  own.first = begin - own.begin;
  own.out = state_position(args, 0, own.first);
  const Patch patch = PLANE_TABLE(Patch, patches)[own.patch];
  own.inside = own.written = own.stored = 0;
  own.stored_at = own.out + (patch.top + thread_rank() / 32 * ROWS) * launch->columns + patch.left +
                  thread_rank() % 32;
  FOR_CELLS {
    const int row = patch.top + thread_rank() / 32 * ROWS + cell / COLUMNS;
    const int column = patch.left + thread_rank() % 32 * COLUMNS + cell % COLUMNS;
    const int own_row = place_on_axis(row, launch->rows, launch->periodic[1]);
    const int own_column = place_on_axis(column, launch->columns, launch->periodic[2]);
    const bool inside = own_row >= 0 && own_column >= 0;
    own.place[cell] =
        (unsigned)(inside ? own_row * launch->columns + own_column : plane_size(args));
    if (is_probe(cell)) own.probes[cell / SECTOR_CELLS] = own.place[cell];
    if (inside) own.inside |= 1U << cell;
    if (writes_cell(&patch, row, column)) own.written |= 1U << cell;
    if (writes_cell(&patch, row, patch.left + thread_rank() % 32 + cell % COLUMNS * 32))
      own.stored |= 1U << cell;
  }
  return own;
}

// The thread so many rows and columns of threads away. At the block's edge it is a nearer one,
// whose values never reach a written cell.
LOCKSTEP_INLINE int thread_at(int rows, int columns) {
  return lesser(greater(thread_rank() / 32 + rows, 0), (int)WARPS - 1) * 32 +
         lesser(greater(thread_rank() % 32 + columns, 0), 31);
}

LOCKSTEP_INLINE PlaneFacts facts_of(const PlaneArguments* args, const ThreadCells* own, int plane) {
  PlaneFacts facts = {0, 0, MIXED_ROWS, 1, 0, 0};
  if (plane >= own->read_end || !plane_exists(args, own->first + plane)) return facts;
  const Index held = held_plane(args, own->first + plane);
  const PatchPlane found = PLANE_TABLE(
      PatchPlane, patch_planes)[own->patch * (args->launch.table_end - args->launch.table_begin) +
                                table_place(args, held)];
  facts.in = state_position(args, 0, held);
  facts.loaded = own->inside;
  facts.row = found.row;
  facts.zones = found.zones;
  facts.alike = lesser(found.alike, own->read_end - plane);
  facts.map = map_number(args, held);
  return facts;
}

LOCKSTEP_INLINE void move_on(const PlaneArguments* args, const ThreadCells* own, int plane,
                             PlaneFacts* facts) {
  facts->in += plane_size(args);
  if (__builtin_expect(--facts->alike == 0, 0)) *facts = facts_of(args, own, plane);
}

// The address so many strides on. Products would be kept in registers, a pair for each field.
LOCKSTEP_INLINE GLOBAL real* strided(GLOBAL const real* address, int count, Index stride) {
  KEEP_ADDRESS(address);
  LOCKSTEP_UNROLL
  for (int k = 0; k < count; ++k) {
    address += stride;
    KEEP_ADDRESS(address);
  }
  return (GLOBAL real*)address;
}

LOCKSTEP_INLINE GLOBAL const real* input_plane(const PlaneArguments* args, Index position,
                                               int field) {
  return strided((GLOBAL const real*)args->in + position, field, args->launch.field_size);
}

LOCKSTEP_INLINE void load_plane(const PlaneArguments* args, const ThreadCells* own, int field,
                                const PlaneFacts* facts, real* values) {
  GLOBAL const real* from = input_plane(args, facts->in, field);
  FOR_CELLS values[cell] = facts->loaded >> cell & 1 ? from[own->place[cell]] : 0;
}

// Asks the second-level cache for the plane so many after this one, if that is alike. A cell
// beyond a wall may ask for an address just past the buffer, which a prefetch ignores.
LOCKSTEP_INLINE void prefetch_plane(const PlaneArguments* args, const ThreadCells* own, int field,
                                    const PlaneFacts* facts, int ahead) {
  GLOBAL const real* from = input_plane(
      args, facts->in + (ahead > 0 && ahead < facts->alike ? ahead : 0) * plane_size(args), field);
  LOCKSTEP_UNROLL
  for (int k = 0; k < SECTORS; ++k) prefetch_line(from + own->probes[k]);
}

LOCKSTEP_INLINE GLOBAL real* output_plane(const PlaneArguments* args, Index first, int field,
                                          int plane) {
  return strided((GLOBAL real*)args->out + first + plane * plane_size(args), field,
                 args->launch.field_size);
}

// The branch keeps NVIDIA's assembler from working all addresses out early, in registers that the
// stages need.
LOCKSTEP_INLINE void store_cells(const PlaneArguments* args, const ThreadCells* own, int field,
                                 int plane, const real* values) {
  if (plane < own->begin || plane >= own->end) return;
  GLOBAL real* to = output_plane(args, own->out, field, plane);
  FOR_CELLS {
    if (own->written >> cell & 1) to[own->place[cell]] = values[cell];
  }
}

// Stores a plane that has taken DEPTH steps, unless the pass is shorter.
LOCKSTEP_INLINE void store_plane(const PlaneArguments* args, const ThreadCells* own, int field,
                                 int plane, const real* values, SHARED real* shared) {
  const bool is_full = args->launch.steps == DEPTH;
  if (!STAGED) {
    if (is_full) store_cells(args, own, field, plane, values);
    return;
  }
  const unsigned stored = is_full && own->begin <= plane && plane < own->end ? own->stored : 0;
  GLOBAL real* to = output_plane(args, own->stored_at, field, plane);
  const int column = thread_rank() % 32 * COLUMNS;
  SHARED real* first = shared + column / 32 * THREADS + thread_rank() / 32 * 32 + column % 32;
  FOR_CELLS first[cell / COLUMNS * COLUMNS * THREADS + cell % COLUMNS] = values[cell];
  sync_warp();
  FOR_CELLS {
    const real value = shared[cell * THREADS + thread_rank()];
    if (stored >> cell & 1)
      (to + cell / COLUMNS * args->launch.columns)[cell % COLUMNS * 32] = value;
  }
  sync_warp();
}

LOCKSTEP_INLINE GLOBAL const unsigned* entries_of(const PlaneArguments* args, int map) {
  GLOBAL const unsigned* entries = PLANE_TABLE(unsigned, maps) + map_position(args, map);
  KEEP_ADDRESS(entries);
  return entries;
}

LOCKSTEP_INLINE void prefetch_map(const PlaneArguments* args, const ThreadCells* own, int map) {
  LOCKSTEP_UNROLL
  for (int k = 0; k < SECTORS; ++k) prefetch_line(entries_of(args, map) + own->probes[k]);
}

LOCKSTEP_INLINE GLOBAL const CoefficientRow* row_of(const PlaneArguments* args, unsigned entry) {
  return PLANE_TABLE(CoefficientRow, values) + entry / 2;
}

// A bit for each cell in which the update must look for walls.
LOCKSTEP_INLINE unsigned cells_at_walls(const ThreadCells* own, GLOBAL const unsigned* entries) {
  unsigned found = 0;
  FOR_CELLS found |= (entries[own->place[cell]] & 1) << cell;
  return found;
}

// Whether each thread's cells have one row of coefficients, and need not look for walls.
LOCKSTEP_INLINE bool is_uniform(const PlaneArguments* args, const ThreadCells* own,
                                const PlaneFacts* facts) {
  // Where warps cannot go their own ways, the whole block must agree.
  if (!SHUFFLES) return facts->row >= (COLUMNS == 1 && !WALL_TESTS ? ROW_FOR_EACH_COLUMN : 0);
  GLOBAL const unsigned* entries = entries_of(args, facts->map);
  const unsigned first = entries[own->place[0]];
  bool holds = first % 2 == 0 && !(WALL_TESTS && first == 0);
  FOR_CELLS holds &= entries[own->place[cell]] == first;
  return in_whole_warp(holds);
}
