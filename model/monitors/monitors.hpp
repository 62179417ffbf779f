// Field and flux monitors, in any dimension.
#pragma once

#include "model/discretisation.hpp"
#include "model/monitors/lattice.hpp"

namespace lockstep::monitors {

// A plan for these points, which are frequencies or wavelengths at `speed`, and sums with no parts
// yet. Both are added to the recording's. Throws InputError for a point that the step cannot show.
void start_group(const Lattice& lattice, const std::string& key, std::string path,
                 const std::vector<double>& points, bool in_hertz, std::optional<double> speed,
                 RecordingPlan& recording);

// Adds the problem's monitors, and settles when all the recording's sums take their samples. Unless
// the recording has a reference already, that is the first source.
void add_monitors(const Lattice& lattice, RecordingPlan& recording, CadenceNeeds& cadences,
                  std::vector<std::string>& warnings);

}  // namespace lockstep::monitors
