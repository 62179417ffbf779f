lockstep_library(exact
  SOURCES cases.cpp custom_cases.cpp enthalpy_cases.cpp heat_cases.cpp multidim_cases.cpp
    open_space_cases.cpp quantum_cases.cpp round_bodies.cpp solutions.cpp wave_cases.cpp
  PUBLIC lockstep_model)
