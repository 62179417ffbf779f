#include "backends/cpu/cpu.hpp"

#include <algorithm>

#include "backends/cpu/kernels.hpp"
#include "backends/host/host_device.hpp"
#include "backends/tiling/tiled_program.hpp"
#include "base/error.hpp"
#include "base/host.hpp"
#include "base/parallel.hpp"

namespace lockstep {
namespace {

// A uniform tile takes several steps for each sweep, so the second-level cache can feed it. A
// general tile takes one, and also streams its coefficients, so it is kept near the first level.
TileShape tile_shape(const Piece& piece) {
  const UpdateShape update = shape_of(piece.scheme->update);
  const Index bytes = value_bytes(piece.scheme->precision);
  const Index general =
      std::max<Index>(30'000 / (bytes * (update.fields + update.coefficients)), 512);
  // Narrower where that gives each thread several tiles.
  const Index fair = piece.cells.size() / (4 * thread_count());
  const Index uniform = std::min(std::max(fair, 3 * general), 240'000 / (bytes * update.fields));
  return {.uniform = std::max(uniform, general),
          .general = general,
          .resident = general,
          .plain = 16384,
          .load_cost = 36};
}

class CpuQueue final : public HostQueue {
 public:
  explicit CpuQueue(CpuTarget target) : target_(std::move(target)) {}

  void advance(const Pass& pass) override {
    const auto& program = static_cast<const TiledProgram&>(*pass.program);
    const Work work =
        work_of(program.prepare(pass, *this), program.tables(), pass, HostBuffer::address);
    const TileKernel kernel =
        target_.kernel(program.update(), program.precision(), program.plain());
    // The plain kernel lives on the prefetcher, which wants each thread to keep to one stream.
    const Index tiles = work.launch.tiles;
    const Index shares = program.plain() ? std::min<Index>(tiles / 4 + 1, thread_count()) : tiles;
    parallel_for(shares, [&](Index share) {
      const Range mine = Range{0, tiles}.share(share, shares);
      for (Index tile = mine.begin; tile < mine.end; ++tile) kernel(work, tile);
    });
  }

  double burn(Precision precision, Buffer& sink) override {
    std::vector<double> done(to_size(256 * thread_count()));
    parallel_for(std::ssize(done), [&](Index i) {
      done[to_size(i)] = target_.burn(precision, HostBuffer::address(&sink));
    });
    return done.front() * static_cast<double>(done.size());
  }

 private:
  CpuTarget target_;
};

class CpuDevice final : public HostDevice {
 public:
  explicit CpuDevice(const CpuTarget& target)
      : HostDevice(processor_name() + " (" + target.name + ")"), target_(target) {}
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<CpuQueue>(target_); }
  std::unique_ptr<Program> load(std::span<const Piece> pieces, Index fuse) override {
    return std::make_unique<TiledProgram>(*this, *make_queue(), pieces, fuse,
                                          tile_shape(pieces.front()));
  }

 private:
  CpuTarget target_;
};

}  // namespace

std::vector<std::string> cpu_targets() {
  std::vector<std::string> names;
  for (const CpuTarget& target : supported_cpu_targets()) names.push_back(target.name);
  return names;
}

std::unique_ptr<Backend> make_cpu_backend(const std::string& target) {
  for (const CpuTarget& supported : supported_cpu_targets()) {
    if (target.empty() || target == supported.name) {
      return single_device_backend(std::make_shared<CpuDevice>(supported));
    }
  }
  throw RunError("this processor lacks the instruction set " + target);
}

}  // namespace lockstep
