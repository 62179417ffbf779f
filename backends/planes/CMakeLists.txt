lockstep_library(planes
  SOURCES coefficient_maps.cpp instructions.cpp layout.cpp patch_tables.cpp plane_program.cpp
    rings.cpp schedule.cpp source.cpp streaming.cpp streaming_shape.cpp streaming_stages.cpp zones.cpp
  PUBLIC lockstep_tiling)
lockstep_embed(lockstep_planes plane_skeleton
  skeleton/tables.hpp skeleton/common.hpp skeleton/wavefront.hpp skeleton/thread_cells.hpp
  skeleton/thread_sources.hpp skeleton/thread_zones.hpp)

# The built-in updates are printed as users' are, and that source is compiled with Lockstep.
add_executable(lockstep_print_kernels print_kernels.cpp)
target_link_libraries(lockstep_print_kernels PRIVATE lockstep_planes)
set_target_properties(lockstep_print_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
lockstep_warnings(lockstep_print_kernels)
set(printed ${CMAKE_CURRENT_BINARY_DIR}/printed)
file(MAKE_DIRECTORY ${printed})
add_custom_command(OUTPUT ${printed}/cell_loops.cpp ${printed}/gpu_kernels.inc
  COMMAND lockstep_print_kernels ${printed}/cell_loops.cpp ${printed}/gpu_kernels.inc
  DEPENDS lockstep_print_kernels)

lockstep_library(plane_kernels SOURCES host_kernel.cpp ${printed}/cell_loops.cpp PUBLIC lockstep_planes)
target_include_directories(lockstep_plane_kernels PUBLIC ${printed})
set_source_files_properties(${printed}/cell_loops.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(lockstep_plane_kernels PRIVATE $<$<CONFIG:Release>:-O3> -fno-math-errno)
