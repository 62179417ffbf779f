#include "backends/kokkos/kernels.hpp"

#include "backends/kokkos/teams.hpp"
#include "backends/tiling/interpreter.hpp"
#include "base/fma_clones.hpp"
#include "equations/catalogue.hpp"

namespace lockstep::kokkos {
namespace {

template <class U, class T>
struct Tiled {
  static constexpr BlockShape shape =
      block_shape({U::fields, U::coefficients, reach_of<U>()}, sizeof(T));
  static constexpr int general = shape.general;
  static constexpr int uniform = shape.uniform;
  using Bounds = Kokkos::LaunchBounds<on_host ? 1 : multiprocessor_registers / shape.registers, 1>;
  KernelArguments args;
  std::size_t shared_bytes;

  LOCKSTEP_FMA_CLONES KOKKOS_FUNCTION void operator()(const Member& member) const {
    T* shared = on_host ? nullptr : static_cast<T*>(member.team_shmem().get_shmem(shared_bytes));
    Kernels<U, T, KokkosBlock, general, uniform>{{member}}.advance_tile(&args, member.league_rank(),
                                                                        shared);
  }
};

// A thread of the plain kernel, which meets no other.
struct LoneThread : SerialBlock {
  static constexpr bool serial = on_host;
  int number;
  LOCKSTEP_INLINE int rank() const { return number; }
};

// This takes a range. In a team's kernel, nvcc lets no load pass a store, and it is a third slower.
template <class U, class T>
struct Plain {
  static constexpr int threads = on_host ? 1 : plain_threads;
  KernelArguments args;

  LOCKSTEP_FMA_CLONES KOKKOS_FUNCTION void operator()(std::size_t thread) const {
    Kernels<U, T, LoneThread>{{{}, static_cast<int>(thread % threads)}}.step_plain_tile(
        &args, static_cast<Index>(thread / threads), threads);
  }
};

// A tile's memory is Kokkos' scratch: of level 0 if it fits there, and otherwise of level 1.
template <class T>
struct Interpreted {
  using Bounds = Kokkos::LaunchBounds<interpreter_threads, 1>;

  KernelArguments args;
  Bytecode code;
  int level;

  LOCKSTEP_FMA_CLONES KOKKOS_FUNCTION void operator()(const Member& member) const {
    const std::size_t bytes = static_cast<std::size_t>(code.memory_values()) * sizeof(T);
    T* memory = static_cast<T*>(member.team_scratch(level).get_shmem(bytes));
    Interpreter<T, T, interpreter_shape.block / interpreter_threads, interpreter_threads,
                KokkosBlock>(args, code, member.league_rank(), memory, {member})
        .advance_tile();
  }
};

template <class T>
struct PeakFlopsKernel {
  T factor;
  T* sink;
  KOKKOS_FUNCTION void operator()(int thread) const {
    const T result = PeakFlops<T>{}.run_chains(static_cast<T>(thread % 256), factor);
    if (result < 0) *sink = result;
  }
};

template <class T>
void launch_peak_flops_as(const Space& space, std::byte* sink) {
  Kokkos::parallel_for("lockstep peak flops",
                       Kokkos::RangePolicy<Space>(space, 0, peak_flops_gpu_threads),
                       PeakFlopsKernel<T>{static_cast<T>(0.37), reinterpret_cast<T*>(sink)});
}

}  // namespace

void launch(const Space& space, const TiledProgram& program, const KernelArguments& args) {
  if (args.launch.tiles == 0) return;
  const std::optional<BuiltIn> built_in = program.update().built_in();
  if (!built_in) {
    const Bytecode& code = static_cast<const InterpretedProgram&>(program).bytecode();
    const std::size_t bytes = to_size(code.memory_values() * value_bytes(program.precision()));
    const int level = on_host || bytes > to_size(most_shared_bytes) ? 1 : 0;
    if (program.precision() == Precision::f64) {
      return launch_blocks(space, Interpreted<double>{args, code, level}, args.launch.tiles,
                           interpreter_threads, bytes, level);
    }
    return launch_blocks(space, Interpreted<float>{args, code, level}, args.launch.tiles,
                         interpreter_threads, bytes, level);
  }
  with_update(*built_in, program.precision(), [&](auto u, auto t) {
    using U = decltype(u);
    using T = decltype(t);
    if (program.plain()) {
      using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::size_t>>;
      return launch_with(Policy(space, 0, to_size(args.launch.tiles * Plain<U, T>::threads)),
                         Plain<U, T>{args});
    }
    const BlockShape shape = Tiled<U, T>::shape;
    const int threads = shape.threads_for(program.fitted_width());
    const std::size_t bytes = on_host ? 0 : to_size(shape.shared_values(threads)) * sizeof(T);
    launch_blocks(space, Tiled<U, T>{args, bytes}, args.launch.tiles, threads, bytes);
  });
}

double launch_peak_flops(const Space& space, Precision precision, std::byte* sink) {
  if (on_host) return 0;  // it would not fill the SIMD lanes, so it would be no ceiling
  precision == Precision::f64 ? launch_peak_flops_as<double>(space, sink)
                              : launch_peak_flops_as<float>(space, sink);
  return peak_flops_per_thread * peak_flops_gpu_threads;
}

}  // namespace lockstep::kokkos
