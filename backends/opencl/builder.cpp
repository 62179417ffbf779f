#include "backends/opencl/builder.hpp"

#include <algorithm>

#include "backends/planes/source.hpp"
#include "backends/tiling/kernel_cache.hpp"
#include "backends/tiling/source.hpp"

namespace lockstep::opencl {
namespace {

const std::string& embedded(const std::string& name) {
  static const std::map<std::string, std::string> files{
#include "kernels.inc"
  };
  return files.at(name);
}

}  // namespace

cl::Kernel Builder::kernel(const std::string& entry, const Update& update, Precision precision,
                           const BlockShape& shape, int registers) {
  return kernel_of(skeleton_source(update, precision, shape, embedded("dialect")), entry,
                   registers);
}

cl::Kernel Builder::plane_kernel(const Update& update, Precision precision,
                                 const planes::Target& target) {
  const std::optional<planes::StreamingShape>& shape = target.streaming;
  // A multiprocessor gives registers to each warp in units of 8.
  return kernel_of(
      planes::program_source(update, precision, target.serial, shape, embedded("dialect")),
      shape ? "STREAMING" : "WAVEFRONT",
      shape ? multiprocessor_registers / (shape->threads() * shape->blocks) / 8 * 8 : 0);
}

cl::Kernel Builder::fourier_kernel(Precision precision) {
  return kernel_of(
      fmt::format("#define real {}\n{}{}{}", precision == Precision::f64 ? "double" : "float",
                  embedded("dialect"), embedded("launch"), embedded("skeleton")),
      "FOURIER", 0);
}

bool Builder::is_nvidia() const {
  return device_.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") !=
         std::string::npos;
}

cl::Kernel Builder::kernel_of(std::string source, const std::string& entry, int registers) {
  source += "#define " + entry + "\n" + embedded("entry_points");
  if (options_.edit_source) options_.edit_source(source);
  auto found = built_.find(source);
  if (found == built_.end()) {
    std::string options = "-w";
    if (device_.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
      options += " -cl-fp32-correctly-rounded-divide-sqrt";
    if (registers > 0 && is_nvidia())
      options += fmt::format(" -cl-nv-maxrregcount={}", std::min(registers, 255));
    found = built_.emplace(source, build(source, options)).first;
  }
  return create<cl::Kernel>("create a kernel", found->second, "entry");
}

cl::Program Builder::build(const std::string& source, const std::string& options) const {
  const std::vector<cl::Device> devices{device_};
  const CachedKernel cached("opencl", device_.getInfo<CL_DEVICE_NAME>() +
                                          device_.getInfo<CL_DEVICE_VERSION>() +
                                          device_.getInfo<CL_DRIVER_VERSION>() + options + source);
  if (const CachedKernel::Binary binary = cached.read(); !binary.empty()) {
    cl_int status = CL_SUCCESS;
    cl::Program program(context_, devices, {binary}, nullptr, &status);
    if (status == CL_SUCCESS && program.build(devices, options.c_str()) == CL_SUCCESS)
      return program;
  }

  auto program = create<cl::Program>("create a program", context_, source, false);
  if (program.build(devices, options.c_str()) != CL_SUCCESS) {
    throw RunError(fmt::format(
        "OpenCL could not build a kernel for {}; try another backend. Its log:\n{}",
        device_.getInfo<CL_DEVICE_NAME>(), program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
  }
  const std::vector<CachedKernel::Binary> binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  if (!binaries.empty()) cached.write(binaries.front());
  return program;
}

}  // namespace lockstep::opencl
