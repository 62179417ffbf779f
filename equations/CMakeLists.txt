lockstep_library(equations SOURCES scheme.cpp PUBLIC lockstep_base)
