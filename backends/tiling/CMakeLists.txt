lockstep_library(tiling SOURCES planner.cpp tiled_program.cpp PUBLIC lockstep_seam)
