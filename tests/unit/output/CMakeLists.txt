lockstep_test(output SOURCES reading_test.cpp writer_test.cpp LINK lockstep_output)
