lockstep_library(equations
  SOURCES built_in.cpp elementary.cpp expression.cpp formulas.cpp graph.cpp physics.cpp program.cpp
    scheme.cpp state_layout.cpp
  PUBLIC lockstep_base)
