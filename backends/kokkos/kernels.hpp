// Launches the kernels through Kokkos, whose name for a thread block is a team.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/planes/plane_program.hpp"
#include "backends/tiling/block_shape.hpp"
#include "backends/tiling/bytecode.hpp"

namespace lockstep::kokkos {

using Space = Kokkos::DefaultExecutionSpace;
constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

constexpr Index most_shared_bytes = 44'000;  // every GPU offers a block this much

// Kokkos cannot compile a kernel while it runs, so it interprets users' updates.
constexpr int interpreter_threads = on_host ? 1 : 64;
constexpr InterpreterShape interpreter_shape{on_host ? 16 : 8 * interpreter_threads, 20'000};

constexpr BlockShape block_shape(UpdateShape update, Index value_bytes) {
  return on_host ? serial_block_shape(update)
                 : gpu_block_shape(update, static_cast<int>(value_bytes))
                       .within(most_shared_bytes / value_bytes);
}

// A GPU's multiprocessors, or the host's threads.
inline int processors() {
#ifdef KOKKOS_ENABLE_CUDA
  return Space().cuda_device_prop().multiProcessorCount;
#else
  return Space().concurrency();
#endif
}

void launch(const Space& space, const TiledProgram& program, const KernelArguments& args);
void launch(const Space& space, const FourierPass& pass, std::byte* (*address)(const Buffer*));
// Returns the number of operations.
double launch_peak_flops(const Space& space, Precision precision, std::byte* sink);

// The same for two and three dimensions.
planes::Target plane_target(const Scheme& scheme, Index fuse);
void launch(const Space& space, const planes::PlaneProgram& program,
            const planes::PlaneArguments& args);

}  // namespace lockstep::kokkos
