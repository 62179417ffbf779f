// Builds OpenCL programs, and keeps them in memory and on disk.
#pragma once

#include <map>
#include <string>

#include "backends/opencl/api.hpp"
#include "backends/opencl/opencl.hpp"
#include "backends/planes/layout.hpp"
#include "backends/tiling/block_shape.hpp"

namespace lockstep::opencl {

class Builder {
 public:
  Builder(cl::Context context, cl::Device device, OpenClOptions options)
      : context_(std::move(context)), device_(std::move(device)), options_(std::move(options)) {}

  // `entry` is the definition of the macro that selects a kernel of entry_points.cl. Where the
  // compiler allows, a thread is kept within `registers`, unless that is 0. A failed build throws a
  // RunError with its log.
  cl::Kernel kernel(const std::string& entry, const Update& update, Precision precision,
                    const BlockShape& shape, int registers = 0);

  // The same for two or three dimensions.
  cl::Kernel plane_kernel(const Update& update, Precision precision, const planes::Target& target);
  cl::Kernel fourier_kernel(Precision precision);
  bool is_nvidia() const;

 private:
  cl::Kernel kernel_of(std::string source, const std::string& entry, int registers);
  cl::Program build(const std::string& source, const std::string& options) const;

  cl::Context context_;
  cl::Device device_;
  OpenClOptions options_;
  std::map<std::string, cl::Program> built_;
};

}  // namespace lockstep::opencl
