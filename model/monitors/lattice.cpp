#include "model/monitors/lattice.hpp"

#include <algorithm>

namespace lockstep::monitors {

SummedNodes::SummedNodes(const Lattice& lattice, int component,
                         std::array<std::vector<Index>, 3> nodes, FourierSums& group) {
  for (std::size_t a = 0; a < 3; ++a) {
    std::vector<Index>& own = nodes[a];
    std::ranges::sort(own);
    Range gap;
    for (std::size_t i = 1; i < own.size(); ++i) {
      if (const Range between{own[i - 1] + 1, own[i]}; between.size() > gap.size()) gap = between;
    }
    shifts_[a] = -lattice.axes[a].cells.begin;
    zone_.axes[a] = {Range{own.front(), own.back() + 1}.shifted(shifts_[a]),
                     gap.shifted(shifts_[a])};
  }
  for (const FourierSums::Part& earlier : group.parts) start_ += 2 * earlier.cells.size();
  size_ = zone_.size();
  group.parts.push_back({component, zone_});
}

Index SummedNodes::offset_of(std::size_t axis, Index node) const {
  const Index stride = axis == 0 ? zone_.plane() : axis == 1 ? zone_.axes[2].size() : 1;
  return zone_.axes[axis].rank_of(node + shifts_[axis]) * stride;
}

}  // namespace lockstep::monitors
