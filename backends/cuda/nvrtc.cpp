#include "backends/cuda/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>

#include "backends/cuda/runtime.hpp"
#include "backends/planes/source.hpp"
#include "backends/tiling/source.hpp"
#include "base/module.hpp"

namespace lockstep::cuda {
namespace {

constexpr int cuda_major = CUDART_VERSION / 1000;

const std::string& embedded(const std::string& name) {
  static const std::map<std::string, std::string> files{
#include "nvrtc_sources.inc"
  };
  return files.at(name);
}

void* nvrtc_library() {
  static void* const library = [] {
    if (const char* chosen = std::getenv("LOCKSTEP_NVRTC")) return dlopen(chosen, RTLD_NOW);
    const std::string name = fmt::format("libnvrtc.so.{}", cuda_major);
    // PyPI's NVRTC lies beside Lockstep's Python package.
    const std::filesystem::path folders[] = {
        installation_prefix() / fmt::format("../nvidia/cu{}/lib", cuda_major), "",
        LOCKSTEP_CUDA_LIBRARIES};
    for (const std::filesystem::path& folder : folders) {
      if (void* found = dlopen((folder / name).c_str(), RTLD_NOW)) return found;
    }
    return static_cast<void*>(nullptr);
  }();
  return library;
}

#define NVRTC(function) reinterpret_cast<decltype(&(function))>(dlsym(nvrtc_library(), #function))

// The newest architecture that NVRTC knows and that the GPU can run.
int known_architecture(int capability) {
  int count = 0;
  NVRTC(nvrtcGetNumSupportedArchs)(&count);
  std::vector<int> known(to_size(count));
  NVRTC(nvrtcGetSupportedArchs)(known.data());
  const auto newer = std::ranges::upper_bound(known, capability);
  return newer == known.begin() ? capability : *(newer - 1);
}

CachedKernel::Binary run_compiler(const std::string& source,
                                  const std::vector<const char*>& options, bool machine_code) {
  nvrtcProgram program = nullptr;
  nvrtcResult status =
      NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "update.cu", 0, nullptr, nullptr);
  if (status == NVRTC_SUCCESS) {
    status = NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());
  }
  const auto fetch = [&](auto size_of, auto contents) {
    std::size_t size = 0;
    size_of(program, &size);
    std::string text(size, '\0');
    contents(program, text.data());
    return text;
  };
  const std::string output = status != NVRTC_SUCCESS
                                 ? fetch(NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog))
                             : machine_code ? fetch(NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN))
                                            : fetch(NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX));
  NVRTC(nvrtcDestroyProgram)(&program);
  if (status == NVRTC_SUCCESS) return {output.begin(), output.end()};
  throw RunError(
      fmt::format("NVRTC could not compile the update ({}); try another backend. Its log:\n{}",
                  NVRTC(nvrtcGetErrorString)(status), output.c_str()));
}

}  // namespace

const std::string& why_no_nvrtc() {
  constexpr const char* these =
      "on cuda, a custom equation, and in 2D and 3D poles or losses in open space, need";
  static const std::string reason =
      CUDART_VERSION < 12080
          ? fmt::format("{} a build with CUDA 12.8 or later; install that, and build again", these)
      : nvrtc_library() && NVRTC(nvrtcGetSupportedArchs)
          ? ""
          : fmt::format(
                "{1} NVRTC (libnvrtc.so.{0}); install the CUDA {0} toolkit, or `pip install "
                "'lockstep-fdtd[nvrtc]'`, or name its file in LOCKSTEP_NVRTC",
                cuda_major, these);
  return reason;
}

std::string line_source(const Update& update, Precision precision, const BlockShape& shape,
                        bool plain) {
  return skeleton_source(update, precision, shape, embedded("dialect")) +
         fmt::format("#define {} {}\n", plain ? "PLAIN_THREADS" : "MOST_THREADS",
                     plain ? plain_threads : shape.most_threads) +
         embedded("entry_points");
}

std::string plane_source(const Update& update, Precision precision,
                         const std::optional<planes::StreamingShape>& shape, int threads) {
  return planes::program_source(update, precision, false, shape, embedded("dialect")) +
         fmt::format("#define {}_THREADS {}\n", shape ? "STREAMING" : "WAVEFRONT", threads) +
         embedded("entry_points");
}

CachedKernel::Binary compile_kernel(const std::string& source, int capability) {
  if (!why_no_nvrtc().empty()) throw RunError(why_no_nvrtc());
  const int known = known_architecture(capability);
  const std::string target =
      fmt::format("-arch={}_{}", known == capability ? "sm" : "compute", known);
  // Divisions and roots are correctly rounded, and denormals are kept, unless asked otherwise.
  const std::vector<const char*> options{target.c_str(), "--fmad=false", "--std=c++17", "-w"};
  int major = 0;
  int minor = 0;
  NVRTC(nvrtcVersion)(&major, &minor);
  const CachedKernel cached(
      "cuda", fmt::format("{}.{} {}\n{}", major, minor, fmt::join(options, " "), source));
  CachedKernel::Binary binary = cached.read();
  if (binary.empty()) cached.write(binary = run_compiler(source, options, known == capability));
  return binary;
}

const void* load_kernel([[maybe_unused]] const CachedKernel::Binary& binary) {
#if CUDART_VERSION >= 12080
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  // The runtime may go on reading the code, since it loads a kernel only when that is needed.
  static std::deque<CachedKernel::Binary> kept;
  const CachedKernel::Binary& code = kept.emplace_back(binary);
  check(cudaLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "load a kernel");
  check(cudaLibraryGetKernel(&kernel, library, "entry"), "load a kernel");
  return kernel;
#else
  throw RunError(why_no_nvrtc());
#endif
}

}  // namespace lockstep::cuda
