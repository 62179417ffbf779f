find_package(OpenMP REQUIRED COMPONENTS CXX)
lockstep_library(base
  SOURCES host.cpp memory.cpp module.cpp parallel.cpp text.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
