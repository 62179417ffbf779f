// Runs the kernels with the GPU's many-thread blocks on a CPU, through OpenCL. The text is the one
// that CUDA and Kokkos compile, so this tests their barriers and shared memory without a GPU.
//
// PoCL takes seconds to build each kernel, so there are few updates here.
#include <pthread.h>

#include <algorithm>
#include <cstdlib>

#include "backends/opencl/opencl.hpp"
#include "backends/tiling/block_shape.hpp"
#include "base/error.hpp"
#include "conforms.hpp"
#include "equations/program.hpp"

namespace lockstep {
namespace {

// PoCL keeps the private arrays of a whole block on one worker's stack, and overflows one of 2 MiB.
// Its workers start when any test first uses OpenCL, so the default size is raised before all
// tests.
class LargeThreadStacks : public testing::Environment {
  void SetUp() override {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::size_t{64} << 20);
    EXPECT_EQ(pthread_setattr_default_np(&attributes), 0);
    pthread_attr_destroy(&attributes);
  }
};
const auto* const large_thread_stacks = testing::AddGlobalTestEnvironment(new LargeThreadStacks);

class GpuBlocks : public testing::Test {
 protected:
  void SetUp() override {
    // Otherwise PoCL builds the kernel again for each size of block.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);
    try {
      backend_ = make_opencl_backend({.gpu_blocks_on_cpu = true});
    } catch (const RunError& error) {
      GTEST_SKIP() << error.what();
    }
    device_ = first_device(*backend_);
  }

