lockstep_library(engine SOURCES options.hpp PUBLIC lockstep_model)
set_target_properties(lockstep_engine PROPERTIES LINKER_LANGUAGE CXX)
