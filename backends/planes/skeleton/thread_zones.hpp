// What the streaming kernel does in zones. This file is both C++ and OpenCL C.
//
// There are CONFINED fields and PROFILES profiles. They would take more registers than the dense
// fields do, and few threads need them, so they lie in the thread's own memory. That holds
// KEPT_PLANES planes of each, which is a power of two.

typedef struct ZoneMemory {
  real fields[CONFINED][KEPT_PLANES][CELLS];
  real profiles[PROFILES + 1][CELLS];
  int places[ZONES][CELLS];  // in a plane of the zone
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
      if (!is_on_side(&zone->rows, row) || !is_on_side(&zone->columns, column)) continue;
      const int down = rank_on_side(&zone->rows, row),
                across = rank_on_side(&zone->columns, column);
      zones.cells[z] |= 1U << cell;
      memory->places[z][cell] = down * zone->width + across;
      for (int k = 4 * z; z > 0 && k < lesser(4 * z + 4, (int)PROFILES); ++k) {
        memory->profiles[k][cell] =
            profile_of(args, z, FIELDS + CONFINED + k)[z == launch->row_axis ? down : across];
      }
    }
    if (!in_whole_warp(zones.cells[z] == 0)) zones.met |= 1 << z;
  }
  return zones;
}

// A thread's cells of one plane of a zone.
typedef struct ZonePlane {
  int zone, plane, rank;
  unsigned cells;  // a bit for each
} ZonePlane;

LOCKSTEP_INLINE ZonePlane zone_plane(const PlaneArguments* args, const ThreadCells* own,
                                     const ThreadZones* zones, int zone, int plane) {
  const ZonePlane found = {zone, plane,
                           rank_in_zone(args, zone, held_plane(args, own->first + plane)),
                           plane >= 0 ? zones->cells[zone] : 0};
  return found;
}

// Takes a field's first values from the state, and asks the cache for those of the next plane.
LOCKSTEP_INLINE void load_confined(const PlaneArguments* args, const ZoneMemory* memory,
                                   const ZonePlane* at, int field, real* values) {
  const KernelZone* zone = &args->launch.zones[at->zone];
  GLOBAL const real* from = (GLOBAL const real*)args->in + confined_position(zone, field, at->rank);
  KEEP_ADDRESS(from);
  FOR_CELLS values[cell] = at->cells >> cell & 1 ? from[memory->places[at->zone][cell]] : 0;
  FOR_CELLS {
    if (at->cells >> cell & 1) prefetch_line(from + zone->area + memory->places[at->zone][cell]);
  }
}

LOCKSTEP_INLINE void store_confined(const PlaneArguments* args, const ThreadCells* own,
                                    const ZoneMemory* memory, const ZonePlane* at, int field,
                                    const real* values) {
  const unsigned stored =
      own->begin <= at->plane && at->plane < own->end ? at->cells & own->written : 0;
  GLOBAL real* to =
      (GLOBAL real*)args->out + confined_position(&args->launch.zones[at->zone], field, at->rank);
  KEEP_ADDRESS(to);
  FOR_CELLS {
    if (stored >> cell & 1) to[memory->places[at->zone][cell]] = values[cell];
  }
}

LOCKSTEP_INLINE void recall_confined(const ZoneMemory* memory, const ZonePlane* at, int field,
                                     real* values) {
  const real* kept = memory->fields[field - FIELDS][at->plane & (KEPT_PLANES - 1)];
  FOR_CELLS values[cell] = at->cells >> cell & 1 ? kept[cell] : 0;
}

LOCKSTEP_INLINE void keep_confined(ZoneMemory* memory, const ZonePlane* at, int field,
                                   const real* values) {
  real* kept = memory->fields[field - FIELDS][at->plane & (KEPT_PLANES - 1)];
  FOR_CELLS {
    if (at->cells >> cell & 1) kept[cell] = values[cell];
  }
}

LOCKSTEP_INLINE void recall_profile(const PlaneArguments* args, const ZoneMemory* memory,
                                    const ZonePlane* at, int field, real* values) {
  FOR_CELLS {
    values[cell] = !(at->cells >> cell & 1) ? 0
                   : at->zone == 0          ? profile_of(args, 0, field)[at->rank]
                                            : memory->profiles[field - FIELDS - CONFINED][cell];
  }
}