  std::unique_ptr<Backend> backend_;
  std::shared_ptr<Device> device_;
  std::shared_ptr<Device> reference_ = first_device(require_backend("reference"));
};

struct Kernel {
  Update update;
  Precision precision;
};

class GpuBlocksOf : public GpuBlocks, public testing::WithParamInterface<Kernel> {};

TEST_P(GpuBlocksOf, HaveManyThreads) {
  const auto [update, precision] = GetParam();
  const BlockShape gpu =
      gpu_block_shape(shape_of(update), static_cast<int>(value_bytes(precision)));
  const std::set<Index> widths = tile_widths(*device_, update, precision, 0);
  EXPECT_TRUE(widths.contains(gpu.general));
  EXPECT_TRUE(widths.contains(gpu.tiles().uniform));
}

TEST_P(GpuBlocksOf, Conform) {
  std::vector<ConformanceCase> cases = line_cases(true);
  std::erase_if(cases, [](const ConformanceCase& test) {
    return test.spec.update != GetParam().update || test.spec.precision != GetParam().precision;
  });
  expect_conformance(*backend_, cases);
}

TEST_P(GpuBlocksOf, AreRightAroundEveryTileEdge) {
  expect_conformance(*backend_, tile_edge_cases(*device_, GetParam().update, GetParam().precision));
}

TEST_F(GpuBlocks, RunAUsersUpdate) {
  std::vector<ConformanceCase> cases = line_cases(true);
  std::erase_if(cases, [](const ConformanceCase& test) {
    return test.spec.update.built_in() || test.spec.precision != Precision::f64 ||
           test.spec.periodic || test.fuse == 1 || test.spec.cells < 100;
  });
  ASSERT_FALSE(cases.empty());
  expect_conformance(*backend_, cases);
}

// Advances whole schemes side by side in shared launches. Returns the state and then the samples.
template <class T>
std::vector<T> run_batch(Device& device, const std::vector<SyntheticSpec>& specs, Index fuse) {
  constexpr Index steps = 30;
  std::vector<Scheme> schemes(specs.size());
  std::transform(specs.begin(), specs.end(), schemes.begin(), synthetic_scheme);
  std::vector<Subdomain> subdomains;
  std::vector<Advance> starts;
  std::vector<T> signals;
  Index field_stride = 0, samples = 0;
  for (std::size_t k = 0; k < specs.size(); ++k) {
    const Scheme& scheme = schemes[k];
    subdomains.push_back({&scheme, scheme.all(), true});
    starts.push_back({scheme.all(), field_stride, {}, std::ssize(signals), samples});
    const std::vector<double> own = synthetic_signals(specs[k], scheme, {0, steps});
    signals.insert(signals.end(), own.begin(), own.end());
    field_stride += scheme.cells;
    samples += scheme.samples_in({0, steps}) * std::ssize(scheme.taps);
  }
  // Any values will do as a start, so they are those of one scheme as long as the batch.
  const std::vector<double> start =
      synthetic_state({.update = specs[0].update, .cells = field_stride});
  std::vector<T> state(start.begin(), start.end()), sampled(to_size(samples));

  const auto queue = device.make_queue();
  const auto to_device = [&](const std::vector<T>& values) {
    auto buffer = device.allocate(std::ssize(values) * Index{sizeof(T)});
    queue->upload(*buffer, 0, std::as_bytes(std::span(values)));
    return buffer;
  };
  auto in = to_device(state), out = to_device(state);
  const auto signal_buffer = to_device(signals), sample_buffer = to_device(sampled);
  const auto program = device.load(subdomains, fuse);
  for (Index done = 0; done < steps; done += program->depth()) {
    std::vector<Advance> advances = starts;
    for (std::size_t k = 0; k < specs.size(); ++k) {
      advances[k].steps = {done, std::min(steps, done + program->depth())};
      advances[k].signals_at += done * schemes[k].signals;
      advances[k].samples_at += schemes[k].samples_in({0, done}) * std::ssize(schemes[k].taps);
    }
    queue->advance({program.get(), in.get(), out.get(), field_stride, signal_buffer.get(),
                    sample_buffer.get(), advances});
    std::swap(in, out);
  }
  queue->download(*in, 0, std::as_writable_bytes(std::span(state)));
  queue->download(*sample_buffer, 0, std::as_writable_bytes(std::span(sampled)));
  queue->finish();
  state.insert(state.end(), sampled.begin(), sampled.end());
  return state;
}

TEST_P(GpuBlocksOf, AdvanceBatches) {
  const auto [update, precision] = GetParam();
  // With the first size each scheme stays in one block. With the second, the largest is tiled.
  for (const Index largest : {1500, 30'000}) {
    std::vector<SyntheticSpec> specs;
    for (const Index cells : {Index{700}, Index{1}, largest, Index{33}}) {
      specs.push_back({update, precision, cells, specs.size() % 2 == 1, Texture::layered, true,
                       false, specs.size()});
    }
    for (const Index fuse : {0, 4, 1}) {
      const auto agree = [&]<class T>(T) {
        return run_batch<T>(*device_, specs, fuse) == run_batch<T>(*reference_, specs, fuse);
      };
      EXPECT_TRUE(precision == Precision::f64 ? agree(0.0) : agree(0.0F))
          << "up to " << largest << " cells, fuse " << fuse;
    }
  }
}

// Between them these have one stage and two, reaches of 1 and 2, and chunks of every width.
INSTANTIATE_TEST_SUITE_P(Tiling, GpuBlocksOf,
                         testing::Values(Kernel{Update::heat, Precision::f64},
                                         Kernel{Update::yee_lossy, Precision::f32},
                                         Kernel{Update::stencil_2, Precision::f64}),
                         [](const auto& entry) {
                           return std::string(name_of(entry.param.update)) + "_" +
                                  name_of(entry.param.precision);
                         });

// The cases of one update of two or three dimensions.
std::vector<ConformanceCase> plane_cases_of(const Physics& physics, Precision precision) {
  std::vector<ConformanceCase> cases = plane_cases(true);
  std::erase_if(cases, [&](const ConformanceCase& test) {
    return test.spec.update.program().physics != physics || test.spec.precision != precision;
  });
  EXPECT_FALSE(cases.empty());
  return cases;
}

constexpr Physics heat_3d{Physics::Kind::heat, 3};

TEST_F(GpuBlocks, StreamThroughAPlaneOfSound) {
  expect_conformance(*backend_,
                     plane_cases_of({Physics::Kind::acoustics, 2, true}, Precision::f64));
}

TEST_F(GpuBlocks, StreamThroughAVolumeOfHeat) {
  expect_conformance(*backend_, plane_cases_of(heat_3d, Precision::f64));
}

TEST_F(GpuBlocks, StreamThroughAbsorbersAndCutCells) {
  const Physics open{Physics::Kind::maxwell_hz, 2, false, 0, true, true};
  expect_conformance(*backend_, plane_cases_of(open, Precision::f32));
}

TEST_F(GpuBlocks, StreamThroughPoles) {
  expect_conformance(*backend_,
                     plane_cases_of({Physics::Kind::maxwell_hz, 2, false, 2}, Precision::f64));
}

TEST_F(GpuBlocks, StreamThroughAbsorbersInAVolume) {
  const Physics open{Physics::Kind::acoustics, 3, false, 0, true};
  expect_conformance(*backend_, plane_cases_of(open, Precision::f64));
}

TEST_F(GpuBlocks, StreamThroughAUsersVolume) {
  std::vector<ConformanceCase> cases = plane_cases(false);
  std::erase_if(cases, [](const ConformanceCase& test) {
    return test.spec.update.program().physics || shape_of(test.spec.update).axes == 2;
  });
  ASSERT_FALSE(cases.empty());
  expect_conformance(*backend_, cases);
}

TEST_F(GpuBlocks, FailInAVolumeWithoutTheBarrierAfterAnExchange) {
  if (!device_->info().is_host) GTEST_SKIP() << "on a GPU, a race may happen to end well";
  const auto remove_barrier = [](std::string& source) {
    const std::size_t at = source.rfind("];\nsync_warps();");
    ASSERT_NE(at, std::string::npos);
    source.insert(at + 3, "//");
  };
  const auto faulty = first_device(*make_opencl_backend({true, remove_barrier}));
  const std::string fault =
      check_conformance(plane_cases_of(heat_3d, Precision::f64).front(), *faulty, *reference_);
  EXPECT_NE(fault.find("differs"), std::string::npos) << fault;
}

struct Fault {
  const char* name;
  std::string right, wrong;
};

class GpuBlocksWith : public GpuBlocks, public testing::WithParamInterface<Fault> {};

// These are the cases that the unchanged text passes in AreRightAroundEveryTileEdge.
TEST_P(GpuBlocksWith, FailAtTileEdges) {
  if (!device_->info().is_host) GTEST_SKIP() << "on a GPU, a race may happen to end well";
  const auto add_fault = [](std::string& source) {
    const std::size_t at = source.find(GetParam().right);
    ASSERT_NE(at, std::string::npos) << "the kernel no longer has " << GetParam().right;
    source.replace(at, GetParam().right.size(), GetParam().wrong);
  };
  const auto faulty = first_device(*make_opencl_backend({true, add_fault}));
  const auto cases = tile_edge_cases(*device_, Update::heat, Precision::f64);
  EXPECT_TRUE(std::any_of(cases.begin(), cases.end(), [&](const ConformanceCase& test) {
    return check_conformance(test, *faulty, *reference_).find("differs") != std::string::npos;
  }));
}

INSTANTIATE_TEST_SUITE_P(
    Tiling, GpuBlocksWith,
    testing::Values(Fault{"no_halo_barrier", "sync_shared();  // The neighbours' end", "//"},
                    Fault{"no_transposition_barrier", "sync_shared();  // The rows are", "//"},
                    Fault{"a_short_halo", "halo = (Index)steps * REACH;",
                          "halo = (Index)steps * REACH - 1;"}),
    [](const auto& entry) { return entry.param.name; });

}  // namespace
}  // namespace lockstep
