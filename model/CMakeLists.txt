lockstep_library(model SOURCES presets.cpp PUBLIC lockstep_equations PRIVATE PkgConfig::SLEEF)
