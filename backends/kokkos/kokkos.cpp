// The Kokkos module.
#include <fmt/format.h>

#include <cstdlib>
#include <mutex>

#include "backends/host/host_device.hpp"
#include "backends/kokkos/kernels.hpp"
#include "base/error.hpp"
#include "base/host.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "backends/cuda/runtime.hpp"
#endif

namespace lockstep::kokkos {
namespace {

// Kokkos has no events and no list of devices, so those come from the layer below it.
#ifdef KOKKOS_ENABLE_CUDA
using PinnedSpace = Kokkos::CudaHostPinnedSpace;

struct Instance {
  cuda::Stream stream;
  Space space{stream.get()};
  EventPtr record() const { return stream.record(); }
  void wait(const Event& event) const { stream.wait(event); }
};

std::vector<std::string> device_names() {
  std::vector<std::string> names(to_size(cuda::device_count()));
  for (std::size_t i = 0; i < names.size(); ++i)
    names[i] = cuda::describe(static_cast<int>(i)).name;
  return names;
}
Index free_device_memory() { return cuda::free_memory(); }
#else
static_assert(on_host, "Lockstep supports Kokkos' host execution spaces and CUDA");
using PinnedSpace = Kokkos::HostSpace;

// On the host, one instance with all the threads is faster than several that share them.
struct Instance {
  Space space;
  EventPtr record() const {
    space.fence();
    return event_now();
  }
  void wait(const Event& /*event*/) const {}
};

std::vector<std::string> device_names() { return {processor_name()}; }
Index free_device_memory() { return free_host_memory(); }
#endif

// Kokkos' host spaces share their scratch memory, so only one thread at a time may launch a kernel.
std::mutex kokkos_mutex;

template <class MemorySpace>
using Bytes = Kokkos::View<char*, MemorySpace, Kokkos::MemoryUnmanaged>;

template <class MemorySpace>
class Memory final : public Buffer, public Staging {
 public:
  explicit Memory(Index bytes) try
      : view_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "lockstep"),
              to_size(greater<Index>(bytes, 1))) {
  } catch (const std::exception&) {
    throw RunError(fmt::format("Kokkos is out of memory for {} more; set a lower --memory-limit",
                               format_bytes(static_cast<double>(bytes))));
  }
  std::byte* data() override { return address(this); }
  static std::byte* address(const Buffer* buffer) {
    return buffer ? reinterpret_cast<std::byte*>(static_cast<const Memory*>(buffer)->view_.data())
                  : nullptr;
  }

 private:
  Kokkos::View<char*, MemorySpace> view_;
};
using DeviceMemory = Memory<Space::memory_space>;

Bytes<Space::memory_space> on_device(const Buffer& buffer, Index at, std::size_t bytes) {
  return Bytes<Space::memory_space>(reinterpret_cast<char*>(DeviceMemory::address(&buffer) + at),
                                    bytes);
}
Bytes<Kokkos::HostSpace> on_the_host(std::span<const std::byte> bytes) {
  return Bytes<Kokkos::HostSpace>(reinterpret_cast<char*>(const_cast<std::byte*>(bytes.data())),
                                  bytes.size());
}

