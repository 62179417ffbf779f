// The kernel that takes any update on any device. This file is both C++ and OpenCL C.
//
// A block walks a patch along x. Each stage of each step follows the one before it by as few planes
// as it reads ahead, and hands its fields on through rings of planes in the block's own memory. On
// a host, a block is one thread, and its rings stay in the cache.
//
// It needs MOST_RINGS, SERIAL, and step_cells, which takes a stage over a rectangle of cells.

typedef struct Rectangle {
  int row_begin, row_end, column_begin, column_end;
} Rectangle;

// One sweep at one plane.
typedef struct Visit {
  Patch patch;
  Rectangle cells;
  Index plane;
  GLOBAL real* memory;
  int at[MOST_RINGS];  // where row 0 and column 0 of the plane would lie, in each of its rings
} Visit;

// Each thread keeps to the same cells in all loops over one rectangle. A serial block takes the
// columns from `column` to `next` at once, and the body sets `next`.
#define FOR_ROWS(cells)                                                                         \
  for (int row = (cells).row_begin + thread_rank() / args->launch.lanes; row < (cells).row_end; \
       row += block_size() / args->launch.lanes)
#define FOR_COLUMNS(cells)                                                               \
  for (int column = (cells).column_begin + thread_rank() % args->launch.lanes, next = 0; \
       column < (cells).column_end; column = SERIAL ? next : column + args->launch.lanes)

// The patch with the margins that `steps` more steps and the rest of this one need.
LOCKSTEP_INLINE Rectangle widened_patch(const PlaneLaunch* launch, const Patch* patch,
                                        const Margins* own, int steps) {
  Rectangle cells;
  cells.row_begin = patch->row_begin - own->before[1] - steps * launch->reach.before[1];
  cells.row_end = patch->row_end + own->after[1] + steps * launch->reach.after[1];
  cells.column_begin = patch->column_begin - own->before[2] - steps * launch->reach.before[2];
  cells.column_end = patch->column_end + own->after[2] + steps * launch->reach.after[2];
  if (!launch->periodic[1]) {
    cells.row_begin = greater(cells.row_begin, 0);
    cells.row_end = lesser(cells.row_end, launch->rows);
  }
  if (!launch->periodic[2]) {
    cells.column_begin = greater(cells.column_begin, 0);
    cells.column_end = lesser(cells.column_end, launch->columns);
  }
  return cells;
}

LOCKSTEP_INLINE void clear_cells(const PlaneArguments* args, const Visit* visit, int ring) {
  FOR_ROWS(visit->cells) {
    GLOBAL real* to = visit->memory + (visit->at[ring] + row * args->launch.pitch);
    FOR_COLUMNS(visit->cells) {
      next = SERIAL ? visit->cells.column_end : column + 1;
      for (int i = column; i < next; ++i) to[i] = 0;
    }
  }
}

// The zone -1 has all cells. Rows and columns are those of the scheme, and no images.
LOCKSTEP_INLINE bool has_row(const PlaneLaunch* launch, int zone, int row) {
  return zone < 0 || is_on_side(&launch->zones[zone].rows, row);
}
LOCKSTEP_INLINE bool has_column(const PlaneLaunch* launch, int zone, int column) {
  return zone < 0 || is_on_side(&launch->zones[zone].columns, column);
}

// The next place at which a zone's side begins or ends, or else the end of the axis.
LOCKSTEP_INLINE int next_edge(const ZoneSide* side, int place, int end) {
  return place < side->begin       ? side->begin
         : place < side->gap_begin ? side->gap_begin
         : place < side->gap_end   ? side->gap_end
         : place < side->end       ? side->end
                                   : end;
}
// So many rows or columns from this one on are all in a zone, or all outside it.
LOCKSTEP_INLINE int rows_alike(const PlaneLaunch* launch, int zone, int row) {
  return (zone < 0 ? launch->rows : next_edge(&launch->zones[zone].rows, row, launch->rows)) - row;
}
LOCKSTEP_INLINE int columns_alike(const PlaneLaunch* launch, int zone, int column) {
  return (zone < 0 ? launch->columns
                   : next_edge(&launch->zones[zone].columns, column, launch->columns)) -
         column;
}

