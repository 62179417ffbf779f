lockstep_library(equations SOURCES scheme.cpp symbolic.cpp PUBLIC lockstep_base)
