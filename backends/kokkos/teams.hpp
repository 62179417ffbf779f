// A team of Kokkos as a block of threads.
#pragma once

#include "backends/kokkos/kernels.hpp"

namespace lockstep::kokkos {

using Member = Kokkos::TeamPolicy<Space>::member_type;

struct KokkosBlock {
  static constexpr bool serial = on_host;
  const Member& member;
  LOCKSTEP_INLINE int rank() const { return serial ? 0 : member.team_rank(); }
  LOCKSTEP_INLINE int size() const { return serial ? 1 : member.team_size(); }
  LOCKSTEP_INLINE void barrier() const {
#ifdef __CUDA_ARCH__
    __builtin_assume(blockDim.z == 1);  // otherwise each barrier asks whether teams share a block
#endif
    if constexpr (!serial) member.team_barrier();
  }
};

// The hint passes the functor as an argument. In constant memory it would serialise launches.
template <class Policy, class Kernel>
void launch_with(const Policy& policy, const Kernel& kernel) {
  using Kokkos::Experimental::WorkItemProperty;
  Kokkos::parallel_for(
      "lockstep", Kokkos::Experimental::require(policy, WorkItemProperty::HintLightWeight), kernel);
}

template <class Kernel>
void launch_blocks(const Space& space, const Kernel& kernel, Index blocks, int threads,
                   std::size_t shared_bytes, int level = 0) {
  Kokkos::TeamPolicy<Space, typename Kernel::Bounds> policy(space, static_cast<int>(blocks),
                                                            threads);
  policy.set_scratch_size(level, Kokkos::PerTeam(static_cast<int>(shared_bytes)));
  launch_with(policy, kernel);
}

}  // namespace lockstep::kokkos