// Where a cell of a field lies in a buffer of the state. `rank` is the plane's in the field's zone.
LOCKSTEP_INLINE Index cell_position(const PlaneArguments* args, int field, int zone, Index held,
                                    int rank, int row, int column) {
  if (zone < 0) return state_position(args, field, held) + row * args->launch.columns + column;
  const KernelZone* own = &args->launch.zones[zone];
  return confined_position(own, field, rank) + rank_on_side(&own->rows, row) * own->width +
         rank_on_side(&own->columns, column);
}

// A profile's zone has the number of its axis. Along any but x, it is the same in all planes, so
// its ring has only one, which is filled when the tile's `first` plane is loaded.
LOCKSTEP_INLINE void load_profile(const PlaneArguments* args, const Visit* visit, int field,
                                  int zone, bool first) {
  const PlaneLaunch* launch = &args->launch;
  const int rank = zone == 0 ? rank_in_zone(args, 0, held_plane(args, visit->plane)) : 0;
  if (zone == 0 ? rank < 0 : !first) return;
  const KernelZone* own = &launch->zones[zone];
  GLOBAL const real* profile = profile_of(args, zone, field);
  FOR_ROWS(visit->cells) {
    const int own_row = wrapped(row, launch->rows);
    if (!has_row(launch, zone, own_row)) continue;
    GLOBAL real* to = visit->memory + (visit->at[field] + row * launch->pitch);
    FOR_COLUMNS(visit->cells) {
      const int own_column = wrapped(column, launch->columns);
      next = SERIAL && zone == 0 ? visit->cells.column_end : column + 1;
      if (zone > 0 && !has_column(launch, zone, own_column)) continue;
      const real value =
          profile[zone == 0                  ? rank
                  : zone == launch->row_axis ? rank_on_side(&own->rows, own_row)
                                             : rank_on_side(&own->columns, own_column)];
      for (int i = column; i < next; ++i) to[i] = value;
    }
  }
}

// Copies a field between the state and a ring. A serial block takes a rectangle at a time.
LOCKSTEP_INLINE void copy_cells(const PlaneArguments* args, const Visit* visit, Rectangle cells,
                                int ring, int field, int zone, bool loads) {
  const PlaneLaunch* launch = &args->launch;
  const Index held = loads ? held_plane(args, visit->plane) : visit->plane;
  const int rank = zone < 0 ? 0 : rank_in_zone(args, zone, held);
  if (rank < 0) return;
  const int width = zone < 0 ? launch->columns : launch->zones[zone].width;
  FOR_ROWS(cells) {
    const int own_row = wrapped(row, launch->rows);
    const int rows = SERIAL ? lesser(cells.row_end - row, rows_alike(launch, zone, own_row)) : 1;
    FOR_COLUMNS(cells) {
      const int own = wrapped(column, launch->columns);
      next =
          SERIAL ? lesser(cells.column_end, column + columns_alike(launch, zone, own)) : column + 1;
      if (!has_row(launch, zone, own_row) || !has_column(launch, zone, own)) continue;
      const Index position = cell_position(args, field, zone, held, rank, own_row, own);
      GLOBAL real* kept = visit->memory + (visit->at[ring] + row * launch->pitch + column);
      GLOBAL const real* from = loads ? (GLOBAL const real*)args->in + position : kept;
      GLOBAL real* to = loads ? kept : (GLOBAL real*)args->out + position;
      for (int k = 0; k < rows; ++k) {
        LOCKSTEP_INDEPENDENT
        for (int i = 0; i < next - column; ++i) to[i] = from[i];
        from += loads ? width : launch->pitch;
        to += loads ? launch->pitch : width;
      }
    }
    row += rows - 1;
  }
}

