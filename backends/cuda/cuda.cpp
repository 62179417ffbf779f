#include "backends/cuda/cuda.hpp"

#include <map>
#include <mutex>
#include <tuple>

#include "backends/cuda/kernels.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/cuda/runtime.hpp"
#include "backends/planes/plane_program.hpp"
#include "backends/tiling/kernels.hpp"
#include "backends/tiling/tiled_program.hpp"

namespace lockstep {
namespace {

using cuda::check;

void select(int device) { check(cudaSetDevice(device), "select a GPU"); }

template <cudaError_t (*Allocate)(void**, std::size_t), cudaError_t (*Free)(void*)>
class Memory final : public Buffer, public Staging {
 public:
  explicit Memory(Index bytes) {
    check(Allocate(&data_, to_size(greater<Index>(bytes, 1))), "allocate memory");
  }
  ~Memory() override { Free(data_); }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  std::byte* data() override { return static_cast<std::byte*>(data_); }
  static std::byte* address(const Buffer* buffer) {
    return buffer ? static_cast<std::byte*>(static_cast<const Memory*>(buffer)->data_) : nullptr;
  }

 private:
  void* data_ = nullptr;
};
using DeviceMemory = Memory<cudaMalloc, cudaFree>;
using PinnedMemory = Memory<cudaMallocHost, cudaFreeHost>;

int attribute(cudaDeviceAttr name) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "select a GPU");
  check(cudaDeviceGetAttribute(&value, name, device), "describe a GPU");
  return value;
}

// An update that was not compiled ahead is compiled on first use for the current GPU, and stays
// loaded.
const void* compiled_kernel(const Update& update, Precision precision, bool plain,
                            const std::function<std::string()>& source) {
  const int capability = 10 * attribute(cudaDevAttrComputeCapabilityMajor) +
                         attribute(cudaDevAttrComputeCapabilityMinor);
  static std::mutex mutex;
  static std::map<std::tuple<Update, Precision, bool, int>, const void*> loaded;
  const std::lock_guard lock(mutex);
  const void*& kernel = loaded[{update, precision, plain, capability}];
  if (!kernel) kernel = cuda::load_kernel(cuda::compile_kernel(source(), capability));
  return kernel;
}

const void* find_kernel(const Update& update, Precision precision, const BlockShape& shape,
                        bool plain) {
  if (const std::optional<BuiltIn> built_in = update.built_in()) {
    return plain ? cuda_plain_kernel(*built_in, precision)
                 : cuda_tiled_kernel(*built_in, precision);
  }
  return compiled_kernel(update, precision, plain,
                         [&] { return cuda::line_source(update, precision, shape, plain); });
}

class CudaPlaneProgram final : public planes::PlaneProgram {
 public:
  CudaPlaneProgram(Device& device, Queue& queue, const Subdomain& subdomain, Index fuse,
                   const planes::Target& target)
      : PlaneProgram(device, queue, subdomain, fuse, target) {
    const Update& update = subdomain.scheme->update;
    const std::optional<std::size_t> number = compiled_number();
    kernel = number ? cuda_plane_kernel(*number, target.streaming.has_value())
                    : compiled_kernel(update, precision(), !target.streaming, [&] {
                        return cuda::plane_source(update, precision(), target.streaming, threads());
                      });
  }

  const void* kernel = nullptr;
};

