// What both kernels of two and three dimensions use. This file is both C++ and OpenCL C.

#define PLANE_TABLE(Type, name) ((GLOBAL const Type*)(args->tables + args->launch.name##_at))

// The row or column of which `place` is a periodic image.
LOCKSTEP_INLINE int wrapped(int place, int period) {
  if (0 <= place && place < period) return place;
  const int rest = place % period;
  return rest < 0 ? rest + period : rest;
}

LOCKSTEP_INLINE bool plane_exists(const PlaneArguments* args, Index plane) {
  return args->launch.periodic[0] || (0 <= plane && plane < args->launch.planes);
}

// The plane of the scheme of which an existing one is an image. It is never many periods away, and
// a GPU divides large numbers slowly.
LOCKSTEP_INLINE Index original_plane(const PlaneArguments* args, Index plane) {
  LOCKSTEP_UNROLL_BY(1)
  while (plane < 0) plane += args->launch.planes;
  LOCKSTEP_UNROLL_BY(1)
  while (plane >= args->launch.planes) plane -= args->launch.planes;
  return plane;
}

// The number under which the buffers and the tables hold an existing plane.
LOCKSTEP_INLINE Index held_plane(const PlaneArguments* args, Index plane) {
  return args->launch.wraps ? original_plane(args, plane) : plane;
}

LOCKSTEP_INLINE Index plane_size(const PlaneArguments* args) { return args->launch.plane_size; }

// Where a field's held plane starts in a buffer of the state.
LOCKSTEP_INLINE Index state_position(const PlaneArguments* args, int field, Index held) {
  return (field * args->launch.field_stride + args->launch.origin + held) * plane_size(args);
}

// A held plane's place in the tables. One that they lack never reaches a written cell.
LOCKSTEP_INLINE Index table_place(const PlaneArguments* args, Index held) {
  const PlaneLaunch* launch = &args->launch;
  return lesser(greater(held, launch->table_begin), launch->table_end - 1) - launch->table_begin;
}

// A map has an entry for each cell of a plane: twice the number of its row of coefficients, plus 1
// if the update must look for walls there. Row 0 is all zeros. So is map 0, and so is one more
// entry at the end of each map.
LOCKSTEP_INLINE int map_number(const PlaneArguments* args, Index held) {
  return PLANE_TABLE(int, map_numbers)[table_place(args, held)];
}
LOCKSTEP_INLINE Index map_position(const PlaneArguments* args, int map) {
  return map * (plane_size(args) + 1);
}

LOCKSTEP_INLINE int rank_in_zone(const PlaneArguments* args, int zone, Index held) {
  return PLANE_TABLE(int, zone_ranks)[table_place(args, held) * ZONES + zone];
}
LOCKSTEP_INLINE bool is_on_side(const ZoneSide* side, int place) {
  return side->begin <= place && place < side->end &&
         (place < side->gap_begin || place >= side->gap_end);
}
LOCKSTEP_INLINE int rank_on_side(const ZoneSide* side, int place) {
  return place - side->begin - (place < side->gap_end ? 0 : side->gap_end - side->gap_begin);
}
// Where a confined field's plane of this rank starts in a buffer of the state.
LOCKSTEP_INLINE Index confined_position(const KernelZone* zone, int field, int rank) {
  return zone->fields_at + field * zone->field_stride + (Index)rank * zone->area;
}
// A profile's values, by the rank of the plane, the row or the column.
LOCKSTEP_INLINE GLOBAL const real* profile_of(const PlaneArguments* args, int zone, int field) {
  const KernelZone* own = &args->launch.zones[zone];
  return PLANE_TABLE(real, values) + (own->profiles_at + field * own->profile_stride);
}

LOCKSTEP_INLINE GLOBAL const real* signals_of_step(const PlaneArguments* args, int step) {
  return (GLOBAL const real*)args->signals + args->launch.signals_at +
         (Index)step * args->launch.signals;
}

// Records a tap's value before a step of the pass, if that step is sampled.
LOCKSTEP_INLINE void record_tap(const PlaneArguments* args, GLOBAL const PatchTap* tap, int step,
                                real value) {
  const PlaneLaunch* launch = &args->launch;
  const int since = step - launch->first_sample;
  if (step >= launch->steps || since < 0 || since % launch->tap_every != 0) return;
  ((GLOBAL real*)args->samples)[launch->samples_at +
                                (Index)(since / launch->tap_every) * launch->taps + tap->number] =
      value;
}

// `plane`, `row` and `column` are those of the scheme, and no images.
LOCKSTEP_INLINE bool drives_plane(GLOBAL const PatchSource* source, int field, Index plane) {
  return source->field == field && source->plane_begin <= plane && plane < source->plane_end;
}
LOCKSTEP_INLINE bool drives_row(GLOBAL const PatchSource* source, int row) {
  return source->row_begin <= row && row < source->row_end;
}
LOCKSTEP_INLINE bool drives_column(GLOBAL const PatchSource* source, int column) {
  return source->column_begin <= column && column < source->column_end;
}
LOCKSTEP_INLINE real source_signal(const PlaneArguments* args, GLOBAL const PatchSource* source,
                                   Index plane, int step) {
  return signals_of_step(
      args, step)[source->signal + (plane - source->plane_begin) * source->signal_stride];
}
LOCKSTEP_INLINE real source_weight(const PlaneArguments* args, GLOBAL const PatchSource* source,
                                   Index plane, int row, int column) {
  return PLANE_TABLE(
      real, values)[source->weights + (plane - source->plane_begin) * source->plane_stride +
                    (row - source->row_begin) * source->row_stride +
                    (column - source->column_begin) * source->column_stride];
}
