lockstep_library(validation SOURCES difference.cpp PUBLIC lockstep_engine)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/exact/CMakeLists.txt)
  add_subdirectory(exact)
endif()
