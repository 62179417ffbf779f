// What the skeletons of kernels need from their compiler, in the CUDA C++ of NVRTC.

typedef long long Index;
typedef char Byte;
struct Range {
  Index begin, end;
};

#define lesser min
#define greater max
#define mul_add fma
#define GLOBAL
#define SHARED
#define LOCKSTEP_INLINE __device__ __forceinline__
#define LOCKSTEP_PRAGMA(text) _Pragma(#text)
#define LOCKSTEP_UNROLL _Pragma("unroll")
#define LOCKSTEP_UNROLL_BY(count) LOCKSTEP_PRAGMA(unroll count)
#define LOCKSTEP_UNROLL_CELLS LOCKSTEP_UNROLL
#define LOCKSTEP_INDEPENDENT
#define KEEP_ADDRESS(pointer)                                      \
  {                                                                \
    auto number = __cvta_generic_to_global(pointer);               \
    asm("" : "+l"(number));                                        \
    pointer = (decltype(pointer))__cvta_global_to_generic(number); \
  }
#define as_ulong(x) (unsigned long long)__double_as_longlong(x)
#define as_double __longlong_as_double
#define as_uint __float_as_uint
#define as_float __uint_as_float

LOCKSTEP_INLINE int thread_rank() { return threadIdx.x; }
LOCKSTEP_INLINE int block_size() { return blockDim.x; }
LOCKSTEP_INLINE void sync_shared() { __syncthreads(); }
LOCKSTEP_INLINE void sync_global() { __syncthreads(); }
// Unlike sync_shared, it lets each warp wait at a place of its own.
LOCKSTEP_INLINE void sync_warps() { __barrier_sync(0); }
LOCKSTEP_INLINE void prefetch_line(const void* at) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(at));
}
LOCKSTEP_INLINE void sync_warp() { __syncwarp(); }
LOCKSTEP_INLINE bool in_whole_warp(bool holds) { return __all_sync(~0U, holds); }
// The value of the thread so many places on in the warp.
LOCKSTEP_INLINE real shuffle(real value, int lanes) {
  return lanes < 0 ? __shfl_up_sync(~0U, value, -lanes) : __shfl_down_sync(~0U, value, lanes);
}
