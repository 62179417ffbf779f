find_package(OpenCL QUIET)
find_path(OpenCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT OpenCL_FOUND OR NOT OpenCL_HPP_DIR)
  return()
endif()
# The tests link the backend directly, to give it options. The program loads it as a module.
lockstep_library(opencl_backend SOURCES builder.cpp opencl.cpp
  PUBLIC lockstep_backend_interface PRIVATE lockstep_planes OpenCL::OpenCL)
lockstep_embed(lockstep_opencl_backend kernels dialect.cl entry_points.cl
  ../fourier/launch.hpp ../fourier/skeleton.hpp)
lockstep_module(opencl SOURCES module.cpp PRIVATE lockstep_opencl_backend)