// A serial block takes a rectangle of cells with equal coefficients in one call. It has few rows,
// so that the rectangles beside it find their cache lines still there.
LOCKSTEP_INLINE void take_stage(const PlaneArguments* args, const Visit* visit,
                                const Sweep* sweep) {
  const PlaneLaunch* launch = &args->launch;
  const Index held = held_plane(args, visit->plane);
  const int zone = sweep->zone;
  if (zone >= 0 && rank_in_zone(args, zone, held) < 0) return;
  const int map = map_number(args, held);
  GLOBAL const real* signals = signals_of_step(args, sweep->step);
  FOR_ROWS(visit->cells) {
    const int own_row = wrapped(row, launch->rows);
    const Index first = map_position(args, map) + own_row * launch->columns;
    const int alike = SERIAL ? rows_alike(launch, zone, own_row) : 1;
    if (!has_row(launch, zone, own_row)) {
      row += alike - 1;
      continue;
    }
    const int rows = SERIAL
                         ? lesser(lesser(lesser(visit->cells.row_end - row, 16), alike),
                                  PLANE_TABLE(int, equal_rows)[(Index)map * launch->rows + own_row])
                         : 1;
    FOR_COLUMNS(visit->cells) {
      const int own = wrapped(column, launch->columns);
      next = SERIAL ? lesser(visit->cells.column_end, column + columns_alike(launch, zone, own))
                    : column + 1;
      if (!has_column(launch, zone, own)) continue;
      const unsigned entry = PLANE_TABLE(unsigned, maps)[first + own];
      if (SERIAL) next = lesser(next, column + PLANE_TABLE(int, run_ends)[first + own] - own);
      // A long run is faster if its vectors do not straddle cache lines.
      const int unaligned = -column & (32 / (int)sizeof(real) - 1);
      if (unaligned > 0 && next - column > 64) next = column + unaligned;
      step_cells(args, 2 * sweep->stage + (int)(entry & 1), visit->memory, visit->at,
                 PLANE_TABLE(real, values) + (Index)(entry / 2) * launch->row_values, signals,
                 row * launch->pitch + column, next - column, rows);
    }
    row += rows - 1;
  }
}

LOCKSTEP_INLINE void drive_cells(const PlaneArguments* args, const Visit* visit, int ring,
                                 int field, int step) {
  const PlaneLaunch* launch = &args->launch;
  const Index plane = original_plane(args, visit->plane);
  for (int number = visit->patch.source_begin; number < visit->patch.source_end; ++number) {
    GLOBAL const PatchSource* source = PLANE_TABLE(PatchSource, sources) + number;
    if (!drives_plane(source, field, plane)) continue;
    const real signal = source_signal(args, source, plane, step);
    FOR_ROWS(visit->cells) {
      const int own_row = wrapped(row, launch->rows);
      if (!drives_row(source, own_row)) continue;
      GLOBAL real* to = visit->memory + (visit->at[ring] + row * launch->pitch);
      FOR_COLUMNS(visit->cells) {
        const int own = wrapped(column, launch->columns);
        next = column + (own < source->column_begin ? source->column_begin - own
                         : own < source->column_end ? 1
                                                    : launch->columns - own);
        if (drives_column(source, own))
          to[column] =
              mul_add(source_weight(args, source, plane, own_row, own), signal, to[column]);
      }
    }
  }
}

// Records the taps of a field as it is before `step`.
LOCKSTEP_INLINE void tap_cells(const PlaneArguments* args, const Visit* visit, int ring, int field,
                               int step) {
  for (int number = visit->patch.tap_begin + thread_rank(); number < visit->patch.tap_end;
       number += block_size()) {
    GLOBAL const PatchTap* tap = PLANE_TABLE(PatchTap, taps) + number;
    if (tap->plane != visit->plane || tap->field != field) continue;
    record_tap(args, tap, step,
               visit->memory[visit->at[ring] + tap->row * args->launch.pitch + tap->column]);
  }
}

