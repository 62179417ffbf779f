#include "model/monitors/flux.hpp"

#include <algorithm>

namespace lockstep::monitors {

// Faces and centres take turns, so node m lies at position m / 2.
std::vector<FluxSurface::Link> FluxSurface::links_across(const multidim::Axis& axis,
                                                         bool leads_on_faces, double position,
                                                         double sign) {
  if (!axis.periodic && !axis.is_open(0)) position = greater(position, 0.5);
  if (!axis.periodic && !axis.is_open(1)) position = lesser(position, real(axis.grid.cells) - 0.5);
  const auto share = [&](Index m) { return std::clamp(position - real(m) / 2 + 0.5, 0.0, 1.0); };
  const auto node = [&](Index m) {
    const Index cell = floor_index(real(m) / 2);
    return axis.periodic ? axis.nearest(cell)
                         : std::clamp(cell, axis.cells.begin, axis.cells.end - 1);
  };
  std::vector<Link> links;
  for (Index m = floor_index(2 * position) - 2; m <= floor_index(2 * position) + 1; ++m) {
    const double weight = share(m) - share(m + 1);
    const bool first_leads = (m % 2 == 0) == leads_on_faces;
    if (weight > 0)
      links.push_back(
          {node(first_leads ? m : m + 1), node(first_leads ? m + 1 : m), sign * weight});
  }
  return links;
}

FluxSurface::FluxSurface(const Lattice& lattice, const Positions& positions, FourierSums& group) {
  const auto is_flat = [](const Function::Interval& ends) { return ends.first == ends.second; };
  const bool is_plane = std::ranges::any_of(positions, is_flat);
  for (const Component& component : lattice.components) {
    for (const auto& [other, across, sign] : component.couplings) {
      const auto normal = to_size(across);
      if (!component.leads || (is_plane && !is_flat(positions[normal]))) continue;
      std::array<std::vector<Link>, 3> links;
      std::array<std::vector<Index>, 3> leading, lagging;
      for (std::size_t a = 0; a < 3; ++a) {
        const multidim::Axis& axis = lattice.axes[a];
        const bool on_faces = has_bit(component.on_faces, a);
        if (a == normal) {
          links[a] = links_across(axis, on_faces, positions[a].second, -sign);
          if (!is_plane)
            std::ranges::copy(links_across(axis, on_faces, positions[a].first, sign),
                              std::back_inserter(links[a]));
        } else {
          for (const auto& [nodes, weight] : weights_on(axis, positions[a], on_faces, {1, 1})) {
            for (Index node = nodes.begin; node < nodes.end; ++node)
              links[a].push_back({node, node, weight});
          }
        }
        for (const Link& link : links[a]) {
          leading[a].push_back(link.leading);
          lagging[a].push_back(link.lagging);
        }
      }
      if (std::ranges::any_of(links, &std::vector<Link>::empty)) continue;
      const auto number = static_cast<int>(&component - lattice.components.data());
      Products& own = products_.emplace_back(
          Products{{lattice, number, leading, group}, {lattice, other, lagging, group}, links});
      for (std::size_t a = 0; a < 3; ++a) {
        for (Link& link : own.links[a]) {
          link.leading = own.leading.offset_of(a, link.leading);
          link.lagging = own.lagging.offset_of(a, link.lagging);
        }
      }
    }
  }
}

// The lagging field was half a step earlier than its sums take it to be.
double FluxSurface::power(std::span<const double> sums, double angle) const {
  Complex total;
  for (const auto& [leading, lagging, links] : products_) {
    for (const Link& x : links[0]) {
      for (const Link& y : links[1]) {
        Complex line;
        for (const Link& z : links[2]) {
          line += z.weight * leading.at(sums, x.leading + y.leading + z.leading) *
                  std::conj(lagging.at(sums, x.lagging + y.lagging + z.lagging));
        }
        total += x.weight * y.weight * line;
      }
    }
  }
  return (total * rotation(angle / 2)).real() / 2;
}

}  // namespace lockstep::monitors