class KokkosQueue final : public Queue {
 public:
  void upload(Buffer& to, Index at, std::span<const std::byte> from) override {
    Kokkos::deep_copy(instance_.space, on_device(to, at, from.size()), on_the_host(from));
  }
  void download(const Buffer& from, Index at, std::span<std::byte> to) override {
    Kokkos::deep_copy(instance_.space, on_the_host(to), on_device(from, at, to.size()));
  }
#ifdef KOKKOS_ENABLE_CUDA
  void download_rows(const Buffer& from, Index at, Index pitch, std::span<std::byte> to,
                     Index width) override {
    instance_.stream.copy_rows(to.data(), width, DeviceMemory::address(&from) + at, pitch, width,
                               to.size());
  }
#endif
  void copy(Buffer& to, Index to_at, const Buffer& from, Index from_at, Index bytes) override {
    Kokkos::deep_copy(instance_.space, on_device(to, to_at, to_size(bytes)),
                      on_device(from, from_at, to_size(bytes)));
  }
  void advance(const Pass& pass) override {
    if (const auto* planes = dynamic_cast<const planes::PlaneProgram*>(pass.program)) {
      const planes::PlaneArguments arguments =
          planes->arguments(pass, *this, block_memory_, DeviceMemory::address);
      const std::lock_guard lock(kokkos_mutex);
      return launch(instance_.space, *planes, arguments);
    }
    const auto& program = static_cast<const TiledProgram&>(*pass.program);
    const KernelArguments arguments = program.arguments(pass, *this, DeviceMemory::address);
    const std::lock_guard lock(kokkos_mutex);
    launch(instance_.space, program, arguments);
  }
  void add_sample(const FourierPass& pass) override {
    const std::lock_guard lock(kokkos_mutex);
    launch(instance_.space, pass, DeviceMemory::address);
  }
  double peak_flops(Precision precision, Buffer& sink) override {
    const std::lock_guard lock(kokkos_mutex);
    return launch_peak_flops(instance_.space, precision, DeviceMemory::address(&sink));
  }
  EventPtr record() override { return instance_.record(); }
  void wait(const Event& event) override { instance_.wait(event); }

 private:
  planes::BlockMemory block_memory_;
  Instance instance_;
};

class KokkosDevice final : public Device {
 public:
  explicit KokkosDevice(DeviceInfo info) : info_(std::move(info)) {}
  const DeviceInfo& info() const override { return info_; }
  Index free_memory() const override { return free_device_memory(); }
  std::unique_ptr<Buffer> allocate(Index bytes) override {
    return std::make_unique<DeviceMemory>(bytes);
  }
  std::unique_ptr<Staging> allocate_staging(Index bytes) override {
    return std::make_unique<Memory<PinnedSpace>>(bytes);
  }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<KokkosQueue>(); }
  std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index fuse) override {
    const Scheme& scheme = *subdomains.front().scheme;
    if (scheme.axes() > 1) {
      return std::make_unique<planes::PlaneProgram>(*this, *make_queue(), subdomains.front(), fuse,
                                                    plane_target(scheme, fuse));
    }
    if (!scheme.update.built_in()) {
      return std::make_unique<InterpretedProgram>(*this, *make_queue(), subdomains, fuse,
                                                  interpreter_shape, DeviceMemory::address);
    }
    return std::make_unique<TiledProgram>(
        *this, *make_queue(), subdomains, fuse,
        block_shape(shape_of(scheme.update), value_bytes(scheme.precision)).tiles(processors()));
  }

 private:
  DeviceInfo info_;
};

// Kokkos starts once in a process, with one device and one number of threads. It must stop before
// the drivers do.
void start(int device) {
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(Kokkos::InitializationSettings()
                         .set_device_id(device)
                         .set_num_threads(thread_count())
                         .set_disable_warnings(true));
#else
  Kokkos::InitArguments arguments;
  arguments.device_id = device;
  arguments.num_threads = thread_count();
  arguments.disable_warnings = true;
  Kokkos::initialize(arguments);
#endif
  std::atexit([] { Kokkos::finalize(); });
}

class KokkosBackend final : public Backend {
 public:
  KokkosBackend() {
    for (const std::string& name : device_names()) {
      devices_.push_back({fmt::format("{} (Kokkos::{})", name, Space::name()), on_host});
    }
  }
  std::vector<DeviceInfo> devices() const override { return devices_; }

  Devices open(std::span<const int> indices) override {
    const std::lock_guard lock(kokkos_mutex);
    if (started_on_ < 0) start(started_on_ = indices.front());
    Devices devices;
    for (const int index : indices) {
      if (index != started_on_) {
        throw RunError("Kokkos drives one device in a process; start an MPI rank for each device");
      }
      devices.push_back(std::make_shared<KokkosDevice>(devices_[to_size(index)]));
    }
    return devices;
  }

 private:
  std::vector<DeviceInfo> devices_;
  int started_on_ = -1;
};

}  // namespace
}  // namespace lockstep::kokkos

extern "C" __attribute__((visibility("default"))) void lockstep_backend_2(
    std::unique_ptr<lockstep::Backend>& backend) {
  backend = std::make_unique<lockstep::kokkos::KokkosBackend>();
}
