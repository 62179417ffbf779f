find_package(nlohmann_json REQUIRED)

lockstep_library(api
  SOURCES agreement.cpp backends.cpp bench.cpp check.cpp check_picture.cpp compare.cpp configs.cpp converge.cpp
    export.cpp  json.cpp outputs.cpp picture.cpp plotter.cpp progress_meter.cpp result_in_memory.cpp resume.cpp
    run.cpp stepper.cpp stored_run.cpp suite.cpp trace_file.cpp validate.cpp
  PUBLIC lockstep_config lockstep_exact lockstep_registry lockstep_results lockstep_validation
  PRIVATE nlohmann_json::nlohmann_json)
# Nothing here is hot, and optimising it would only slow the build.
target_compile_options(lockstep_api PRIVATE -O0)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.yaml)
lockstep_embed(lockstep_api examples ${examples})
