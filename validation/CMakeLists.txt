lockstep_library(validation
  SOURCES ceilings.cpp conformance.cpp convergence.cpp difference.cpp memory_store.cpp
    spot_check.cpp synthetic.cpp
  PUBLIC lockstep_engine)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/exact/CMakeLists.txt)
  add_subdirectory(exact)
endif()
