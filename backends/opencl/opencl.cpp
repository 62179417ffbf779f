#include "backends/opencl/opencl.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "backends/opencl/builder.hpp"
#include "backends/planes/plane_program.hpp"
#include "backends/tiling/kernels.hpp"
#include "backends/tiling/tiled_program.hpp"
#include "base/host.hpp"
#include "equations/program.hpp"

namespace lockstep::opencl {
namespace {

bool is_cpu(const cl::Device& device) {
  return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
}

DeviceInfo describe(const cl::Device& device) {
  // The query belongs to the extension cl_khr_device_uuid, and fails on a device without it.
  constexpr cl_device_info uuid_query = 0x106A;
  std::string uuid(16, '\0');
  if (clGetDeviceInfo(device(), uuid_query, uuid.size(), uuid.data(), nullptr) != CL_SUCCESS)
    uuid.clear();
  return {device.getInfo<CL_DEVICE_NAME>(), is_cpu(device), uuid};
}

bool divides_or_takes_roots(const Update& update) {
  return std::ranges::any_of(update.program().stages, [](const StageProgram& stage) {
    return std::ranges::any_of(stage.graph, [](const GraphNode& node) {
      return node.op == Op::divide || node.op == Op::sqrt;
    });
  });
}

// Empty if the device computes this update as IEEE 754 asks.
std::string why_inexact(const cl::Device& device, const Update& update, Precision precision) {
  const cl_device_fp_config abilities = precision == Precision::f64
                                            ? device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>()
                                            : device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  const bool misrounds = precision == Precision::f32 &&
                         !(abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) &&
                         divides_or_takes_roots(update);
  if ((abilities & CL_FP_DENORM) && !misrounds) return "";
  return fmt::format("the OpenCL device {} {} {}; choose another device, backend or precision",
                     device.getInfo<CL_DEVICE_NAME>(),
                     abilities == 0 ? "cannot compute in"
                     : misrounds ? "does not round this update's divisions and roots correctly in"
                                 : "flushes denormals, which would change bits, in",
                     name_of(precision));
}

class ClBuffer final : public Buffer {
 public:
  ClBuffer(const cl::Context& context, Index bytes, cl_mem_flags flags = CL_MEM_READ_WRITE)
      : memory_(create<cl::Buffer>("allocate memory", context, flags,
                                   to_size(std::max<Index>(bytes, 1)), nullptr)) {}
  static const cl::Buffer& of(const Buffer& buffer) {
    return static_cast<const ClBuffer&>(buffer).memory_;
  }

 private:
  cl::Buffer memory_;
};

// OpenCL pins host memory only as a buffer that stays mapped.
class ClStaging final : public Staging {
 public:
  ClStaging(const cl::Context& context, cl::CommandQueue queue, Index bytes)
      : buffer_(context, bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR),
        queue_(std::move(queue)) {
    cl_int status = CL_SUCCESS;
    data_ = queue_.enqueueMapBuffer(ClBuffer::of(buffer_), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    to_size(std::max<Index>(bytes, 1)), nullptr, nullptr, &status);
    check(status, "pin host memory");
  }
  ~ClStaging() override {
    queue_.enqueueUnmapMemObject(ClBuffer::of(buffer_), data_);
    queue_.finish();
  }
  ClStaging(const ClStaging&) = delete;
  ClStaging& operator=(const ClStaging&) = delete;
  std::byte* data() override { return static_cast<std::byte*>(data_); }

 private:
  ClBuffer buffer_;
  cl::CommandQueue queue_;
  void* data_ = nullptr;
};

class ClEvent final : public Event {
 public:
  explicit ClEvent(cl::Event event) : event_(std::move(event)) {}
  void wait() const override { check(event_.wait(), "finish its work"); }
  double seconds_since(const Event& earlier) const override {
    return static_cast<double>(nanoseconds(*this) - nanoseconds(earlier)) * 1e-9;
  }
  static const cl::Event& of(const Event& event) {
    return static_cast<const ClEvent&>(event).event_;
  }

