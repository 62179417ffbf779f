# test_validate.py puts this in the place of a real module, beside a copy of the program.
add_library(test_faulty_backend MODULE faulty_backend.cpp)
target_link_libraries(test_faulty_backend PRIVATE lockstep_host_device lockstep_reference)
set_target_properties(test_faulty_backend PROPERTIES
  PREFIX "" OUTPUT_NAME faulty_backend LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests)
lockstep_warnings(test_faulty_backend)
add_dependencies(lockstep_modules test_faulty_backend)
