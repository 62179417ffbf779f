find_package(rapidcheck REQUIRED)
lockstep_test(engine SOURCES delayed_device.cpp simulation_test.cpp split_test.cpp
  LINK lockstep_config lockstep_registry lockstep_validation rapidcheck)
