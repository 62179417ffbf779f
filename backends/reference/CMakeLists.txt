lockstep_library(reference SOURCES loops.cpp reference.cpp
  PUBLIC lockstep_seam PRIVATE lockstep_host_device)