 private:
  static Index nanoseconds(const Event& event) {
    return static_cast<Index>(of(event).getProfilingInfo<CL_PROFILING_COMMAND_END>());
  }
  cl::Event event_;
};

class ClProgram final : public TiledProgram {
 public:
  using TiledProgram::TiledProgram;
  mutable cl::Kernel kernel;  // takes its arguments before each launch
  int threads = 1;
};

class ClPlaneProgram final : public planes::PlaneProgram {
 public:
  using PlaneProgram::PlaneProgram;
  mutable cl::Kernel kernel;
};

// Sets the arguments that all kernels which step have.
template <class Launch>
void set_arguments(cl::Kernel& kernel, const Launch& launch, const Buffer& tables,
                   const Pass& pass) {
  check(kernel.setArg(0, launch), "set an argument");
  cl_uint position = 1;
  for (const Buffer* buffer :
       std::initializer_list<const Buffer*>{&tables, pass.in, pass.out, pass.signals, pass.samples})
    check(kernel.setArg(position++, ClBuffer::of(buffer ? *buffer : tables)), "set an argument");
}

class ClQueue final : public Queue {
 public:
  ClQueue(cl::CommandQueue queue, std::shared_ptr<Builder> builder, bool on_cpu)
      : queue_(std::move(queue)), builder_(std::move(builder)), on_cpu_(on_cpu) {}
  ~ClQueue() override { queue_.finish(); }
  ClQueue(const ClQueue&) = delete;
  ClQueue& operator=(const ClQueue&) = delete;

  void upload(Buffer& to, Index at, std::span<const std::byte> from) override {
    check(queue_.enqueueWriteBuffer(ClBuffer::of(to), CL_FALSE, to_size(at), from.size(),
                                    from.data()),
          "upload");
  }
  void download(const Buffer& from, Index at, std::span<std::byte> to) override {
    check(queue_.enqueueReadBuffer(ClBuffer::of(from), CL_FALSE, to_size(at), to.size(), to.data()),
          "download");
  }
  void download_rows(const Buffer& from, Index at, Index pitch, std::span<std::byte> to,
                     Index width) override {
    check(queue_.enqueueReadBufferRect(ClBuffer::of(from), CL_FALSE,
                                       {to_size(at % pitch), to_size(at / pitch), 0}, {0, 0, 0},
                                       {to_size(width), to.size() / to_size(width), 1},
                                       to_size(pitch), 0, to_size(width), 0, to.data()),
          "download");
  }
  void copy(Buffer& to, Index to_at, const Buffer& from, Index from_at, Index bytes) override {
    check(queue_.enqueueCopyBuffer(ClBuffer::of(from), ClBuffer::of(to), to_size(from_at),
                                   to_size(to_at), to_size(bytes)),
          "copy memory");
  }

  void advance(const Pass& pass) override {
    if (const auto* planes = dynamic_cast<const ClPlaneProgram*>(pass.program)) {
      const planes::PlaneLaunch parameters = planes->prepare(pass);
      set_arguments(planes->kernel, parameters, planes->tables(), pass);
      if (const Buffer* memory = planes->block_memory(parameters, *this, block_memory_))
        check(planes->kernel.setArg(6, ClBuffer::of(*memory)), "set an argument");
      return launch(planes->kernel, parameters.blocks, planes->threads());
    }
    const auto& program = static_cast<const ClProgram&>(*pass.program);
    const LaunchParameters parameters = program.prepare(pass, *this);
    set_arguments(program.kernel, parameters, program.tables(), pass);
    launch(program.kernel, parameters.tiles, program.threads);
  }

  void add_sample(const FourierPass& pass) override {
    constexpr int threads = 64;
    cl::Kernel& kernel = fourier_kernels_[pass.precision];
    if (!kernel()) kernel = builder_->fourier_kernel(pass.precision);
    check(kernel.setArg(0, pass.launch), "set an argument");
    cl_uint position = 1;
    for (const Buffer* buffer :
         std::initializer_list<const Buffer*>{pass.state, pass.phases, pass.sums})
      check(kernel.setArg(position++, ClBuffer::of(*buffer)), "set an argument");
    launch(kernel, ceil_div(pass.launch.cells, threads), threads);
  }

  double peak_flops(Precision precision, Buffer& sink) override {
    if (on_cpu_) return 0;  // it would not fill the SIMD lanes, so it would be no ceiling
    // This kernel uses no update, so any will do.
    const BlockShape shape = gpu_block_shape(shape_of(Update::heat), 8);
    cl::Kernel kernel = builder_->kernel("PEAK_FLOPS", Update::heat, precision, shape);
    check(kernel.setArg(0, 0.37F), "set an argument");
    check(kernel.setArg(1, ClBuffer::of(sink)), "set an argument");
    const std::size_t most_threads =
        kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(queue_.getInfo<CL_QUEUE_DEVICE>());
    const int threads = static_cast<int>(std::min<std::size_t>(most_threads, plain_threads));
    const int blocks = peak_flops_gpu_threads / threads;
    launch(kernel, blocks, threads);
    return peak_flops_per_thread * blocks * threads;
  }

