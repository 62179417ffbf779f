// The kernels that are compiled ahead for NVIDIA's GPUs. `cuda` and `kokkos` each launch them.
#pragma once

#include <tuple>

#include "backends/planes/layout.hpp"
#include "backends/tiling/kernels.hpp"

namespace lockstep::planes {

// Kokkos numbers a team's threads along y.
struct GpuThread {
  static constexpr bool SERIAL = false, SHUFFLES = true;
  __device__ static int thread_rank() { return static_cast<int>(threadIdx.x + threadIdx.y); }
  __device__ static int block_size() { return static_cast<int>(blockDim.x * blockDim.y); }
  __device__ static void sync_warps() { __barrier_sync(0); }
  __device__ static void prefetch_line(const void* at) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(at));
  }
  __device__ static void sync_global() { __syncthreads(); }
  __device__ static void sync_warp() { __syncwarp(); }
  __device__ static bool in_whole_warp(bool holds) { return __all_sync(~0U, holds); }
  template <class T>
  __device__ static T shuffle(T value, int lanes) {
    return lanes < 0 ? __shfl_up_sync(~0U, value, -lanes) : __shfl_down_sync(~0U, value, lanes);
  }
};

#define GLOBAL
#define SHARED
#define LOCKSTEP_INDEPENDENT
#define KEEP_ADDRESS(pointer)                                      \
  {                                                                \
    auto number = __cvta_generic_to_global(pointer);               \
    asm("" : "+l"(number));                                        \
    pointer = (decltype(pointer))__cvta_global_to_generic(number); \
  }
#pragma push_macro("LOCKSTEP_INLINE")
#undef LOCKSTEP_INLINE
#define LOCKSTEP_INLINE __device__ __forceinline__ static
// A plane is never read if its difference is carried, and a stage may read no coefficient.
#pragma nv_diag_suppress 177, 550
#include "gpu_kernels.inc"
#pragma nv_diag_default 177, 550
#pragma pop_macro("LOCKSTEP_INLINE")
#undef GLOBAL
#undef SHARED

// Returns visitor(K{}) for the struct K of the kernels with this PlaneProgram::compiled_number.
template <std::size_t I = 0, class Visitor>
auto with_gpu_kernels(std::size_t number, const Visitor& visitor) {
  if constexpr (I + 1 < std::tuple_size_v<GpuKernels>) {
    if (number != I) return with_gpu_kernels<I + 1>(number, visitor);
  }
  return visitor(std::tuple_element_t<I, GpuKernels>{});
}

}  // namespace lockstep::planes
