#include "model/multidim/diagnostics.hpp"

#include <algorithm>
#include <set>

namespace lockstep::multidim {

LinearForm NodeDiagnostics::state_at(int field, const Cell& cell, double weight) const {
  const std::optional<Index> number = space.find(cell);
  return number ? LinearForm{{*number, field, weight}} : LinearForm{};
}

double NodeDiagnostics::sum_of_squares(int field, const StateView& view, const Box& cells) const {
  std::vector<double> values(to_size(size_of(cells)));
  NodeDiagnostics::read_nodes(field, view, cells, values.data());
  return sum_terms(size_of(cells), [&](Index i) { return square(values[to_size(i)]); });
}

void NodeDiagnostics::read_nodes(int field, const StateView& view, const Box& nodes,
                                 double* values) const {
  for_each_line(space, nodes, [&](const Cell& first, Index count) {
    values = std::copy_n(&view.at(field, space.number(first)), count, values);
  });
}

int NodeDiagnostics::wall_after(int field, std::size_t axis, const Cell& low) const {
  return has_bit(faces_of(field), axis) ? -1 : space.axes[axis].wall_on(low[axis] + 1);
}

LinearForm NodeDiagnostics::between(int field, std::size_t axis, const Cell& low, double share,
                                    const std::array<LinearForm, 2>& values) const {
  const int side = wall_after(field, axis, low);
  LinearForm form;
  add_to(form, values[side == 0 ? 1 : 0],
         (1 - share) * (side == 0 ? parity(field, axis, side) : 1));
  add_to(form, values[side == 1 ? 0 : 1], share * (side == 1 ? parity(field, axis, side) : 1));
  return form;
}

// Interpolates along the first `axes` axes, on the line of nodes that `cell` gives for the others.
// Unless it `wraps_x`, it reads the periodic images beside a plane, which the plane's chunk holds.
LinearForm NodeDiagnostics::interpolate(int field, const Position& position, std::size_t axes,
                                        Cell cell, bool wraps_x) const {
  if (axes == 0) return node(field, cell);
  const std::size_t a = axes - 1;
  const Axis& axis = space.axes[a];
  const bool on_faces = has_bit(faces_of(field), a);
  const double place = position[a] - (on_faces ? 0 : 0.5);
  cell[a] = floor_index(place);
  if (place == real(cell[a]) && axis.grid.all().contains(cell[a]))
    return interpolate(field, position, a, cell, wraps_x);
  std::array<LinearForm, 2> values;
  for (Index k = 0; k < 2; ++k) {
    Cell near = moved(cell, a, k);
    if (axis.periodic && (a > 0 || wraps_x)) near[a] = axis.nearest(near[a]);
    if (axis.periodic || axis.live_nodes(on_faces).contains(near[a]))
      values[to_size(k)] = interpolate(field, position, a, near, wraps_x);
  }
  for (std::size_t other = 0; other < a; ++other)
    cell[other] = space.axes[other].nearest(floor_index(position[other]));
  return between(field, a, cell, place - real(cell[a]), values);
}

Observable NodeDiagnostics::observable(int field, const Position& position) const {
  return {interpolate(field, position, space.dimensions, {}, true)};
}

void NodeDiagnostics::at_centres(int field, const StateView& view, const Box& cells,
                                 std::span<double> values) const {
  const unsigned faces = faces_of(field);
  if (faces == 0) return read_nodes(field, view, cells, values.data());
  Box nodes = cells;
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    if (!has_bit(faces, a)) continue;
    const Range all = space.axes[a].nodes(true);
    // Across x, the face after the last periodic cell is the first.
    nodes[a] = a > 0 && cells[a].end == all.end ? all : Range{cells[a].begin, cells[a].end + 1};
  }
  std::vector<double> own(to_size(size_of(nodes)));
  read_nodes(field, view, nodes, own.data());
  for (std::size_t a = 0; a < space.dimensions; ++a) {
    if (!has_bit(faces, a)) continue;
    Box centres = nodes;
    centres[a] = cells[a];
    std::vector<double> means;
    means.reserve(to_size(size_of(centres)));
    for_each_cell(centres, [&](const Cell& cell) {
      const Cell next = moved(cell, a, cell[a] + 1 < nodes[a].end ? 1 : -cell[a]);
      means.push_back((own[to_size(place_in(nodes, cell))] + own[to_size(place_in(nodes, next))]) /
                      2);
    });
    own = std::move(means);
    nodes = centres;
  }
  std::ranges::copy(own, values.begin());
}