  EventPtr record() override {
    cl::Event event;
    check(queue_.enqueueMarkerWithWaitList(nullptr, &event), "record an event");
    check(queue_.flush(), "start its work");  // or another queue could wait for it for ever
    return std::make_shared<ClEvent>(std::move(event));
  }
  void wait(const Event& event) override {
    const std::vector<cl::Event> events{ClEvent::of(event)};
    check(queue_.enqueueBarrierWithWaitList(&events), "wait for an event");
  }

 private:
  // PoCL 3.1 miscounts a kernel's users, and aborts, if a wider launch starts while a narrower one
  // runs, in any context. So launches on a CPU take turns, at some 20 microseconds each.
  void launch(const cl::Kernel& kernel, Index blocks, int threads) {
    if (blocks == 0) return;
    if (!on_cpu_) return enqueue(kernel, blocks, threads);
    static std::mutex turn;
    const std::scoped_lock lock(turn);
    enqueue(kernel, blocks, threads);
    check(queue_.finish(), "finish its work");
  }

  void enqueue(const cl::Kernel& kernel, Index blocks, int threads) {
    check(queue_.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(to_size(blocks * threads)),
                                      cl::NDRange(to_size(threads))),
          "launch a kernel");
  }

  cl::CommandQueue queue_;
  std::shared_ptr<Builder> builder_;
  std::map<Precision, cl::Kernel> fourier_kernels_;
  bool on_cpu_;
  planes::BlockMemory block_memory_;
};

class ClDevice final : public Device {
 public:
  ClDevice(const cl::Device& device, const OpenClOptions& options)
      : context_(create<cl::Context>("create a context", device, nullptr, nullptr, nullptr)),
        device_(device),
        info_(describe(device)),
        serial_(info_.is_host && !options.gpu_blocks_on_cpu),
        builder_(std::make_shared<Builder>(context_, device, options)),
        own_queue_(new_queue()) {}

