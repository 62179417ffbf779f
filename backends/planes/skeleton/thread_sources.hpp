// How the streaming kernel takes sources and taps. This file is both C++ and OpenCL C.

// A pass may be shorter than the kernel. What the further steps compute is then never used.
LOCKSTEP_INLINE GLOBAL const real* signals_within_pass(const PlaneArguments* args, int step) {
  return signals_of_step(args, greater(lesser(step, args->launch.steps - 1), 0));
}

// What finish_plane needs. That indexes it by variables, so it lies in the thread's own memory.
typedef struct ThreadCopy {
  int source_begin, source_end;  // none of the patch's other sources drives one of its cells
  int tap_begin, tap_end;        // likewise
  int rows[CELLS], columns[CELLS];
  real values[(int)FIELDS * CELLS];
} ThreadCopy;

LOCKSTEP_INLINE void find_sources_and_taps(const PlaneArguments* args, const ThreadCells* own,
                                           ThreadCopy* copy) {
  const Patch patch = PLANE_TABLE(Patch, patches)[own->patch];
  copy->source_begin = patch.source_end;
  copy->tap_begin = patch.tap_end;
  copy->source_end = copy->tap_end = 0;
  FOR_CELLS {
    copy->rows[cell] = (int)(own->place[cell] / (unsigned)args->launch.columns);
    copy->columns[cell] = (int)own->place[cell] - copy->rows[cell] * args->launch.columns;
  }
  LOCKSTEP_UNROLL_BY(1)
  for (int cell = 0; cell < CELLS; ++cell) {
    const int row = copy->rows[cell], column = copy->columns[cell];
    LOCKSTEP_UNROLL_BY(1)
    for (int number = patch.source_begin; number < patch.source_end; ++number) {
      GLOBAL const PatchSource* source = PLANE_TABLE(PatchSource, sources) + number;
      if (!drives_row(source, row) || !drives_column(source, column)) continue;
      copy->source_begin = lesser(copy->source_begin, number);
      copy->source_end = greater(copy->source_end, number + 1);
    }
    LOCKSTEP_UNROLL_BY(1)
    for (int number = patch.tap_begin; number < patch.tap_end; ++number) {
      GLOBAL const PatchTap* tap = PLANE_TABLE(PatchTap, taps) + number;
      if (tap->row != row || tap->column != column) continue;
      copy->tap_begin = lesser(copy->tap_begin, number);
      copy->tap_end = greater(copy->tap_end, number + 1);
    }
  }
}

// Adds the sources and records the taps of fields that have taken `steps` steps. `fields` has a bit
// for each. The loops stay rolled, which keeps the kernel small.
LOCKSTEP_INLINE void finish_plane(const PlaneArguments* args, const ThreadCells* own,
                                  ThreadCopy* copy, Index fields, int plane, int steps) {
  if (steps > args->launch.steps || !plane_exists(args, own->first + plane)) return;
  const Index original = original_plane(args, own->first + plane);
  LOCKSTEP_UNROLL_BY(1)
  for (int number = copy->source_begin; steps > 0 && number < copy->source_end; ++number) {
    GLOBAL const PatchSource* source = PLANE_TABLE(PatchSource, sources) + number;
    if (!(fields >> source->field & 1) || !drives_plane(source, source->field, original)) continue;
    const real signal = source_signal(args, source, original, steps - 1);
    LOCKSTEP_UNROLL_BY(1)
    for (int cell = 0; cell < CELLS; ++cell) {
      const int row = copy->rows[cell], column = copy->columns[cell];
      real* value = copy->values + source->field * CELLS + cell;
      if (drives_row(source, row) && drives_column(source, column))
        *value = mul_add(source_weight(args, source, original, row, column), signal, *value);
    }
  }
  if (plane < own->begin || plane >= own->end) return;
  LOCKSTEP_UNROLL_BY(1)
  for (int number = copy->tap_begin; number < copy->tap_end; ++number) {
    GLOBAL const PatchTap* tap = PLANE_TABLE(PatchTap, taps) + number;
    if (tap->plane != own->first + plane || !(fields >> tap->field & 1)) continue;
    LOCKSTEP_UNROLL_BY(1)
    for (int cell = 0; cell < CELLS; ++cell) {
      if (own->written >> cell & 1 && tap->row == copy->rows[cell] &&
          tap->column == copy->columns[cell])
        record_tap(args, tap, steps, copy->values[tap->field * CELLS + cell]);
    }
  }
}
