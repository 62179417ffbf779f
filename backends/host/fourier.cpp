// Fourier sums on the host. A stretch of cells is gathered first, so that the loop over it
// vectorises.
#include <cmath>

#include "backends/fourier/kernel.hpp"
#include "backends/host/host_device.hpp"
#include "base/fma_clones.hpp"

namespace lockstep {
namespace {

constexpr Index gathered_cells = 2048;

template <class T>
LOCKSTEP_VECTOR_CLONES void add_gathered(const FourierPass& pass, Range cells) {
  const auto values_in = [](const Buffer* buffer) {
    return reinterpret_cast<T*>(HostBuffer::address(buffer));
  };
  const FourierLaunch& launch = pass.launch;
  T values[gathered_cells];
  for (Index i = 0; i < cells.size(); ++i)
    values[i] =
        values_in(pass.state)[FourierKernel<T>{}.sampled_position(&launch, cells.begin + i)];
  for (Index k = 0; k < launch.phases; ++k) {
    const T phase = values_in(pass.phases)[launch.phases_at + k];
    T* sums = values_in(pass.sums) + launch.sums_at + k * launch.cells + cells.begin;
    for (Index i = 0; i < cells.size(); ++i) sums[i] = mul_add(values[i], phase, sums[i]);
  }
}

}  // namespace

void HostQueue::add_sample(const FourierPass& pass) {
  const Index stretches = ceil_div(pass.launch.cells, gathered_cells);
  parallel_for(stretches, [&](Index k) {
    const Range cells = Range{0, pass.launch.cells}.share(k, stretches);
    pass.precision == Precision::f64 ? add_gathered<double>(pass, cells)
                                     : add_gathered<float>(pass, cells);
  });
}

}  // namespace lockstep
