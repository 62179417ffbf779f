find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(MUPARSER REQUIRED IMPORTED_TARGET muparser)

lockstep_library(config
  SOURCES config.cpp csv.cpp csv_cells.cpp csv_layout.cpp data.cpp form.cpp formula.cpp
    formula_parser.cpp formula_syntax.cpp grammar.cpp input_file.cpp keys.cpp npy.cpp operations.cpp
    overrides.cpp parameters.cpp quantity.cpp render.cpp schema.cpp setting.cpp spelling.cpp
    suggestion.cpp variant.cpp yaml.cpp yaml_screen.cpp
  PUBLIC lockstep_engine
  PRIVATE yaml-cpp nlohmann_json::nlohmann_json PkgConfig::MUPARSER PkgConfig::SLEEF
    PkgConfig::XXHASH)

# These run once and briefly, and optimising them would take longer than all their runs.
set_source_files_properties(keys.cpp schema.cpp PROPERTIES COMPILE_OPTIONS -O0)
