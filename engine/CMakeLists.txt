lockstep_library(engine
  SOURCES
    machine.cpp ranks.cpp run_plan.cpp simulation.cpp trace.cpp
    run/batch_runner.cpp run/fault_search.cpp run/result_collector.cpp run/single_runner.cpp
    run/state_observer.cpp run/state_transfer.cpp run/sums_transfer.cpp run/sweep_runner.cpp
    split/batch_stepper.cpp split/halo_exchange.cpp split/part_sums.cpp split/placement.cpp
    split/split_stepper.cpp split/streamed_device.cpp
  PUBLIC lockstep_model lockstep_backend_interface
  PRIVATE lockstep_host_device PkgConfig::XXHASH)

if(LOCKSTEP_MPI)
  add_subdirectory(mpi)
endif()
