// Launches the kernels of two and three dimensions.
#include "backends/kokkos/teams.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "backends/planes/gpu_kernels.cuh"
#include "backends/planes/wavefront.hpp"
#else
#include "backends/planes/host_kernel.hpp"
#endif

namespace lockstep::kokkos {

#ifdef KOKKOS_ENABLE_CUDA
namespace {

using planes::PlaneArguments;

template <class K>
struct Streaming {
  using Bounds = Kokkos::LaunchBounds<K::THREADS, K::BLOCKS>;
  PlaneArguments args;
  std::size_t shared_bytes;

  __device__ void operator()(const Member& member) const {
    K::stream_tile(&args, member.league_rank(),
                   static_cast<typename K::real*>(member.team_shmem().get_shmem(shared_bytes)));
  }
};

template <class K>
struct Sweeping {
  using Bounds = Kokkos::LaunchBounds<planes::wavefront_threads, 4>;
  PlaneArguments args;

  __device__ void operator()(const Member& member) const {
    K::sweep_tiles(&args, member.league_rank());
  }
};

template <class T>
struct Interpreting {
  using Bounds = Kokkos::LaunchBounds<planes::wavefront_threads, 4>;
  PlaneArguments args;

  struct StepCells {
    int thread;
    template <class... Arguments>
    LOCKSTEP_INLINE void operator()(Arguments... arguments) const {
      planes::interpret_cells<T, 1>(arguments..., thread, planes::wavefront_threads);
    }
  };
  KOKKOS_FUNCTION void operator()(const Member& member) const {
    planes::Wavefront<T, StepCells, KokkosBlock>{{member.team_rank()}, {member}}.sweep_tiles(
        &args, member.league_rank());
  }
};

}  // namespace

planes::Target plane_target(const Scheme& scheme, Index fuse) {
  const bool interprets = !scheme.update.is_compiled_ahead();
  planes::Target target = planes::gpu_target(scheme, interprets ? 1 : fuse, processors());
  target.interprets = interprets;
  return target;
}

void launch(const Space& space, const planes::PlaneProgram& program, const PlaneArguments& args) {
  if (args.launch.blocks == 0) return;
  const std::size_t bytes = to_size(program.shared_bytes());
  const auto start = [&](const auto& kernel) {
    launch_blocks(space, kernel, args.launch.blocks, program.threads(), bytes);
  };
  if (const std::optional<std::size_t> number = program.compiled_number()) {
    return planes::with_gpu_kernels(*number, [&](auto kernels) {
      using K = decltype(kernels);
      program.target().streaming ? start(Streaming<K>{args, bytes}) : start(Sweeping<K>{args});
    });
  }
  program.precision() == Precision::f64 ? start(Interpreting<double>{args})
                                        : start(Interpreting<float>{args});
}
#else
planes::Target plane_target(const Scheme& scheme, Index /*fuse*/) {
  return {.processors = processors(), .interprets = !scheme.update.is_compiled_ahead()};
}

void launch(const Space& space, const planes::PlaneProgram& program,
            const planes::PlaneArguments& args) {
  Kokkos::parallel_for("lockstep", Kokkos::RangePolicy<Space>(space, 0, args.launch.blocks),
                       [&](Index block) { sweep_on_host(program, args, block); });
}
#endif

}  // namespace lockstep::kokkos
