lockstep_library(validation
  SOURCES ceilings.cpp conformance.cpp conformance_cases.cpp convergence.cpp difference.cpp
    memory_store.cpp spot_check.cpp synthetic.cpp synthetic_update.cpp
  PUBLIC lockstep_engine PRIVATE PkgConfig::XXHASH)
add_subdirectory(exact)
