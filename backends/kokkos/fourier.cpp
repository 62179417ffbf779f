// Launches the kernel of Fourier sums.
#include "backends/fourier/kernel.hpp"
#include "backends/kokkos/kernels.hpp"

namespace lockstep::kokkos {
namespace {

template <class T>
struct AddingSample {
  AddingSample(const FourierPass& pass, std::byte* (*address)(const Buffer*))
      : launch(pass.launch),
        state(reinterpret_cast<const T*>(address(pass.state))),
        phases(reinterpret_cast<const T*>(address(pass.phases))),
        sums(reinterpret_cast<T*>(address(pass.sums))) {}

  KOKKOS_FUNCTION void operator()(Index cell) const {
    FourierKernel<T>{}.add_to_sums(&launch, cell, state, phases, sums);
  }

  FourierLaunch launch;
  const T *state, *phases;
  T* sums;
};

}  // namespace

void launch(const Space& space, const FourierPass& pass, std::byte* (*address)(const Buffer*)) {
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>> cells(space, 0, pass.launch.cells);
  if (pass.precision == Precision::f64) {
    Kokkos::parallel_for("lockstep", cells, AddingSample<double>(pass, address));
  } else {
    Kokkos::parallel_for("lockstep", cells, AddingSample<float>(pass, address));
  }
}

}  // namespace lockstep::kokkos
