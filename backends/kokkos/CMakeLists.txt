find_package(Kokkos QUIET)
if(NOT Kokkos_FOUND)
  return()
endif()
message(STATUS "Kokkos ${Kokkos_VERSION} with ${Kokkos_DEVICES}")

# Kokkos has no events and no list of devices. Lockstep supplies them only for the host and for CUDA.
string(TOUPPER "${Kokkos_DEVICES}" unsupported)
list(REMOVE_ITEM unsupported SERIAL OPENMP THREADS PTHREAD HPX CUDA)
if(unsupported)
  message(STATUS "Lockstep leaves out the kokkos backend: it supports Kokkos on the host and on "
    "CUDA, and this Kokkos has ${unsupported}. Use the opencl backend for such a GPU, or set "
    "Kokkos_ROOT to another Kokkos")
  return()
endif()

lockstep_module(kokkos SOURCES fourier.cpp kernels.cpp kokkos.cpp plane_kernels.cpp
  PRIVATE lockstep_host_device lockstep_plane_kernels Kokkos::kokkos)
if(Kokkos_INCLUDE_DIRS)
  # Debian's package, a part of Trilinos, gives the target a folder that does not exist.
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}")
endif()
if(CUDA IN_LIST Kokkos_DEVICES)
  lockstep_publish(lockstep_kokkos PRIVATE ${PROJECT_SOURCE_DIR}/backends/cuda/runtime.hpp)
  target_compile_options(lockstep_kokkos PRIVATE --fmad=false --expt-relaxed-constexpr)
  # Under nvcc, fmt 9 turns off the constexpr that its own C++20 checks need.
  set_source_files_properties(kokkos.cpp PROPERTIES COMPILE_DEFINITIONS FMT_USE_CONSTEXPR=1)
else()
  target_compile_options(lockstep_kokkos PRIVATE -ftree-vectorize)
endif()
