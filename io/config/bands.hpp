// The ends of a band, which are vacuum wavelengths or frequencies.
#pragma once

#include "io/config/config_node.hpp"

namespace lockstep::config {

// These take a map with `from` and `to`, and throw InputError.
bool is_in_hertz(const ConfigNode& band);
// The lower and the higher frequency, given the values of the parameters. It may be a monitor.
Function::Interval frequencies_of(const ConfigNode& band, std::span<const double> parameters);
// A monitor's frequencies or wavelengths, as they were given. Throws InputError.
std::vector<double> points_of_monitor(const ConfigNode& monitor,
                                      std::span<const double> parameters);
// The numbers that set the ends of a band or of a monitor's points.
std::vector<const ConfigNode*> numbers_of_band(const ConfigNode& band);

}  // namespace lockstep::config
