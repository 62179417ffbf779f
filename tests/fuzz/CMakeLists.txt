lockstep_library(fuzz SOURCES readers.cpp PUBLIC lockstep_config)

if(LOCKSTEP_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(fuzz_readers readers.cpp)
  target_link_libraries(fuzz_readers PRIVATE lockstep_fuzz)
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
endif()
