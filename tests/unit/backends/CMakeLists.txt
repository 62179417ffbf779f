lockstep_test(backends SOURCES conformance_test.cpp planner_test.cpp
  LINK lockstep_registry lockstep_tiling lockstep_validation)
if(TARGET lockstep_cpu)
  target_sources(test_backends PRIVATE cpu_test.cpp)
  target_link_libraries(test_backends PRIVATE lockstep_cpu)
endif()
