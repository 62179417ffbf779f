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

  // Where the compiler can be told to, it keeps a thread within `registers`, unless that is 0.
  // Throws RunError with the build log.
  cl::Kernel kernel(const std::string& source, const char* name, int registers = 0);

 private:
  cl::Program build(const std::string& source, const std::string& options) const;

  cl::Context context_;
  cl::Device device_;
  std::map<std::string, cl::Program> built_;
};

}  // namespace lockstep::opencl
