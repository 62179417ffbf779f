// What the streaming kernel does in zones. This file is both C++ and OpenCL C.
//
// There are CONFINED fields and PROFILES profiles. They would take more registers than the dense
// fields do, and few threads need them, so they lie in the thread's own memory. That holds a ring
// of KEPT_PLANES planes, in which the stages change each plane between its loading and its storing.
// An absorber's loop borrows the ring of its one zone into registers.

// The alignment lets a thread move several cells at once.
typedef struct __attribute__((aligned(16))) CellValues {
  real of[CELLS];
} CellValues;

typedef struct ZoneMemory {
  CellValues fields[KEPT_PLANES][CONFINED];
  real plane_profiles[KEPT_PLANES][4];
  CellValues profiles[PROFILES + 1];
  unsigned places[ZONES][CELLS];  // in a plane of the zone
} ZoneMemory;

typedef struct ThreadZones {
  unsigned cells[ZONES];  // a bit for each that lies in the zone
  int met;                // a bit for each zone in which a thread of the warp has some
} ThreadZones;

LOCKSTEP_INLINE ThreadZones zones_of_thread(const PlaneArguments* args, const ThreadCells* own,
                                            ZoneMemory* memory) {
  const PlaneLaunch* launch = &args->launch;
  ThreadZones zones;
  zones.met = 0;
  LOCKSTEP_UNROLL
  for (int z = 0; z < ZONES; ++z) {
    const KernelZone* zone = &launch->zones[z];
    zones.cells[z] = 0;
    FOR_CELLS {
      const int row = (int)(own->place[cell] / (unsigned)launch->columns);
      const int column = (int)own->place[cell] - row * launch->columns;
      const bool inside = is_on_side(&zone->rows, row) && is_on_side(&zone->columns, column);
      const int down = rank_on_side(&zone->rows, row),
                across = rank_on_side(&zone->columns, column);
      if (inside) zones.cells[z] |= 1U << cell;
      memory->places[z][cell] = inside ? (unsigned)(down * zone->width + across) : 0;
      LOCKSTEP_UNROLL
      for (int k = 4 * z; k < 4 * z + 4; ++k) {
        if (z == 0 || k >= PROFILES) continue;
        GLOBAL const real* profile = profile_of(args, z, FIELDS + CONFINED + k);
        memory->profiles[k].of[cell] = inside ? profile[z == launch->row_axis ? down : across] : 0;
      }
    }
    if (!in_whole_warp(zones.cells[z] == 0)) zones.met |= 1 << z;
  }
  return zones;
}

// The stages begin some planes before plane 0.
LOCKSTEP_INLINE unsigned ring_slot(int plane) {
  return (unsigned)(plane + KEPT_PLANES) % KEPT_PLANES;
}

LOCKSTEP_INLINE CellValues* kept_values(ZoneMemory* memory, int field, int plane) {
  return &memory->fields[ring_slot(plane)][field - FIELDS];
}

LOCKSTEP_INLINE CellValues profile_values(const ZoneMemory* memory, int field, int plane) {
  const int k = field - FIELDS - CONFINED;
  if (k >= 4) return memory->profiles[k];
  CellValues values;
  FOR_CELLS values.of[cell] = memory->plane_profiles[ring_slot(plane)][k];
  return values;
}

// The same where a thread's cells lie in one column of the absorber. It takes a single register.
LOCKSTEP_INLINE CellValues column_profile(const ZoneMemory* memory, int field, unsigned cells) {
  real value = 0;
  FOR_CELLS {
    if (cells >> cell & 1) value = memory->profiles[field - FIELDS - CONFINED].of[cell];
  }
  CellValues values;
  FOR_CELLS values.of[cell] = value;
  return values;
}

// A thread's cells in one zone.
typedef struct ZoneCells {
  int zone, first_field;
  unsigned inside;  // a bit for each
  unsigned places[CELLS], probes[SECTORS];
} ZoneCells;

