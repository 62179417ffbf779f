// What each patch holds: its sources and taps, and what its planes have in common.
#pragma once

#include "backends/planes/coefficient_maps.hpp"
#include "backends/planes/layout.hpp"

namespace lockstep::planes {

class PatchTables {
 public:
  // The sources' weights are appended to `values`. The layout must outlive this.
  PatchTables(const PlaneLayout& layout, std::vector<double>& values);

  // Returns the streaming kernel's table, as [patch][plane], and puts the slow patches first. If
  // the kernel has a thread for each column, it is fast wherever the rows of a patch are equal.
  std::vector<PatchPlane> describe_planes(Range planes, const CoefficientMaps& maps,
                                          bool by_column);

  std::vector<Patch> patches;
  std::vector<PatchSource> sources;  // one patch's after the other's
  std::vector<PatchTap> taps;        // likewise
  int slow_patches = 0;

 private:
  bool meets(const Patch& patch, Range rows, Range columns) const;
  int zones_met(const Patch& patch) const;
  std::vector<PatchPlane> planes_of(const Patch& patch, Range planes,
                                    const CoefficientMaps& maps) const;

  const PlaneLayout& layout_;
  const Scheme& scheme_ = layout_.scheme;
};

}  // namespace lockstep::planes
