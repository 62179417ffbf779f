#include "backends/cpu/cpu.hpp"

#include <algorithm>

#include "backends/cpu/kernels.hpp"
#include "backends/cpu/machine_code.hpp"
#include "backends/host/host_device.hpp"
#include "backends/planes/host_kernel.hpp"
#include "backends/tiling/tiled_program.hpp"
#include "base/error.hpp"
#include "base/host.hpp"
#include "base/parallel.hpp"

namespace lockstep {
namespace {

// A general tile takes one step for each sweep, and also streams its coefficients, so it is kept
// near the first-level cache.
Index general_cells(const Update& update, Precision precision) {
  const UpdateShape shape = shape_of(update);
  return std::max<Index>(30'000 / (value_bytes(precision) * (shape.fields + shape.coefficients)),
                         512);
}

// A uniform tile takes several steps for each sweep, so the second-level cache can feed it.
TileShape tile_shape(const Subdomain& subdomain) {
  const UpdateShape update = shape_of(subdomain.scheme->update);
  const Index bytes = value_bytes(subdomain.scheme->precision);
  const Index general = general_cells(subdomain.scheme->update, subdomain.scheme->precision);
  // Narrower where that gives each thread several tiles.
  const Index fair = subdomain.cells.size() / (4 * thread_count());
  const Index uniform = std::min(std::max(fair, 3 * general), 240'000 / (bytes * update.fields));
  return {.uniform = std::max(uniform, general),
          .general = general,
          .resident = general,
          .plain = 16384,
          .load_cost = 36};
}

// A program with the machine code of its stages, if it `compiles`.
template <class Base>
struct WithMachineCode final : Base {
  template <class... Arguments>
  explicit WithMachineCode(bool compiles, Arguments&&... arguments)
      : Base(std::forward<Arguments>(arguments)...),
        code(compiles ? Base::row_loops() : std::vector<RowLoop>{}, Base::precision()) {}

  MachineCode code;
};
using CpuPlanes = WithMachineCode<planes::PlaneProgram>;
using CpuFormulas = WithMachineCode<InterpretedProgram>;

class CpuQueue final : public HostQueue {
 public:
  explicit CpuQueue(CpuTarget target) : target_(std::move(target)) {}

  void advance(const Pass& pass) override {
    if (const auto* planes = dynamic_cast<const CpuPlanes*>(pass.program)) {
      const planes::PlaneArguments args =
          planes->arguments(pass, *this, block_memory_, HostBuffer::address);
      return parallel_for(args.launch.blocks, [&](Index block) {
        sweep_on_host(*planes, args, block, planes->code.functions());
      });
    }
    const auto& program = static_cast<const TiledProgram&>(*pass.program);
    const KernelArguments args = program.arguments(pass, *this, HostBuffer::address);
    const std::optional<BuiltIn> built_in = program.update().built_in();
    if (!built_in) {
      const auto& formulas = static_cast<const CpuFormulas&>(program);
      Bytecode code = formulas.bytecode();
      if (!formulas.code.functions().empty()) code.machine_code = formulas.code.functions().data();
      const auto interpret = target_.interpreter(program.precision()).advance;
      return parallel_for(args.launch.tiles, [&](Index tile) { interpret(args, code, tile); });
    }
    const TileKernel kernel = target_.kernel(*built_in, program.precision(), program.plain());
    const std::vector<Range> calls = calls_of(program, args);
    parallel_for(std::ssize(calls), [&](Index call) { kernel(args, calls[to_size(call)]); });
  }

  double peak_flops(Precision precision, Buffer& sink) override {
    std::vector<double> done(to_size(256 * thread_count()));
    parallel_for(std::ssize(done), [&](Index i) {
      done[to_size(i)] = target_.peak_flops(precision, HostBuffer::address(&sink));
    });
    return done.front() * static_cast<double>(done.size());
  }

 private:
  // The tiles of each call of the kernel.
  std::vector<Range> calls_of(const TiledProgram& program, const KernelArguments& args) const {
    const Range all{0, args.launch.tiles};
    std::vector<Range> calls;
    if (program.plain()) {
      // It lives on the prefetcher, which wants each thread to keep to one stream.
      const Index shares = std::min<Index>(all.size() / 4 + 1, thread_count());
      for (Index share = 0; share < shares; ++share) calls.push_back(all.share(share, shares));
      return calls;
    }
    // A tiny scheme spread over the lanes waits at each step for its ends to change lanes. So those
    // of a batch take a lane each, if that leaves no lane or thread idle.
    const int lanes = target_.lanes(program.precision());
    const Index widest = general_cells(program.update(), program.precision()) / lanes;
    const auto fits_a_lane = [&](Index index, Index first) {
      const Tile& tile = *tile_of(&args, index);
      return tile.depth == unlimited_depth && tile.span_end - tile.span_begin <= widest &&
             advance_for(&args, &tile).steps == advance_for(&args, tile_of(&args, first)).steps;
    };
    for (Index first = 0; first < all.end; first = calls.back().end) {
      bool together = all.size() >= lanes * thread_count() && first + lanes <= all.end;
      for (Index k = 0; together && k < lanes; ++k) together = fits_a_lane(first + k, first);
      calls.push_back({first, first + (together ? lanes : 1)});
    }
    return calls;
  }

  CpuTarget target_;
  planes::BlockMemory block_memory_;
};

class CpuDevice final : public HostDevice {
 public:
  CpuDevice(const CpuTarget& target, bool compiles)
      : HostDevice(processor_name() + " (" + target.name + ")"),
        target_(target),
        compiles_(compiles) {}
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<CpuQueue>(target_); }
  std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index fuse) override {
    const Scheme& scheme = *subdomains.front().scheme;
    if (scheme.axes() > 1) {
      const bool is_new = !scheme.update.is_compiled_ahead();
      return std::make_unique<CpuPlanes>(
          is_new && compiles_, *this, *make_queue(), subdomains.front(), fuse,
          planes::Target{.processors = thread_count(), .interprets = is_new && !compiles_});
    }
    if (!scheme.update.built_in()) {
      // The fields stay in a first-level cache of 48 kB. Spilling into the second costs little.
      const InterpreterShape shape{target_.interpreter(scheme.precision).block, 42'000,
                                   target_.lanes(scheme.precision)};
      return std::make_unique<CpuFormulas>(compiles_, *this, *make_queue(), subdomains, fuse, shape,
                                           HostBuffer::address);
    }
    return std::make_unique<TiledProgram>(*this, *make_queue(), subdomains, fuse,
                                          tile_shape(subdomains.front()));
  }

 private:
  CpuTarget target_;
  bool compiles_;
};

}  // namespace

std::vector<std::string> cpu_targets() {
  std::vector<std::string> names;
  for (const CpuTarget& target : supported_cpu_targets()) names.push_back(target.name);
  return names;
}

std::unique_ptr<Backend> make_cpu_backend(const std::string& target, bool interprets) {
  for (const CpuTarget& supported : supported_cpu_targets()) {
    if (target.empty() || target == supported.name) {
      const bool compiles = !interprets && supported.f64_lanes > 1 && MachineCode::is_supported();
      return single_device_backend(std::make_shared<CpuDevice>(supported, compiles), compiles);
    }
  }
  throw RunError("this processor lacks the instruction set " + target);
}

}  // namespace lockstep
