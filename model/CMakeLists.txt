find_package(Eigen3 REQUIRED NO_MODULE)

lockstep_library(model
  SOURCES
    clock.cpp forcing.cpp lower.cpp lower_line.cpp math.cpp presets.cpp signal.cpp
    timeline.cpp waveforms.cpp
    features.cpp function.cpp input_checks.cpp quadrature.cpp step_means.cpp table.cpp
    dropped_properties.cpp fit_checks.cpp index_fit.cpp phase_error.cpp rounding.cpp
    grid/cell_table.cpp grid/domain.cpp grid/material_law.cpp grid/material_profile.cpp
    grid/mesh.cpp grid/start.cpp
    custom/coefficients.cpp custom/diagnostics.cpp custom/discretise.cpp custom/limits.cpp
    custom/eigenvalues.cpp custom/linearised.cpp custom/split.cpp custom/stability.cpp
    custom/lost_input.cpp
    enthalpy/body.cpp enthalpy/curve.cpp enthalpy/diagnostics.cpp enthalpy/discretise.cpp
    enthalpy/inputs.cpp enthalpy/reach.cpp enthalpy/stability.cpp enthalpy/step.cpp enthalpy/tables.cpp
    heat/balance.cpp heat/diagnostics.cpp heat/discretise.cpp heat/materials.cpp heat/network.cpp
    monitors/flux.cpp monitors/lattice.cpp monitors/monitors.cpp monitors/sampling.cpp
    multidim/absorbers.cpp multidim/custom.cpp multidim/cuts.cpp multidim/diagnostics.cpp
    multidim/ends.cpp multidim/heat.cpp multidim/heat_diagnostics.cpp multidim/incident_line.cpp
    multidim/materials.cpp multidim/mixture.cpp multidim/multidim.cpp multidim/off_diagonal.cpp
    multidim/plane_wave.cpp multidim/plane_wave_checks.cpp multidim/plane_wave_results.cpp
    multidim/row_table.cpp multidim/screening.cpp multidim/sources.cpp multidim/space.cpp
    multidim/staggered.cpp multidim/staggered_rows.cpp multidim/start.cpp
    multidim/wave_diagnostics.cpp multidim/wavelengths.cpp multidim/waves.cpp
    shapes/outline.cpp shapes/placement.cpp shapes/scene.cpp shapes/solid.cpp
    schrodinger/diagnostics.cpp schrodinger/discretise.cpp schrodinger/warnings.cpp
    stencil/discretise.cpp
    yee/cell.cpp yee/diagnostics.cpp yee/discretise.cpp yee/materials.cpp yee/monitors.cpp
    yee/sources.cpp
    yee/opaque.cpp yee/precision.cpp yee/spectrum.cpp yee/spectrum_error.cpp yee/warnings.cpp
    recording/layout.cpp recording/monitor_writer.cpp recording/observable.cpp recording/recorder.cpp
    recording/stop_criterion.cpp recording/tap_reader.cpp
  PUBLIC lockstep_equations
  PRIVATE Eigen3::Eigen PkgConfig::SLEEF)

# The vectoriser of g++ 12 fuses complex products even under -ffp-contract=off.
set_source_files_properties(index_fit.cpp yee/spectrum.cpp monitors/flux.cpp monitors/monitors.cpp
  monitors/sampling.cpp multidim/incident_line.cpp recording/monitor_writer.cpp
  PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