LOCKSTEP_INLINE ZoneCells cells_in_zone(const ThreadZones* zones, const ZoneMemory* memory,
                                        int zone, int first_field) {
  ZoneCells cells;
  cells.zone = zone;
  cells.first_field = first_field;
  cells.inside = zones->cells[zone];
  FOR_CELLS {
    cells.places[cell] = memory->places[zone][cell];
    if (is_probe(cell)) cells.probes[cell / SECTOR_CELLS] = cells.places[cell];
  }
  return cells;
}

LOCKSTEP_INLINE int rank_of_plane(const PlaneArguments* args, const ThreadCells* own, int zone,
                                  int plane) {
  return rank_in_zone(args, zone, held_plane(args, own->first + plane));
}

LOCKSTEP_INLINE GLOBAL real* confined_plane(const PlaneArguments* args, GLOBAL const Byte* state,
                                            const ZoneCells* cells, int field, int rank) {
  const KernelZone* zone = &args->launch.zones[cells->zone];
  return strided((GLOBAL const real*)state + confined_position(zone, cells->first_field, rank),
                 field - cells->first_field, zone->field_stride);
}

// Also asks the cache for the next plane.
LOCKSTEP_INLINE CellValues load_confined(const PlaneArguments* args, const ZoneCells* cells,
                                         int field, int rank) {
  GLOBAL const real* from = confined_plane(args, args->in, cells, field, rank);
  CellValues values;
  FOR_CELLS values.of[cell] = cells->inside >> cell & 1 ? from[cells->places[cell]] : 0;
  LOCKSTEP_UNROLL
  for (int k = 0; k < SECTORS; ++k)
    prefetch_line(from + ((unsigned)args->launch.zones[cells->zone].area + cells->probes[k]));
  return values;
}

LOCKSTEP_INLINE void store_confined(const PlaneArguments* args, const ZoneCells* cells,
                                    unsigned written, int field, int rank, CellValues values) {
  GLOBAL real* to = confined_plane(args, args->out, cells, field, rank);
  FOR_CELLS {
    if ((cells->inside & written) >> cell & 1) to[cells->places[cell]] = values.of[cell];
  }
}

// Puts a plane of a zone's fields into the ring.
LOCKSTEP_INLINE void fill_ring(const PlaneArguments* args, const ThreadCells* own,
                               const ThreadZones* zones, ZoneMemory* memory, int zone, int plane,
                               int first_field, int end_field) {
  const ZoneCells cells = cells_in_zone(zones, memory, zone, first_field);
  const int rank = rank_of_plane(args, own, zone, plane);
  LOCKSTEP_UNROLL
  for (int field = first_field; field < end_field; ++field)
    *kept_values(memory, field, plane) = load_confined(args, &cells, field, rank);
  LOCKSTEP_UNROLL
  for (int k = 0; k < 4; ++k) {
    if (zone == 0 && PROFILES > 0)
      memory->plane_profiles[ring_slot(plane)][k] =
          profile_of(args, 0, FIELDS + CONFINED + k)[rank];
  }
}

// Stores the plane that has taken all the steps of the pass when plane `lead` has been loaded.
LOCKSTEP_INLINE void drain_ring(const PlaneArguments* args, const ThreadCells* own,
                                const ThreadZones* zones, ZoneMemory* memory, int zone, int lead,
                                int first_field, int end_field) {
  const int plane = lead - args->launch.steps * args->launch.reach.after[0];
  const int rank = plane < own->begin ? -1 : rank_of_plane(args, own, zone, plane);
  if (rank < 0) return;
  const ZoneCells cells = cells_in_zone(zones, memory, zone, first_field);
  LOCKSTEP_UNROLL
  for (int field = first_field; field < end_field; ++field)
    store_confined(args, &cells, own->written, field, rank, *kept_values(memory, field, plane));
}