// `first` is the first plane that the tile loads.
LOCKSTEP_INLINE void sweep_plane(const PlaneArguments* args, Visit* visit, const Sweep* sweep,
                                 Index first) {
  const PlaneLaunch* launch = &args->launch;
  GLOBAL const RingUse* rings = PLANE_TABLE(RingUse, rings) + sweep->read_begin;
  const int writes = sweep->write_begin - sweep->read_begin;
  const int count = sweep->write_end - sweep->read_begin;
  // Column 0 would lie at the start of a cache line.
  const int corner = visit->patch.top * launch->pitch + (visit->patch.left & -LINE_VALUES);
  for (int ring = 0; ring < count; ++ring) {
    const unsigned turn = (unsigned)(visit->plane - first + rings[ring].shift);
    visit->at[ring] =
        (rings[ring].first_slot + (int)(turn % (unsigned)rings[ring].slots)) * launch->area -
        corner;
  }
  const bool exists = plane_exists(args, visit->plane);
  if (exists && sweep->step >= 0) take_stage(args, visit, sweep);
  for (int ring = writes; ring < count; ++ring) {
    if (!exists) {
      if (rings[ring].zone < 0) clear_cells(args, visit, ring);
    } else if (sweep->step < 0 && ring >= launch->fields) {
      load_profile(args, visit, ring, rings[ring].zone,
                   visit->plane == first || !plane_exists(args, visit->plane - 1));
    } else if (sweep->step < 0) {
      copy_cells(args, visit, visit->cells, ring, ring, rings[ring].zone, true);
    } else if (rings[ring].field >= 0 && rings[ring].zone < 0) {
      drive_cells(args, visit, ring, rings[ring].field, sweep->step);
    }
  }
}

LOCKSTEP_INLINE void deliver_plane(const PlaneArguments* args, const Visit* visit,
                                   const Sweep* sweep) {
  for (int use = sweep->write_begin; use < sweep->write_end; ++use) {
    const RingUse ring = PLANE_TABLE(RingUse, rings)[use];
    if (ring.field < 0) continue;
    if (sweep->step + 1 == args->launch.steps) {
      const Patch* patch = &visit->patch;
      const Rectangle cells = {patch->row_begin, patch->row_end, patch->column_begin,
                               patch->column_end};
      copy_cells(args, visit, cells, use - sweep->read_begin, ring.field, ring.zone, false);
    } else {
      tap_cells(args, visit, use - sweep->read_begin, ring.field, sweep->step + 1);
    }
  }
}

LOCKSTEP_INLINE void sweep_tile(const PlaneArguments* args, Index tile, GLOBAL real* memory) {
  const PlaneLaunch* launch = &args->launch;
  Visit visit;
  visit.patch = PLANE_TABLE(Patch, patches)[tile % launch->patches];
  visit.memory = memory;
  const Index begin = launch->begin + tile / launch->patches * launch->chunk;
  const Index end = lesser(begin + launch->chunk, launch->end);
  const Index first = begin - launch->steps * launch->reach.before[0];
  const int sweeps = 1 + launch->steps * launch->stages;
  const int values = launch->dense_slots * launch->area;

  // Nothing ever writes the cells beyond a wall.
  sync_global();
  for (int i = thread_rank(); i < values; i += block_size()) memory[i] = 0;
  sync_global();
  for (Index lead = first; lead < end + launch->steps * launch->reach.after[0]; ++lead) {
    for (int number = 0; number < sweeps; ++number) {
      const Sweep sweep = PLANE_TABLE(Sweep, sweeps)[number];
      const int later = launch->steps - 1 - sweep.step;
      visit.plane = lead - sweep.lag;
      if (visit.plane >= begin - sweep.margins.before[0] - later * launch->reach.before[0] &&
          visit.plane < end + sweep.margins.after[0] + later * launch->reach.after[0]) {
        visit.cells = widened_patch(launch, &visit.patch, &sweep.margins, later);
        sweep_plane(args, &visit, &sweep, first);
      }
      sync_global();
      if (begin <= visit.plane && visit.plane < end) deliver_plane(args, &visit, &sweep);
    }
    // A zone's stage works in place, so the next plane may be loaded where this one is being
    // stored.
    sync_global();
  }
}

LOCKSTEP_INLINE void sweep_tiles(const PlaneArguments* args, Index block) {
  GLOBAL real* memory = (GLOBAL real*)args->memory + block * args->launch.block_values;
  for (Index tile = block; tile < args->launch.tiles; tile += args->launch.blocks)
    sweep_tile(args, tile, memory);
}

#undef FOR_ROWS
#undef FOR_COLUMNS
