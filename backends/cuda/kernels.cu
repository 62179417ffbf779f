#include "backends/cuda/kernels.hpp"
#include "backends/fourier/kernel.hpp"
#include "backends/tiling/kernels.hpp"
#include "equations/catalogue.hpp"

namespace lockstep {
namespace {

struct CudaBlock {
  static constexpr bool serial = false;
  __device__ int rank() const { return static_cast<int>(threadIdx.x); }
  __device__ int size() const { return static_cast<int>(blockDim.x); }
  __device__ void barrier() const { __syncthreads(); }
};

template <class U, class T>
constexpr BlockShape shape = gpu_block_shape({U::fields, U::coefficients, reach_of<U>()},
                                             sizeof(T));

template <class U, class T>
__global__ void __launch_bounds__(shape<U, T>.most_threads, 1)
    tiled(const __grid_constant__ KernelArguments args) {
  extern __shared__ double shared[];
  Kernels<U, T, CudaBlock, shape<U, T>.general, shape<U, T>.uniform>{}.advance_tile(
      &args, blockIdx.x, reinterpret_cast<T*>(shared));
}

template <class U, class T>
__global__ void __launch_bounds__(plain_threads)
    plain(const __grid_constant__ KernelArguments args) {
  Kernels<U, T, CudaBlock>{}.step_plain_tile(&args, blockIdx.x, plain_threads);
}

template <class T>
__global__ void fourier(const FourierLaunch launch, const T* __restrict__ state,
                        const T* __restrict__ phases, T* __restrict__ sums) {
  FourierKernel<T>{}.add_to_sums(&launch, Index{blockIdx.x} * blockDim.x + threadIdx.x, state,
                                 phases, sums);
}

template <class T>
__global__ void peak_flops(double factor, T* sink) {
  const T result = PeakFlops<T>{}.run_chains(static_cast<T>(threadIdx.x), static_cast<T>(factor));
  if (result < 0) *sink = result;
}

}  // namespace

const void* cuda_tiled_kernel(BuiltIn update, Precision precision) {
  return with_update(update, precision, [](auto u, auto t) {
    return reinterpret_cast<const void*>(&tiled<decltype(u), decltype(t)>);
  });
}

const void* cuda_plain_kernel(BuiltIn update, Precision precision) {
  return with_update(update, precision, [](auto u, auto t) {
    return reinterpret_cast<const void*>(&plain<decltype(u), decltype(t)>);
  });
}

const void* cuda_fourier_kernel(Precision precision) {
  return precision == Precision::f64 ? reinterpret_cast<const void*>(&fourier<double>)
                                     : reinterpret_cast<const void*>(&fourier<float>);
}

const void* cuda_peak_flops_kernel(Precision precision) {
  return precision == Precision::f64 ? reinterpret_cast<const void*>(&peak_flops<double>)
                                     : reinterpret_cast<const void*>(&peak_flops<float>);
}

}  // namespace lockstep
