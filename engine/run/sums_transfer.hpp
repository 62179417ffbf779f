// Moves the Fourier sums between the devices and the host, one angle of one group at a time.
#pragma once

#include "engine/split/split_stepper.hpp"

namespace lockstep {

// For each part of the group, its real parts and then its imaginary ones.
struct SumsOfAngle {
  std::size_t group, angle;
  Index offset;  // the values of all earlier groups and angles
  std::vector<double> values;
};

// Every rank calls these. Only rank 0 reads, and gets them in order.
void download_sums(const Scheme& scheme, Ranks& ranks, SplitStepper& stepper,
                   const std::function<void(SumsOfAngle)>& read);
// `fill` gives the values from an offset on.
void upload_sums(const Scheme& scheme, const Ranks& ranks, SplitStepper& stepper,
                 const std::function<void(Index offset, std::span<double>)>& fill);

}  // namespace lockstep
