lockstep_library(host_device SOURCES host_device.cpp PUBLIC lockstep_seam)
