lockstep_library(engine
  SOURCES
    machine.cpp ranks.cpp schedule.cpp simulation.cpp trace.cpp worker.cpp
    course/batch_course.cpp course/chronicle.cpp course/course.cpp course/ledger.cpp
    course/single_course.cpp course/solver.cpp course/sweep_course.cpp
    split/batch_stepper.cpp split/halo_exchange.cpp split/partition.cpp split/placement.cpp
    split/split_stepper.cpp split/streamed_device.cpp split/values.cpp
  PUBLIC lockstep_model lockstep_seam
  PRIVATE lockstep_host_device PkgConfig::XXHASH)

if(LOCKSTEP_MPI)
  add_subdirectory(mpi)
endif()
