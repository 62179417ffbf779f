// What the skeletons of kernels need from their compiler, in OpenCL C.

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef long Index;
typedef char Byte;
typedef struct {
  Index begin, end;
} Range;

#define lesser min
#define greater max
#define mul_add fma
#define GLOBAL global
#define SHARED local
#define LOCKSTEP_INLINE static inline __attribute__((always_inline))
#define LOCKSTEP_PRAGMA(text) _Pragma(#text)
#define LOCKSTEP_UNROLL _Pragma("unroll")
#define LOCKSTEP_UNROLL_BY(count) LOCKSTEP_PRAGMA(unroll count)
#ifndef SERIAL
#define SERIAL 0
#endif
#if SERIAL
#define LOCKSTEP_UNROLL_CELLS
#define LOCKSTEP_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define LOCKSTEP_UNROLL_CELLS LOCKSTEP_UNROLL
#define LOCKSTEP_INDEPENDENT
#endif

LOCKSTEP_INLINE int thread_rank(void) { return SERIAL ? 0 : get_local_id(0); }
LOCKSTEP_INLINE int block_size(void) { return SERIAL ? 1 : get_local_size(0); }
LOCKSTEP_INLINE void sync_shared(void) {
  if (!SERIAL) barrier(CLK_LOCAL_MEM_FENCE);
}
LOCKSTEP_INLINE void sync_global(void) {
  if (!SERIAL) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// OpenCL 1.2 has no shuffles, but NVIDIA's compiler takes its own assembly.
#if SHUFFLES
#define KEEP_ADDRESS(pointer) asm("" : "+l"(pointer))
LOCKSTEP_INLINE void prefetch_line(global const void* at) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(at));
}
LOCKSTEP_INLINE void sync_warps(void) { asm volatile("barrier.sync 0;" : : : "memory"); }
LOCKSTEP_INLINE void sync_warp(void) { asm volatile("bar.warp.sync -1;" : : : "memory"); }
LOCKSTEP_INLINE uint shuffle_word(uint word, int lanes) {
  uint other;
  if (lanes < 0) {
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, -1;" : "=r"(other) : "r"(word), "r"(-lanes));
  } else {
    asm volatile("shfl.sync.down.b32 %0, %1, %2, 31, -1;" : "=r"(other) : "r"(word), "r"(lanes));
  }
  return other;
}
LOCKSTEP_INLINE real shuffle(real value, int lanes) {
#if REAL_BYTES == 4
  return as_float(shuffle_word(as_uint(value), lanes));
#else
  const uint2 words = as_uint2(value);
  return as_double((uint2)(shuffle_word(words.x, lanes), shuffle_word(words.y, lanes)));
#endif
}
LOCKSTEP_INLINE bool in_whole_warp(bool holds) {
  uint all;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.all.pred p, p, -1; selp.u32 %0, 1, 0, p; }"
               : "=r"(all) : "r"((uint)holds));
  return all;
}
#else
#define KEEP_ADDRESS(pointer)
#define prefetch_line(at)
#define sync_warps sync_shared
#define sync_warp sync_shared
#define in_whole_warp(holds) false
#endif