  const DeviceInfo& info() const override { return info_; }
  // Each device has its own context. In a shared one, a copy may move a whole buffer between
  // devices.
  bool has_peers() const override { return false; }
  // OpenCL does not tell what is in use, so a tenth is left for others.
  Index free_memory() const override {
    const auto all = static_cast<Index>(device_.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
    return info_.is_host ? std::min(all, free_host_memory()) : all - all / 10;
  }
  Index largest_buffer() const override {
    return static_cast<Index>(device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  }
  std::unique_ptr<Buffer> allocate(Index bytes) override {
    return std::make_unique<ClBuffer>(context_, bytes);
  }
  std::unique_ptr<Staging> allocate_staging(Index bytes) override {
    return std::make_unique<ClStaging>(context_, own_queue_, bytes);
  }
  std::unique_ptr<Queue> make_queue() override {
    return std::make_unique<ClQueue>(new_queue(), builder_, info_.is_host);
  }

  std::unique_ptr<Program> load(std::span<const Subdomain> subdomains, Index fuse) override {
    const Update& update = subdomains.front().scheme->update;
    const Precision precision = subdomains.front().scheme->precision;
    if (const std::string reason = why_inexact(device_, update, precision); !reason.empty())
      throw RunError(reason);
    if (shape_of(update).axes > 1) return load_planes(subdomains.front(), fuse);
    const Index bytes = value_bytes(precision);
    if (!serial_ && !is_worth_tiling(shape_of(update), gpu_shape(update, precision))) fuse = 1;
    const BlockShape shape = block_shape(update, precision, fuse);
    ClQueue queue(own_queue_, builder_, info_.is_host);
    auto program =
        std::make_unique<ClProgram>(*this, queue, subdomains, fuse, shape.tiles(compute_units()));
    if (program->plain()) {
      program->threads = std::min(shape.threads, plain_threads);
      program->kernel = builder_->kernel(fmt::format("PLAIN_THREADS {}", program->threads), update,
                                         precision, shape);
      return program;
    }
    program->threads = shape.threads_for(program->fitted_width());
    program->kernel = tiled_kernel(update, precision, shape);
    check(program->kernel.setArg(6,
                                 cl::Local(to_size(shape.shared_values(program->threads) * bytes))),
          "set an argument");
    return program;
  }

 private:
  int compute_units() const {
    return static_cast<int>(device_.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  }

  cl::CommandQueue new_queue() const {
    return create<cl::CommandQueue>("create a queue", context_, device_,
                                    cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
  }

  std::unique_ptr<Program> load_planes(const Subdomain& subdomain, Index fuse) {
    const Scheme& scheme = *subdomain.scheme;
    const int units = compute_units();
    planes::BlockLimits limits{.shuffles = builder_->is_nvidia()};
    if (info_.is_host) limits.depth = limits.cells = 2;  // PoCL is very slow to compile more
    limits.threads = static_cast<int>(
        std::min(to_size(limits.threads), device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()));
    limits.shared_bytes = static_cast<int>(std::min<cl_ulong>(
        to_size(limits.shared_bytes), device_.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() - 64));
    const planes::Target target = serial_ ? planes::Target{.processors = units}
                                          : planes::gpu_target(scheme, fuse, units, limits);
    ClQueue queue(own_queue_, builder_, info_.is_host);
    auto program = std::make_unique<ClPlaneProgram>(*this, queue, subdomain, fuse, target);
    program->kernel = builder_->plane_kernel(scheme.update, scheme.precision, target);
    if (target.streaming) {
      check(
          program->kernel.setArg(6, cl::Local(to_size(greater<Index>(program->shared_bytes(), 8)))),
          "set an argument");
    }
    return program;
  }

  cl::Kernel tiled_kernel(const Update& update, Precision precision,
                          const BlockShape& shape) const {
    return builder_->kernel("TILED", update, precision, shape, shape.registers);
  }

  // The plain kernel needs no shared memory.
  BlockShape gpu_shape(const Update& update, Precision precision, Index fuse = 0) const {
    const Index bytes = value_bytes(precision);
    const BlockShape shape = gpu_block_shape(shape_of(update), static_cast<int>(bytes));
    const auto shared_bytes = static_cast<Index>(device_.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()) - 64;
    return fuse == 1 ? shape : shape.within(shared_bytes / bytes);
  }

  // A device that cannot run a warp of the tiled kernel is treated as a CPU.
  BlockShape block_shape(const Update& update, Precision precision, Index fuse) const {
    const BlockShape serial = serial_block_shape(shape_of(update));
    if (serial_) return serial;
    const BlockShape wanted = gpu_shape(update, precision, fuse);
    const std::size_t most_threads =
        fuse == 1 ? device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()
                  : tiled_kernel(update, precision, wanted)
                        .getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_);
    const BlockShape shape =
        wanted.within(std::numeric_limits<Index>::max(), static_cast<Index>(most_threads));
    return shape.threads > 0 ? shape : serial;
  }

  cl::Context context_;
  cl::Device device_;
  DeviceInfo info_;
  bool serial_;  // whether a block is a single thread
  std::shared_ptr<Builder> builder_;
  cl::CommandQueue own_queue_;
};

class ClBackend final : public Backend {
 public:
  explicit ClBackend(OpenClOptions options) : options_(std::move(options)) {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl::Platform& platform : platforms) {
      std::vector<cl::Device> found;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
      devices_.insert(devices_.end(), found.begin(), found.end());
    }
    if (devices_.empty()) {
      throw RunError(
          platforms.empty()
              ? "no OpenCL platform is registered; install your GPU's OpenCL driver, or PoCL"
              : "no OpenCL platform has a device; check your GPU's driver, or install PoCL");
    }
    std::stable_partition(devices_.begin(), devices_.end(),
                          [](const cl::Device& device) { return !is_cpu(device); });
  }

  std::vector<DeviceInfo> devices() const override {
    std::vector<DeviceInfo> list(devices_.size());
    std::transform(devices_.begin(), devices_.end(), list.begin(), describe);
    return list;
  }

  Devices open(std::span<const int> indices) override {
    Devices opened;
    for (const int index : indices)
      opened.push_back(std::make_shared<ClDevice>(devices_[to_size(index)], options_));
    return opened;
  }

  std::string why_unsupported(int device, const Update& update,
                              Precision precision) const override {
    return why_inexact(devices_[to_size(device)], update, precision);
  }
  bool compiles_updates() const override { return true; }

 private:
  OpenClOptions options_;
  std::vector<cl::Device> devices_;
};

}  // namespace
}  // namespace lockstep::opencl

std::unique_ptr<lockstep::Backend> lockstep::make_opencl_backend(const OpenClOptions& options) {
  return std::make_unique<opencl::ClBackend>(options);
}
