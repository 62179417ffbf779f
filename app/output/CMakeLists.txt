set(HDF5_PREFER_PARALLEL OFF)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)

lockstep_library(output
  SOURCES
    capacity.cpp claim.cpp compare_files.cpp disk.cpp export_csv.cpp file_builder.cpp
    file_reader.cpp flat_file.cpp hdf5.cpp identity.cpp reading.cpp report_writer.cpp
    result_writer.cpp saved_file.cpp scales.cpp seal.cpp
    plot.cpp plot/gnuplot.cpp plot/report_panels.cpp plot/run_panels.cpp plot/script.cpp
    plot/series.cpp plot/style.cpp plot/sweep_panels.cpp
  PUBLIC lockstep_model lockstep_validation
  PRIVATE hdf5::hdf5 PkgConfig::XXHASH)
target_compile_definitions(lockstep_output PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")
