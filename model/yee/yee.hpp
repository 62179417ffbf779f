// What the files of acoustics and of Maxwell's equations share. Both use Yee's staggered scheme,
// and the code speaks of E and H for both; cell.hpp translates.
#pragma once

#include "model/discretisation.hpp"
#include "model/grid/start.hpp"
#include "model/phase_error.hpp"
#include "model/yee/cell.hpp"
#include "model/yee/spectrum.hpp"

namespace lockstep::yee {

enum Field { e_field, h_field };
std::vector<FieldInfo> fields_of(const Problem& problem);

// What a wall does at its face. `layer` is a perfectly matched layer.
enum class End { periodic, zero_e, zero_h, impedance, layer };
End end_at(const Problem& problem, Side side);
bool absorbs(const Problem& problem, Side side);

// The mesh with a time step, which gives each cell its coefficients.
struct YeeScheme {
  Mesh mesh;
  int slots;  // for poles, in each row of the mesh's table
  double dt;  // as coefficient_dt gives it

  Medium medium(const double* row) const { return {row, slots}; }
  Cell cell_of(const double* row) const { return {medium(row), dt, mesh.dx()}; }
  Cell cell_at(Index cell) const { return cell_of(mesh.table->row(mesh.wrapped(cell)).data()); }
  // Interpolates E at a position. A point source divides between the cells by the same weights.
  LinearForm centres_near(double position) const;
};

YeeScheme scheme_of(const Discretisation& parts);

// Fills a cell's coefficients such that they are stable when rounded. `limit` is that of dt.
void write_coefficients(const YeeScheme& scheme, double limit, const double* row,
                        std::span<double> coefficients);

// A one-way source adds to H within a step, which the state before that step does not show.
struct FaceSource {
  Index face;
  Term added;
};

// Adds the config's sources, and returns what they add to H.
std::vector<FaceSource> add_sources(const YeeScheme& scheme, Discretisation& parts);
// Adds a spectrum's pulse, its taps and its stop on decay. A wave crosses in `transit_time`.
void add_spectrum(const YeeScheme& scheme, SpectrumPlan spectrum, double transit_time,
                  Discretisation& parts);
void add_monitors(const YeeScheme& scheme, Discretisation& parts);

// Warns of frequencies that the grid does not resolve or carries too slowly, and of those for which
// a preset does not hold. Unless `thorough`, a spectrum's error is computed only for a long path.
void check_frequencies(const YeeScheme& scheme, const std::array<const FieldStart*, 2>& starts,
                       bool thorough, Discretisation& parts);
// Warns of each preset that does not hold at these angular frequencies, in any dimension.
void check_presets(const Problem& problem, const Domain& domain, const std::string& key,
                   std::span<const double> omegas, std::vector<std::string>& warnings);
// Warns if R or T will be wrong. `phase_error` is that of one pass through the layers, in radians.
void check_spectrum_error(const Resolution& resolution, double phase_error, bool thorough,
                          Discretisation& parts);
// Warns of losses and poles that f32 cannot hold.
void check_small_rates(const YeeScheme& scheme, Discretisation& parts);
// Warns of a start or a source that makes the shortest wave grow at the stability limit.
void check_marginal_growth(const YeeScheme& scheme, const FieldStart& h_start,
                           Discretisation& parts);

std::shared_ptr<const Diagnostics> make_diagnostics(const YeeScheme& scheme,
                                                    std::vector<FaceSource> face_sources);

}  // namespace lockstep::yee
