// Two ways to move a grid in ordinary host memory up to the GPU and back, in slabs: registering
// that memory with the driver, or staging each slab through a few pinned buffers.
//   nvcc -O2 -std=c++20 -Xcompiler=-fopenmp host_copies.cu -o host_copies && ./host_copies
#include <sys/mman.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr std::size_t slab = std::size_t{64} << 20;
constexpr std::size_t slabs = 128;
constexpr std::size_t share = std::size_t{2} << 20;

struct Lane {
  cudaStream_t stream;
  char *pinned, *device;
};

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

void copy(char* to, const char* from) {
#pragma omp parallel for
  for (std::size_t at = 0; at < slab; at += share) std::memcpy(to + at, from + at, share);
}

void round_trip(const Lane& lane, char* host) {
  check(cudaMemcpyAsync(lane.device, host, slab, cudaMemcpyDefault, lane.stream));
  check(cudaMemcpyAsync(host, lane.device, slab, cudaMemcpyDefault, lane.stream));
}

template <class Work>
void report(const char* name, const Work& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  check(cudaDeviceSynchronize());
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
  std::printf("%-28s %.3f s, %.1f GB/s\n", name, time.count(), slab * slabs * 1e-9 / time.count());
}

}  // namespace

int main() {
  char* grid = static_cast<char*>(std::aligned_alloc(share, slab * slabs));
  madvise(grid, slab * slabs, MADV_HUGEPAGE);
  std::array<Lane, 4> lanes{};
  for (Lane& lane : lanes) {
    check(cudaStreamCreateWithFlags(&lane.stream, cudaStreamNonBlocking));
    check(cudaMallocHost(&lane.pinned, slab));
    check(cudaMalloc(&lane.device, slab));
  }
  for (std::size_t k = 0; k < slabs; ++k) copy(grid + k * slab, lanes[0].pinned);

  report("staged, up and down", [&] {
    for (std::size_t k = 0; k < slabs + lanes.size(); ++k) {
      const Lane& lane = lanes[k % lanes.size()];
      check(cudaStreamSynchronize(lane.stream));
      if (k >= lanes.size()) copy(grid + (k - lanes.size()) * slab, lane.pinned);
      if (k >= slabs) continue;
      copy(lane.pinned, grid + k * slab);
      round_trip(lane, lane.pinned);
    }
  });
  report("registering all of it", [&] { check(cudaHostRegister(grid, slab * slabs, 0)); });
  report("registered, up and down", [&] {
    for (std::size_t k = 0; k < slabs; ++k) round_trip(lanes[k % lanes.size()], grid + k * slab);
  });
  report("unregistering", [&] { check(cudaHostUnregister(grid)); });
  report("registering slab by slab", [&] {
    for (std::size_t k = 0; k < slabs + lanes.size(); ++k) {
      const Lane& lane = lanes[k % lanes.size()];
      check(cudaStreamSynchronize(lane.stream));
      if (k >= lanes.size()) check(cudaHostUnregister(grid + (k - lanes.size()) * slab));
      if (k >= slabs) continue;
      check(cudaHostRegister(grid + k * slab, slab, 0));
      round_trip(lane, grid + k * slab);
    }
  });
}
