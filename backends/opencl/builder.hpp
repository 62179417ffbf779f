// Builds OpenCL programs, and keeps them in memory and on disk.
#pragma once

#include <map>
#include <string>

#include "backends/opencl/api.hpp"

namespace lockstep::opencl {

class Builder {
 public:
  Builder(cl::Context context, cl::Device device)
      : context_(std::move(context)), device_(std::move(device)) {}

  // Throws RunError with the build log.
  cl::Kernel kernel(const std::string& source, const char* name);

 private:
  cl::Program build(const std::string& source) const;

  cl::Context context_;
  cl::Device device_;
  std::map<std::string, cl::Program> built_;
};

}  // namespace lockstep::opencl