class CudaProgram final : public TiledProgram {
 public:
  CudaProgram(Device& device, Queue& queue, std::span<const Subdomain> subdomains, Index fuse,
              const BlockShape& shape)
      : TiledProgram(device, queue, subdomains, fuse,
                     shape.tiles(attribute(cudaDevAttrMultiProcessorCount))),
        kernel(find_kernel(update(), precision(), shape, plain())),
        threads(plain() ? plain_threads : shape.threads_for(fitted_width())),
        shared_bytes(plain() ? 0 : shape.shared_values(threads) * value_bytes(precision())) {
    if (plain()) return;
    const Index most = shape.shared_values(shape.most_threads) * value_bytes(precision());
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(most)),
          "load a kernel");
  }

  const void* kernel;
  int threads;
  Index shared_bytes;
};

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(int device) : device_(device) {}

  void upload(Buffer& to, Index at, std::span<const std::byte> from) override {
    transfer(DeviceMemory::address(&to) + at, from.data(), from.size());
  }
  void download(const Buffer& from, Index at, std::span<std::byte> to) override {
    transfer(to.data(), DeviceMemory::address(&from) + at, to.size());
  }
  void copy(Buffer& to, Index to_at, const Buffer& from, Index from_at, Index bytes) override {
    transfer(DeviceMemory::address(&to) + to_at, DeviceMemory::address(&from) + from_at,
             to_size(bytes));
  }

  void upload_rows(Buffer& to, Index at, Index pitch, std::span<const std::byte> from,
                   Index width) override {
    select(device_);
    stream_.copy_rows(DeviceMemory::address(&to) + at, pitch, from.data(), width, width,
                      from.size());
  }
  void download_rows(const Buffer& from, Index at, Index pitch, std::span<std::byte> to,
                     Index width) override {
    select(device_);
    stream_.copy_rows(to.data(), width, DeviceMemory::address(&from) + at, pitch, width, to.size());
  }

  void advance(const Pass& pass) override {
    if (const auto* planes = dynamic_cast<const CudaPlaneProgram*>(pass.program)) {
      planes::PlaneArguments args =
          planes->arguments(pass, *this, block_memory_, DeviceMemory::address);
      void* arguments[] = {&args};
      return launch(planes->kernel, args.launch.blocks, planes->threads(), arguments,
                    planes->shared_bytes());
    }
    const auto& program = static_cast<const CudaProgram&>(*pass.program);
    KernelArguments args = program.arguments(pass, *this, DeviceMemory::address);
    void* arguments[] = {&args};
    launch(program.kernel, args.launch.tiles, program.threads, arguments, program.shared_bytes);
  }

  void add_sample(const FourierPass& pass) override {
    FourierLaunch parameters = pass.launch;
    std::array buffers{DeviceMemory::address(pass.state), DeviceMemory::address(pass.phases),
                       DeviceMemory::address(pass.sums)};
    void* arguments[] = {&parameters, buffers.data(), &buffers[1], &buffers[2]};
    launch(cuda_fourier_kernel(pass.precision), ceil_div(parameters.cells, plain_threads),
           plain_threads, arguments, 0);
  }

  double peak_flops(Precision precision, Buffer& sink) override {
    double factor = 0.37;
    std::byte* address = DeviceMemory::address(&sink);
    void* arguments[] = {&factor, &address};
    launch(cuda_peak_flops_kernel(precision), peak_flops_gpu_threads / plain_threads, plain_threads,
           arguments, 0);
    return peak_flops_per_thread * peak_flops_gpu_threads;
  }

  EventPtr record() override {
    select(device_);
    return stream_.record();
  }
  void wait(const Event& event) override {
    select(device_);
    stream_.wait(event);
  }

 private:
  // Addresses are unified, so the runtime tells host, device and peer memory apart.
  void transfer(void* to, const void* from, std::size_t bytes) {
    select(device_);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), "copy memory");
  }

  void launch(const void* kernel, Index blocks, int threads, void** arguments, Index shared_bytes) {
    if (blocks == 0) return;
    select(device_);
    check(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)),
                           dim3(static_cast<unsigned>(threads)), arguments, to_size(shared_bytes),
                           stream_.get()),
          "launch a kernel");
  }

  int device_;
  planes::BlockMemory block_memory_;
  cuda::Stream stream_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : index_(index), info_(cuda::describe(index)) {
    int bytes = 0;
    check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, index),
          "describe a GPU");
    most_shared_bytes_ = bytes;
  }

  const DeviceInfo& info() const override { return info_; }
  Index free_memory() const override {
    select(index_);
    return cuda::free_memory();
  }
  std::unique_ptr<Buffer> allocate(Index bytes) override { return make<DeviceMemory>(bytes); }
  std::unique_ptr<Staging> allocate_staging(Index bytes) override {
    return make<PinnedMemory>(bytes);
  }
  std::unique_ptr<Queue> make_queue() override { return make<CudaQueue>(index_); }
  void wait_for_other_libraries() override {
    select(index_);
    check(cudaDeviceSynchronize(), "finish its work");
  }
  std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index fuse) override {
    const Scheme& scheme = *subdomains.front().scheme;
    if (scheme.axes() > 1) {
      select(index_);
      return make<CudaPlaneProgram>(
          *this, *make_queue(), subdomains.front(), fuse,
          planes::gpu_target(scheme, fuse, attribute(cudaDevAttrMultiProcessorCount)));
    }
    const Index bytes = value_bytes(scheme.precision);
    const UpdateShape update = shape_of(scheme.update);
    const BlockShape shape =
        gpu_block_shape(update, static_cast<int>(bytes)).within(most_shared_bytes_ / bytes);
    return make<CudaProgram>(*this, *make_queue(), subdomains,
                             is_worth_tiling(update, shape) ? fuse : 1, shape);
  }

 private:
  template <class Object, class... Arguments>
  std::unique_ptr<Object> make(Arguments&&... arguments) const {
    select(index_);
    return std::make_unique<Object>(std::forward<Arguments>(arguments)...);
  }

  int index_;
  DeviceInfo info_;
  Index most_shared_bytes_ = 0;
};

class CudaBackend final : public Backend {
 public:
  std::vector<DeviceInfo> devices() const override {
    std::vector<DeviceInfo> list(to_size(count_));
    for (int index = 0; index < count_; ++index) list[to_size(index)] = cuda::describe(index);
    return list;
  }

  Devices open(std::span<const int> indices) override {
    Devices devices;
    for (const int index : indices) {
      select(index);
      for (const int peer : indices) {
        // Without peer access, or if it is on already, copies still work.
        if (peer != index && cudaDeviceEnablePeerAccess(peer, 0) != cudaSuccess) cudaGetLastError();
      }
      devices.push_back(std::make_shared<CudaDevice>(index));
    }
    return devices;
  }

  std::string why_unsupported(int /*device*/, const Update& update,
                              Precision /*precision*/) const override {
    return update.is_compiled_ahead() ? "" : cuda::why_no_nvrtc();
  }
  bool compiles_updates() const override { return true; }

 private:
  int count_ = cuda::device_count();
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend() { return std::make_unique<CudaBackend>(); }

}  // namespace lockstep
