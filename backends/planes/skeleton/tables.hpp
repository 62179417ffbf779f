// What the kernels of two and three dimensions are given. This file is both C++ and OpenCL C.
//
// Kernels see a plane as rows of columns. In 2D it has one row, and y counts its columns.

// A rectangle of a plane, which a block takes through a stretch of planes.
typedef struct Patch {
  int row_begin, row_end, column_begin, column_end;  // the cells that it writes
  int top, left;                                     // the first row and column that it holds
  int source_begin, source_end, tap_begin, tap_end;
} Patch;

typedef struct PatchSource {
  Index plane_begin, plane_end;
  Index weights, plane_stride, row_stride, column_stride;  // among the values
  int row_begin, row_end, column_begin, column_end;
  int field, signal, signal_stride;
} PatchSource;

typedef struct PatchTap {
  Index plane;
  int row, column, field;
  int number;  // among the scheme's taps
} PatchTap;

// What a plane of a patch has, if not just one row of coefficients.
enum NoUniformRow { ROW_FOR_EACH_COLUMN = -1, MIXED_ROWS = -2, SOURCE_OR_TAP = -3 };

// One patch in one plane, as the streaming kernel sees it.
typedef struct PatchPlane {
  int row;    // the row of coefficients that all the block's cells have, or a NoUniformRow
  int alike;  // in so many planes from this one on, the block's cells have the same coefficients
  int zones;  // a bit for each that may act on the block's cells, in all those planes
} PatchPlane;

enum { ZONES = 5 };
enum { LINE_VALUES = 16 };  // at least those of a cache line

// A zone's rows or columns: those from `begin` to `end` that are not in the gap.
typedef struct ZoneSide {
  int begin, gap_begin, gap_end, end;
} ZoneSide;

// A plane's rank counts the zone's planes from the first that the tables cover.
typedef struct KernelZone {
  ZoneSide rows, columns;
  int width, area;                    // the cells in one of its rows, and in one of its planes
  Index fields_at, field_stride;      // where field 0 would have rank 0, if it lay in this zone
  Index profiles_at, profile_stride;  // likewise, among the values
} KernelZone;

// How far something reaches before and after a cell, in planes, rows and columns.
typedef struct Margins {
  int before[3], after[3];
} Margins;

// One stage of one step of the wavefront kernel. The first of all only loads the fields.
typedef struct Sweep {
  int step, stage;
  int zone;                                // or -1
  int lag;                                 // the planes by which it follows the loading
  Margins margins;                         // that the later stages of its step need
  int read_begin, write_begin, write_end;  // its rings
} Sweep;

// A sweep's use of a ring of planes, which holds one field between two stages.
typedef struct RingUse {
  int first_slot, slots;
  int shift;  // from the sweep's plane to the one that it uses
  int field;  // the one that the sweep completes in this ring, or -1
  int zone;   // of a confined field or a profile, or -1
} RingUse;

// Positions in tables count bytes, those in the state planes, and the others values.
typedef struct PlaneLaunch {
  Index begin, end;         // the planes to write
  Index chunk, slow_chunk;  // the planes of a tile, and of one of a slow patch
  Index tiles, blocks;
  Index origin, field_stride;
  Index field_size;              // the values from one dense field to the next
  Index planes;                  // of the scheme
  Index table_begin, table_end;  // the planes that the tables cover
  Index signals_at, samples_at;  // as in Advance
  Index block_values;            // the memory of each block of the wavefront kernel
  Index patches_at, sources_at, taps_at, values_at, map_numbers_at, maps_at, run_ends_at;
  Index equal_rows_at, patch_planes_at, sweeps_at, rings_at, instructions_at, listings_at;
  Index zone_ranks_at;  // as [plane][zone]; -1 where a plane is not in the zone
  KernelZone zones[ZONES];
  int fields;     // the profiles follow them
  int row_axis;   // the number of the axis along which rows are counted
  Margins reach;  // of a step
  int steps, stages, signals, taps, patches;
  int slow_patches, slow_chunks;  // the first so many patches mostly look their coefficients up
  int tap_every, first_sample;    // in steps from the first of the pass, and at most its length
  int row_values;                 // of a row of coefficients, with its padding
  int rows, columns, plane_size;
  int periodic[3];
  int wraps;        // whether the buffers hold no periodic images
  int pitch, area;  // the values in a row, and in a plane, of a ring
  int slots;        // of all rings
  int dense_slots;  // the first so many hold all cells
  int lanes;        // the threads that share a row in the wavefront kernel
} PlaneLaunch;

typedef struct PlaneArguments {
  PlaneLaunch launch;
  GLOBAL const Byte* tables;
  GLOBAL const Byte* in;
  GLOBAL Byte* out;
  GLOBAL const Byte* signals;
  GLOBAL Byte* samples;
  GLOBAL Byte* memory;  // for the blocks of the wavefront kernel
} PlaneArguments;