StatePart NodeDiagnostics::part_read_for(std::span<const int> stored, const Box& cells) const {
  StatePart part;
  for (std::size_t a = 0; a < 3; ++a) {
    const Axis& axis = space.axes[a];
    const Range wanted = cells[a].widened(a > 0 ? 1 : 0);
    const Range found = wanted.within(axis.cells);
    const bool wraps = axis.periodic && found != wanted;
    part.cells[a] = (wraps ? axis.cells : found).shifted(-axis.cells.begin);
  }
  std::set<int> inputs;
  for (const int field : stored) {
    for (const int input : inputs_of(field)) inputs.insert(input);
  }
  part.fields.assign(inputs.begin(), inputs.end());
  return part;
}

NodeWeights NodeDiagnostics::weights(int field, const Positions& positions) const {
  NodeWeights all;
  for (std::size_t a = 0; a < 3; ++a) {
    std::array<double, 2> parities{};
    if (!space.axes[a].periodic) parities = {parity(field, a, 0), parity(field, a, 1)};
    all[a] = weights_on(space.axes[a], positions[a], has_bit(faces_of(field), a), parities);
  }
  return all;
}

// Adds up what probes would read at each cell of a plane or a line. The field lies at the centres.
double NodeDiagnostics::integrate_by_points(int field, const Positions& positions,
                                            const StateView& view, Range planes) const {
  Box cells;
  for (std::size_t a = 0; a < 3; ++a) {
    const auto [from, to] = positions[a];
    const Index first = lesser(floor_index(from), space.axes[a].grid.cells - 1);
    cells[a] = {first, greater(ceil_index(to), first + 1)};
  }
  cells[0] = cells[0].within(planes);
  double sum = 0;
  for_each_cell(cells, [&](const Cell& cell) {
    Position position{};
    double measure = 1;
    for (std::size_t a = 0; a < 3; ++a) {
      const auto [from, to] = positions[a];
      position[a] = from == to ? from : real(cell[a]) + 0.5;
      if (from == to) continue;
      measure *= (lesser(to, real(cell[a] + 1)) - greater(from, real(cell[a]))) *
                 space.axes[a].grid.spacing;
    }
    sum += measure * view.value_of(interpolate(field, position, space.dimensions, {}, false));
  });
  return sum;
}

double NodeDiagnostics::integrate(int field, const Positions& positions, const StateView& view,
                                  Range planes) const {
  const auto is_point = [](const Function::Interval& ends) { return ends.first == ends.second; };
  if (!is_linear(field) && std::ranges::any_of(positions, is_point))
    return integrate_by_points(field, positions, view, planes);
  NodeWeights all = weights(field, positions);
  // The planes beyond an open end are not read, so the last ones stand for them.
  for (NodeWeight& x : all[0]) {
    if (!space.nodes(faces_of(field))[0].contains(x.nodes.begin))
      x.nodes = Range{0, 1}.shifted(space.axes[0].nearest(x.nodes.begin));
  }
  // The last face goes with the last cell.
  if (planes.end == space.axes[0].grid.cells) planes.end = space.nodes(faces_of(field))[0].end;
  double sum = 0;
  for (const NodeWeight& x : all[0]) {
    for (const NodeWeight& y : all[1]) {
      for (const NodeWeight& z : all[2]) {
        const Box nodes{x.nodes.within(planes), y.nodes, z.nodes};
        if (nodes[0].empty()) continue;
        std::vector<double> values(to_size(size_of(nodes)));
        read_nodes(field, view, nodes, values.data());
        sum += x.weight * y.weight * z.weight *
               sum_terms(size_of(nodes), [&](Index i) { return values[to_size(i)]; });
      }
    }
  }
  return sum;
}

}  // namespace lockstep::multidim
