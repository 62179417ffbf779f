#include "equations/state_layout.hpp"

namespace lockstep {

StateLayout::StateLayout(const Scheme& scheme, Range held, Index values_a_plane)
    : cells(held),
      fields(shape_of(scheme.update).fields),
      dense(shape_of(scheme.update).dense()),
      plane(values_a_plane),
      cell_bytes(plane * value_bytes(scheme.precision)),
      scheme_(&scheme),
      value_bytes_(value_bytes(scheme.precision)) {}

Index StateLayout::confined_count(int field, Range part) const {
  if (part.empty()) return 0;
  const Zone& zone = scheme_->zone_of_field(field);
  return (scheme_->plane_rank(zone, part.end) - scheme_->plane_rank(zone, part.begin)) *
         zone.plane();
}

Index StateLayout::confined_position(int field, Index cell) const {
  Index before = dense * cells.size() * plane + confined_count(field, {cells.begin, cell});
  for (int earlier = dense; earlier < field; ++earlier) before += confined_count(earlier, cells);
  return before;
}

double most_state_bytes(const Scheme& scheme, Index cells) {
  const UpdateShape shape = shape_of(scheme.update);
  double values = real(cells) * real(shape.dense() * scheme.plane());
  for (int field = shape.dense(); field < shape.fields; ++field) {
    const Zone& zone = scheme.zone_of_field(field);
    const Index images = scheme.periodic ? ceil_div(cells, scheme.cells) : 1;
    values += real(lesser(cells, images * zone.axes[0].size())) * real(zone.plane());
  }
  return values * real(value_bytes(scheme.precision));
}

}  // namespace lockstep
