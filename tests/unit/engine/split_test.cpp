// Every split of a scheme gives the unsplit run's bits.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "backends/registry/registry.hpp"
#include "base/error.hpp"
#include "delayed_device.hpp"
#include "engine/split/split_stepper.hpp"
#include "equations/physics.hpp"
#include "validation/synthetic.hpp"

namespace lockstep {
namespace {

using Bits = std::vector<std::uint64_t>;

Devices open(const std::string& backend, int count) {
  return require_backend(backend).open(std::vector<int>(to_size(count), 0));
}

Machine machine_of(Devices devices, Index fuse = 0) {
  return {.devices = std::move(devices), .memory = 1 << 30, .host_memory = 1 << 30, .fuse = fuse};
}

// All samples, and the state after each window. As in a real run, the state comes down while the
// next windows are stepped.
Bits run(const SyntheticSpec& spec, const std::vector<Index>& windows, const Machine& machine,
         const std::function<Placement(const Scheme&)>& placement_of) {
  const Scheme scheme = synthetic_scheme(spec);
  const Placement placement = placement_of(scheme);
  const StateLayout planes(scheme, scheme.all());
  const std::vector<OwnedRange> owners_of = placement.partition.owners_of(scheme, scheme.all());
  const auto staging =
      machine.devices.front()->allocate_staging(planes.bytes() * (1 + std::ssize(windows)));
  std::byte* frame = staging->data();
  encode(scheme.precision, synthetic_state(spec), frame);

  SplitStepper stepper(scheme, machine, placement);
  for (const OwnedRange& owned : owners_of) stepper.write(owned, planes, frame);
  stepper.begin();
  std::vector<double> values;
  std::vector<EventPtr> reads;
  Index step = 0;
  for (const Index window : windows) {
    for (const Index end = step + window; step < end;) {
      const Range steps{step, std::min(end, step + placement.window)};
      std::vector<double> samples(to_size(scheme.samples_in(steps)) * scheme.taps.size());
      stepper.advance(steps, synthetic_signals(spec, scheme, steps), samples);
      values.insert(values.end(), samples.begin(), samples.end());
      step = steps.end;
    }
    frame += planes.bytes();
    const Box cells{scheme.all(), {0, scheme.across[0]}, {0, scheme.across[1]}};
    for (const OwnedRange& owned : owners_of) {
      for (int f = 0; f < planes.fields; ++f)
        reads.push_back(stepper.read(owned, {f, cells, frame + planes.at(f, 0)}));
    }
  }
  for (const EventPtr& read : reads) read->wait();

  std::vector<double> frames(windows.size() * to_size(planes.values()));
  decode(scheme.precision, staging->data() + planes.bytes(), frames);
  values.insert(values.end(), frames.begin(), frames.end());
  Bits bits(values.size());
  std::transform(values.begin(), values.end(), bits.begin(), std::bit_cast<std::uint64_t, double>);
  return bits;
}

Bits unsplit(const SyntheticSpec& spec, const std::vector<Index>& windows) {
  return run(spec, windows, machine_of(open("reference", 1)), [](const Scheme& scheme) {
    return Placement{{{0, scheme.cells}}, 1000, {}};
  });
}

template <class T>
T draw(T least, T most, const char* name) {
  return *rc::gen::resize(100, rc::gen::inRange<T>(least, most + 1)).as(name);
}

// PoCL takes seconds to build each kernel, so OpenCL gets only the first `updates`. A quarter of
// the grids have planes.
SyntheticSpec draw_spec(Index most_cells, int updates = built_in_count) {
  SyntheticSpec spec{static_cast<BuiltIn>(draw(0, updates - 1, "update")),
                     static_cast<Precision>(draw(0, 1, "precision")),
                     draw<Index>(1, draw(0, 1, "large") == 1 ? most_cells : 40, "cells"),
                     draw(0, 1, "periodic") == 1,
                     static_cast<Texture>(draw(0, 2, "texture")),
                     draw(0, 3, "sites") > 0,
                     false,
                     draw<std::uint64_t>(0, 1000, "seed")};
  if (draw(0, 3, "planes") > 0) return spec;
  const std::vector<Physics>& all = physics_compiled_ahead();
  const Physics& physics = all[draw<std::size_t>(0, updates == 1 ? 0 : all.size() - 1, "physics")];
  spec.update = make_update(physics);
  spec.cells = 1 + spec.cells % 97;
  for (std::size_t a = 0; a + 1 < to_size(physics.axes); ++a) {
    spec.across[a] = draw<Index>(1, 5, "cells across");
    spec.periodic_across[a] = draw(0, 1, "periodic across") == 1;
  }
  return spec;
}

std::vector<Index> draw_windows() {
  std::vector<Index> windows(draw<std::size_t>(1, 4, "windows"));
  for (Index& steps : windows) steps = draw<Index>(1, 40, "steps");
  return windows;
}

// Parts may be empty, or narrower than their halos.
Placement draw_cuts(const Scheme& scheme) {
  Partition partition{{0, scheme.cells}, draw<Index>(1, 9, "parts"), draw<Index>(1, 30, "depth")};
  while (partition.parts() < partition.parts_a_rank) {
    partition.cuts.push_back(draw<Index>(0, scheme.cells, "cut"));
  }
  std::sort(partition.cuts.begin(), partition.cuts.end());
  return {partition, draw<Index>(1, 50, "window"), {}, draw(0, 1, "spare") == 1};
}

Machine draw_delayed_machine() {
  const Delays delays{draw<std::uint64_t>(0, 3, "eager"), draw(0, 1, "peers") == 1};
  const char* inner = find_backend("cpu").backend ? "cpu" : "reference";
  return machine_of(delayed_devices(open(inner, 1).front(), draw(1, 3, "devices"), delays),
                    draw<Index>(0, 9, "fuse"));
}

void check_cuts(const SyntheticSpec& spec, const Machine& machine) {
  const std::vector<Index> windows = draw_windows();
  RC_ASSERT(run(spec, windows, machine, draw_cuts) == unsplit(spec, windows));
}

// The engine's own choice, under a limit that the grid may or may not fit.
void check_limit(const SyntheticSpec& spec, Machine machine) {
  const std::vector<Index> windows = draw_windows();
  machine.streams = draw(1, 5, "streams");
  const auto limited = [&](const Scheme& scheme) {
    const double whole = device_bytes(scheme, scheme.cells);
    machine.memory = static_cast<Index>(whole * draw(5, 150, "percent") / 100);
    for (;; machine.memory *= 2) {
      try {
        Placement placement = place(scheme, 100, machine);
        RC_TAG(placement.streaming ? "out of core" : "in core");
        return placement;
      } catch (const RunError&) {
        // Too little even to stream through.
      }
    }
  };
  RC_ASSERT(run(spec, windows, machine, limited) == unsplit(spec, windows));
}

// Other seeds and more cases: RC_PARAMS="seed=7 max_success=10000".
const int seeded = setenv("RC_PARAMS", "seed=1 max_success=200", 0);

TEST(DelayedQueues, AnyCutsGiveTheUnsplitBits) {
  EXPECT_TRUE(rc::check([] { check_cuts(draw_spec(1500), draw_delayed_machine()); }));
}

TEST(DelayedQueues, AnyMemoryLimitGivesTheUnsplitBits) {
  EXPECT_TRUE(rc::check([] { check_limit(draw_spec(6000), draw_delayed_machine()); }));
}

TEST(DelayedQueues, ShowAMissingWait) {
  const SyntheticSpec spec{.cells = 500};
  const auto halves = [](const Scheme&) { return Placement{{{0, 250, 500}, 2, 4}, 100, {}}; };
  const auto with = [&](bool ignore_waits) {
    const Delays delays{.ignore_waits = ignore_waits};
    return run(spec, {20}, machine_of(delayed_devices(open("reference", 1).front(), 1, delays)),
               halves);
  };
  EXPECT_TRUE(with(false) == unsplit(spec, {20}));
  EXPECT_FALSE(with(true) == unsplit(spec, {20}));
}

class RealQueues : public testing::TestWithParam<std::string> {};

TEST_P(RealQueues, AnySplitGivesTheUnsplitBits) {
  const BackendStatus& status = find_backend(GetParam());
  if (!status.backend) GTEST_SKIP() << status.reason;
  const Devices devices = open(GetParam(), 2);
  EXPECT_TRUE(rc::check([&] {
    const SyntheticSpec spec = draw_spec(20'000, GetParam() == "opencl" ? 1 : built_in_count);
    const Machine machine = machine_of({devices.begin(), devices.begin() + draw(1, 2, "devices")},
                                       draw<Index>(0, 9, "fuse"));
    draw(0, 1, "limit") == 1 ? check_limit(spec, machine) : check_cuts(spec, machine);
  }));
}

INSTANTIATE_TEST_SUITE_P(Backends, RealQueues, testing::Values("cuda", "opencl", "kokkos"),
                         [](const auto& entry) { return entry.param; });

}  // namespace
}  // namespace lockstep
