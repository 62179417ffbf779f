lockstep_library(host_device SOURCES fourier.cpp host_device.cpp PUBLIC lockstep_backend_interface)
set_source_files_properties(fourier.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
