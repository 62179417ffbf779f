// Losses and poles in a cut cell. Where E crosses a surface, the charge on that makes the field
// differ between its two sides, so a material counts by more or less than its share.
#pragma once

#include "model/multidim/mixture.hpp"

namespace lockstep::multidim {

// The conductivity of a region without poles, whose permittivity along E is known.
double screened_conductivity(Mixture& mixture, const Region& region, double permittivity);

// `medium` is a yee::Medium with the plain means of a region, for E along `direction`.
void screen_poles(Mixture& mixture, const Region& region, std::size_t direction, int slots,
                  double* medium);

}  // namespace lockstep::multidim
