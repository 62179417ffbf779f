#include "model/multidim/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/limits.hpp"

namespace lockstep::multidim {
namespace {

// Nodes of an axis that go into one box. Unless they `differ`, the first stands for all.
struct Part {
  NodeWeight piece;
  bool differ;
  Range distinct() const { return differ ? piece.nodes : Range{0, 1}.shifted(piece.nodes.begin); }
};

std::vector<Part> parts_of(const std::vector<NodeWeight>& weights, const Breaks& breaks,
                           bool varies) {
  constexpr Index most_cuts = 4;
  std::vector<Part> parts;
  for (NodeWeight piece : weights) {
    auto cut = std::ranges::upper_bound(breaks, piece.nodes.begin);
    const auto last = std::ranges::lower_bound(breaks, piece.nodes.end);
    const bool differ = varies || last - cut > most_cuts;
    for (; !differ && cut != last; ++cut) {
      parts.push_back({{{piece.nodes.begin, *cut}, piece.weight}, false});
      piece.nodes.begin = *cut;
    }
    parts.push_back({piece, differ});
  }
  return parts;
}

// A node on the edge of the source's box takes the profile from within the box.
std::vector<double> profile_on(const Space& space, const Excitation& source, const Box& nodes,
                               unsigned on_faces) {
  const Positions positions = space.locate(source.key, source.place);
  PointList points(space.dimensions);
  for_each_cell(nodes, [&](const Cell& node) {
    std::array<double, 3> point{};
    for (std::size_t a = 0; a < 3; ++a) {
      const Grid& grid = space.axes[a].grid;
      double own = real(node[a]) + (has_bit(on_faces, a) ? 0 : 0.5);
      // The first face of a ring is also its last.
      if (own == 0 && positions[a].first >= 0.5) own = real(grid.cells);
      point[a] =
          grid.origin + std::clamp(own, positions[a].first, positions[a].second) * grid.spacing;
    }
    points.add(point);
  });
  std::vector<double> values = points.sample(source.profile);
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  if (bad == values.end()) return values;
  throw space.problem->error(source.key + ".profile",
                             fmt::format("is {} at {}, but must be finite wherever the source lies",
                                         *bad, describe(points, to_size(bad - values.begin()))));
}

}  // namespace

void add_source(const Space& space, const RowTable& table, const NodeWeights& weights,
                const Driven& driven, const Excitation* source, std::vector<BoxSource>& boxes) {
  std::array<std::vector<Part>, 3> parts;
  Box choices;
  double count = 1;
  Box extent;
  for (std::size_t a = 0; a < 3; ++a) {
    if (weights[a].empty()) return;
    extent[a] = weights[a].front().nodes;
    for (const NodeWeight& own : weights[a])
      extent[a] = {lesser(extent[a].begin, own.nodes.begin), greater(extent[a].end, own.nodes.end)};
  }
  const unsigned varying =
      (source ? source->profile.axes() : 0) | (table.cuts().has_shapes(extent) ? 0b110 : 0);
  for (std::size_t a = 0; a < 3; ++a) {
    parts[a] = parts_of(weights[a], table.cuts().breaks(a), has_bit(varying, a));
    choices[a] = {0, std::ssize(parts[a])};
    Index distinct = 0;
    for (const Part& part : parts[a]) distinct += part.distinct().size();
    count *= real(distinct);
  }
  if (count > real(limits::source_weights)) {
    throw space.problem->error(
        source ? source->key : "boundary",
        fmt::format(
            "it drives {:g} cells that differ in material or in `profile`, and the limit is "
            "{:g}; narrow it",
            count, real(limits::source_weights)));
  }
  for_each_cell(choices, [&](const Cell& choice) {
    BoxSource box{.cells = {}, .field = driven.field, .signal = driven.signal, .weights = {}};
    Box nodes;
    double weight = 1;
    Index stride = 1;
    for (std::size_t a = 3; a-- > 0;) {
      const Part& part = parts[a][to_size(choice[a])];
      nodes[a] = part.distinct();
      box.cells[a] = part.piece.nodes.shifted(space.axes[a].grid.offset);
      box.strides[a] = part.differ ? stride : 0;
      stride *= nodes[a].size();
      weight *=
          part.piece.weight / space.axes[a].width(nodes[a].begin, has_bit(driven.on_faces, a));
    }
    box.weights = source ? profile_on(space, *source, nodes, driven.on_faces)
                         : std::vector<double>(to_size(size_of(nodes)), 1);
    table.for_each(nodes, [&](const Box& equal, const double* row) {
      const double factor = weight * driven.response(row);
      for_each_cell(
          equal, [&](const Cell& node) { box.weights[to_size(place_in(nodes, node))] *= factor; });
    });
    if (std::ranges::any_of(box.weights, [](double value) { return value != 0; }))
      boxes.push_back(std::move(box));
  });
}

}  // namespace lockstep::multidim
