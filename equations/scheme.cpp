#include "equations/scheme.hpp"

#include <algorithm>
#include <cstring>

#include "equations/program.hpp"

namespace lockstep {

void RunLengthRows::append(Index cells, std::span<const double> row) {
  if (cells <= 0) return;
  // Bits, not values: -0 and +0 are different coefficients.
  if (size() > 0 && std::memcmp(this->row(size() - 1).data(), row.data(), row.size_bytes()) == 0) {
    starts_.back() += cells;
    return;
  }
  starts_.push_back(starts_.back() + cells);
  values_.insert(values_.end(), row.begin(), row.end());
}

Index RunLengthRows::find(Index cell) const {
  return std::upper_bound(starts_.begin(), starts_.end(), cell) - starts_.begin() - 1;
}

RunLengthRows RunLengthRows::slice(Range range) const {
  RunLengthRows part(width_, range.begin);
  if (range.empty()) return part;
  for (Index run = find(range.begin); run < size() && cells(run).begin < range.end; ++run) {
    part.append(cells(run).within(range).size(), row(run));
  }
  return part;
}

const Zone& Scheme::zone_of_field(int field) const {
  return zones[to_size(update.program().zone_of_field(field))];
}

RunLengthRows unrolled_coefficients(const Scheme& scheme, Range cells) {
  if (cells.within(scheme.all()) == cells) return scheme.coefficients(cells);
  RunLengthRows runs(shape_of(scheme.update).coefficients, cells.begin);
  const std::vector<double> zeros(to_size(runs.width()));
  for (Index image = cells.begin - wrap(cells.begin, scheme.cells); image < cells.end;
       image += scheme.cells) {
    const Range part = cells.shifted(-image).within(scheme.all());
    if (image != 0 && !scheme.periodic) {
      runs.append(part.size(), zeros);
      continue;
    }
    const RunLengthRows real = scheme.coefficients(part);
    for (Index run = 0; run < real.size(); ++run)
      runs.append(real.cells(run).size(), real.row(run));
  }
  return runs;
}

void visit_unrolled_planes(const Scheme& scheme, Range planes, const PlaneVisitor& visit) {
  if (!scheme.periodic) planes = planes.within(scheme.all());
  for (Index image = planes.begin - wrap(planes.begin, scheme.cells); image < planes.end;
       image += scheme.cells) {
    scheme.planes(
        planes.shifted(-image).within(scheme.all()),
        [&](Range equal, const RunLengthRows& rows) { visit(equal.shifted(image), rows); });
  }
}

}  // namespace lockstep
