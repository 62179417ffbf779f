// The streaming kernel in an NVIDIA GPU's own shapes. There, unlike on PoCL, passes are deep, warps
// shuffle, and each chooses its own loops.
#include <dlfcn.h>
#include <fmt/format.h>

#include <fstream>

#include "backends/host/host_device.hpp"
#include "backends/planes/plane_program.hpp"
#include "backends/planes/source.hpp"
#include "conforms.hpp"
#include "emulated_block.hpp"
#include "equations/physics.hpp"
#include "own_cache.hpp"

namespace lockstep {
namespace {

struct EmulatedProgram : planes::PlaneProgram {
  using PlaneProgram::PlaneProgram;
  EmulatedKernel* kernel = nullptr;
};

class EmulatedQueue : public HostQueue {
  void advance(const Pass& pass) override {
    const auto& program = static_cast<const EmulatedProgram&>(*pass.program);
    planes::BlockMemory none;
    const planes::PlaneArguments args = program.arguments(pass, *this, none, HostBuffer::address);
    for (int tile = 0; tile < args.launch.blocks; ++tile) {
      std::vector<char> not_numbers(program.shared_bytes(), -1);
      run_block(program.kernel, &args, tile, program.threads(), not_numbers.data());
    }
  }
};

// A GPU of one multiprocessor, so that tiles are long. It takes one update.
class EmulatedGpu : public HostDevice {
 public:
  // The first `right` in the kernel's source becomes `wrong`.
  explicit EmulatedGpu(std::filesystem::path folder, std::string right = "", std::string wrong = "")
      : HostDevice("emulated"),
        folder_(std::move(folder)),
        right_(std::move(right)),
        wrong_(std::move(wrong)) {}

  std::unique_ptr<Queue> make_queue() override { return std::make_unique<EmulatedQueue>(); }
  std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index fuse) override {
    const Scheme& scheme = *subdomains.front().scheme;
    const planes::Target target = planes::gpu_target(scheme, fuse, 1);
    if (!kernel_)
      compile(planes::program_source(scheme.update, scheme.precision, false, target.streaming,
                                     "#include \"emulated_dialect.hpp\"\n"));
    auto program =
        std::make_unique<EmulatedProgram>(*this, *make_queue(), subdomains.front(), fuse, target);
    program->kernel = kernel_;
    return program;
  }

 private:
  void compile(std::string source) {
    source.replace(source.find(right_), right_.size(), wrong_);
    const std::string name = folder_ / "kernel";
    std::ofstream(name + ".cpp") << source << R"(
extern "C" void entry(lockstep::EmulatedBlock* block, const PlaneArguments* args, int tile, real* shared) {
  emulated_block = block;
  stream_tile(args, tile, shared);
})";
    const std::string command = fmt::format(
        "'{0}' -std=c++20 -w -ffp-contract=off -shared -fPIC -I'{1}/tests/unit/backends' '{2}.cpp' "
        "-o '{2}.so'",
        LOCKSTEP_COMPILER, LOCKSTEP_SOURCE_DIR, name);
    void* module =
        std::system(command.c_str()) == 0 ? dlopen((name + ".so").c_str(), RTLD_NOW) : nullptr;
    if (!module) throw std::runtime_error("this failed: " + command);
    kernel_ = reinterpret_cast<EmulatedKernel*>(dlsym(module, "entry"));
  }

  std::filesystem::path folder_;
  std::string right_, wrong_;
  EmulatedKernel* kernel_ = nullptr;
};

class Warps : public OwnCache {
 protected:
  // Each grid has several patches. A full pass is followed by a short one.
  std::string faults_of(Device& device, const Physics& physics, Precision precision) {
    const auto reference = first_device(require_backend("reference"));
    const bool is_2d = physics.axes == 2;
    std::string faults;
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      const SyntheticSpec spec{
          .update = make_update(physics),
          .precision = precision,
          .cells = is_2d ? 70 : 24,
          .periodic = seed == 1,
          .texture = seed < 2 ? Texture::uniform : Texture::layered,
          .sources_and_taps = seed == 3,
          .seed = seed,
          .across = is_2d ? std::array<Index, 2>{300, 1} : std::array<Index, 2>{30, 40},
          .periodic_across = {false, seed == 2 && !is_2d}};
      const ConformanceCase test{"", spec, is_2d ? 13 : 5, 0};
      const std::string fault = check_conformance(test, device, *reference);
      if (!fault.empty()) faults += test.describe() + ": " + fault + "\n";
    }
    return faults;
  }

  void expect_right(const Physics& physics, Precision precision) {
    EmulatedGpu device(folder_);
    EXPECT_EQ(faults_of(device, physics, precision), "");
  }
};

using Kind = Physics::Kind;
constexpr Physics open_plane{Kind::maxwell_hz, 2, false, 0, true, true};

TEST_F(Warps, StepHeatInAVolume) { expect_right({Kind::heat, 3}, Precision::f64); }
TEST_F(Warps, StepLightInAnOpenPlane) { expect_right(open_plane, Precision::f32); }
TEST_F(Warps, StepLightInAnOpenVolume) {
  expect_right({Kind::maxwell, 3, false, 0, true}, Precision::f32);
}
TEST_F(Warps, StepSoundInAnOpenVolume) {
  expect_right({Kind::acoustics, 3, false, 0, true}, Precision::f64);
}

TEST_F(Warps, FailIfAnAbsorbersLoopTakesTheWrongPlane) {
  EmulatedGpu device(folder_,
                     "const int to_rank_in = ", "const int to_rank_in = -(lead > own.begin) + ");
  EXPECT_NE(faults_of(device, open_plane, Precision::f32).find("differs"), std::string::npos);
}

}  // namespace
}  // namespace lockstep
