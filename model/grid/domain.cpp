#include "model/grid/domain.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <queue>
#include <utility>

#include "model/limits.hpp"
#include "model/math.hpp"

namespace lockstep {
namespace {

using Interval = Function::Interval;

// Lengths that were typed with a dozen digits may miss each other by this share.
constexpr double slack = 1e-9;

// The relative error of a position. Each layer of a stack adds a rounding.
double position_error(std::size_t layers) {
  return lesser(slack, rounding_error * (1 + static_cast<double>(layers) / 128));
}

const Material* background_of(const Problem& problem) {
  if (problem.material) return &*problem.material;
  const bool fills = !problem.across.empty() && problem.spectrum && problem.spectrum->incident;
  return fills ? &*problem.spectrum->incident : nullptr;
}

// A layer that states no material has the background's.
const Material* material_of(const Problem& problem, const Layer& layer) {
  const Material* own = layer.material.get();
  const bool is_stated =
      own && !(own->properties.empty() && own->poles.empty() && own->preset.empty());
  return is_stated ? own : background_of(problem);
}

Interval checked_stretch(const Problem& problem, const std::string& key,
                         const std::optional<double>& from, const std::optional<double>& to) {
  if (!from || !to) throw problem.error(key, "give both `from` and `to`");
  if (*to < *from) {
    throw problem.error(key + ".to", fmt::format("{:g} lies left of `from`, {:g}", *to, *from));
  }
  return {*from, *to};
}

// A layer with a thickness begins where those before it end.
std::vector<Interval> place_layers(const Problem& problem) {
  std::vector<Interval> places;
  places.reserve(problem.layers.size());
  double end = problem.grid.origin;
  for (const Layer& layer : problem.layers) {
    if (layer.thickness) {
      if (*layer.thickness < 0) throw problem.error(layer.key + ".thickness", "is negative");
      places.emplace_back(end, end + *layer.thickness);
    } else {
      places.push_back(checked_stretch(problem, layer.key, layer.from, layer.to));
    }
    end = greater(end, places.back().second);
  }
  return places;
}

Interval extent_of(const Problem& problem, const std::vector<Interval>& layers) {
  Interval extent{problem.grid.origin, problem.grid.origin};
  for (const auto& [from, to] : layers) {
    extent = {lesser(extent.first, from), greater(extent.second, to)};
  }
  return extent;
}

Index checked_cells(const Problem& problem, double cells) {
  if (!(cells <= real(limits::cells))) {
    throw problem.error("grid", fmt::format("this is {:.13g} cells, and the limit is {:g}; check "
                                            "the units of the lengths",
                                            cells, real(limits::cells)));
  }
  return ceil_index(cells);
}

void check_signs(const Problem& problem, const GridRequest& grid) {
  if (grid.cells && *grid.cells < 1) throw problem.error("grid.cells", "must be at least 1");
  if (grid.length && !(*grid.length > 0)) throw problem.error("grid.length", "must be positive");
  if (grid.spacing && !(*grid.spacing > 0)) throw problem.error("grid.spacing", "must be positive");
}

Grid make_grid(const Problem& problem, const GridRequest& request, double layers_length) {
  auto [cells, length, spacing, origin] = request;
  const bool stacked = std::any_of(problem.layers.begin(), problem.layers.end(),
                                   [](const Layer& layer) { return layer.thickness.has_value(); });
  if (!length && !(cells && spacing) && stacked && layers_length > 0) length = layers_length;
  const bool unitless =
      problem.equation == Equation::stencil || problem.equation == Equation::custom;
  if (unitless && !length && !spacing) spacing = 1;

  if (cells && spacing) {
    if (length && snapped_count(*length / *spacing) != real(*cells)) {
      throw problem.error("grid", fmt::format("{} cells of {:g} do not make a length of {:g}; give "
                                              "only two of `cells`, `length` and `spacing`",
                                              *cells, *spacing, *length));
    }
    return {checked_cells(problem, real(*cells)), origin, *spacing};
  }
  if (cells && length)
    return {checked_cells(problem, real(*cells)), origin, *length / real(*cells)};
  if (spacing && length) {
    const double count = snapped_count(*length / *spacing);
    const Index whole = greater(Index{1}, checked_cells(problem, count));
    const double error = position_error(problem.layers.size()) * (1 + std::abs(origin) / *length);
    return {whole, origin, part_of(*length, whole, *spacing, lesser(error, slack))};
  }
  throw problem.error(
      "grid",
      fmt::format("give two of `cells`, `length` and `spacing`{}",
                  problem.across.empty() ? "; layers with a `thickness` can stand for the length"
                                         : " for every axis"));
}

// The layers that reach into `within`, cut to it. The thinnest become the domain's sheets instead.
std::vector<Segment> layer_segments(const Problem& problem, Domain& domain, Interval within) {
  std::vector<Segment> segments;
  segments.reserve(problem.layers.size());
  const double tolerance = slack * greater(1.0, within.second);
  for (std::size_t i = 0; i < problem.layers.size(); ++i) {
    const Layer& layer = problem.layers[i];
    const auto [left, right] = domain.layers[i];
    const double from = domain.position(left);
    double to = domain.position(right);
    const Material* material = material_of(problem, layer);
    const double contact = layer.material ? layer.material->contact_resistance : 0;
    if (contact < 0) throw problem.error(layer.key + ".contact_resistance", "is negative");
    // Rounding would take more than a thousandth of such a layer's resistance.
    const bool thin = problem.equation == Equation::heat &&
                      to - from <= lesser(2000 * domain.rounding_near(to), 1e-3);
    const double thickness = layer.thickness.value_or(right - left);
    const bool is_sheet = thin && (contact > 0 || thickness > 0);
    if (from == to && !is_sheet) continue;
    if (layer.thickness || is_sheet
            ? to > within.second + tolerance || from < within.first - tolerance
            : to <= within.first || from >= within.second) {
      throw problem.error(
          layer.key,
          fmt::format("lies from {:g} to {:g}, but the grid spans {:g} to {:g}; "
                      "check the units, or lengthen the grid",
                      left, right, domain.x_at(within.first), domain.x_at(within.second)));
    }
    if (to > within.second - domain.rounding_near(within.second)) to = within.second;
    const Segment segment{greater(from, within.first), to, material, &layer, contact};
    if (is_sheet) {
      domain.sheets.push_back({std::clamp(to, within.first, within.second), thickness, segment});
    } else if (from < to) {
      segments.push_back(segment);
    }
  }
  std::ranges::stable_sort(domain.sheets, {}, &Sheet::position);
  return segments;
}

// Where a material is required, a hairline gap between layers can only be a slip in their digits.
void close_gaps(std::vector<Segment>& segments) {
  std::vector<Segment> closed;
  std::optional<double> start;
  for (Segment segment : segments) {
    const double hairline = lesser(slack * greater(1.0, segment.to), 0.25);
    if (segment.material || segment.layer || segment.to - segment.from > hairline) {
      segment.from = std::exchange(start, std::nullopt).value_or(segment.from);
      closed.push_back(segment);
    } else if (closed.empty()) {
      start = segment.from;
    } else {
      closed.back().to = segment.to;
    }
  }
  segments = std::move(closed);
}

// In a repeated group, a contact resistance stands between the repeats and not after the last.
bool is_repeat(const Problem& problem, const Layer* layer) {
  return layer && std::ranges::count(problem.layers, layer->material, &Layer::material) > 1;
}

// Appends segments that tile `within`. Where layers overlap, the later one wins.
void tile(const Problem& problem, Interval within, const Material* background, Domain& domain) {
  const std::vector<Segment> layers = layer_segments(problem, domain, within);
  std::vector<std::size_t> order(layers.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return layers[a].from < layers[b].from; });
  std::priority_queue<std::size_t> open;
  auto next = order.begin();
  for (double at = within.first; at < within.second;) {
    while (next != order.end() && layers[*next].from <= at) open.push(*next++);
    while (!open.empty() && layers[open.top()].to <= at) open.pop();
    const double next_from = next == order.end() ? within.second : layers[*next].from;
    Segment piece = open.empty() ? Segment{at, next_from, background} : layers[open.top()];
    if (next_from < piece.to) piece.contact_resistance = 0;
    piece.from = at;
    piece.to = at = lesser(piece.to, next_from);
    domain.segments.push_back(piece);
  }
}

double inside_domain(const Problem& problem, const Domain& domain, const std::string& key,
                     double x) {
  const double cells = real(domain.grid.cells);
  const double position = domain.position(x);
  if (position < -slack * cells || position > (1 + slack) * cells) {
    throw problem.error(
        key, fmt::format("{:g} lies outside the grid, which spans {:g} to {:g}; check the units", x,
                         domain.x_at(0), domain.x_at(cells)));
  }
  return std::clamp(position, 0.0, cells);
}

}  // namespace

std::string name_of(const Segment& segment) {
  if (!segment.layer) return segment.material ? segment.material->key : "the default material";
  const Layer& layer = *segment.layer;
  return layer.name.empty() ? layer.key : fmt::format("{} ({})", layer.key, layer.name);
}

double Domain::rounding_near(double position) const {
  const double size = greater(1.0, std::abs(position)) + std::abs(grid.origin) / grid.spacing;
  return lesser(position_error(layers.size()) * size, 1e-3);
}

double Domain::position(double x) const {
  const double exact = (x - grid.origin) / grid.spacing;
  const double node = std::round(2 * exact) / 2;
  return std::abs(exact - node) <= rounding_near(node) ? node : exact;
}

void Domain::add_contacts(const std::vector<std::pair<double, double>>& contacts) {
  std::vector<Segment> split;
  auto next = contacts.begin();
  for (; next != contacts.end() && next->first <= 0; ++next) {
    (periodic ? segments.back().contact_resistance : left_contact) += next->second;
  }
  for (Segment rest : segments) {
    for (; next != contacts.end() && next->first <= rest.to; ++next) {
      const auto [at, resistance] = *next;
      if (at > rest.from && at < rest.to) {
        split.push_back({rest.from, at, rest.material, rest.layer, 0, rest.medium});
        rest.from = at;
      }
      (at == rest.to ? rest : split.back()).contact_resistance += resistance;
    }
    split.push_back(rest);
  }
  segments = std::move(split);
}

std::size_t Domain::find(double position) const {
  const auto ends_before = [&](const Segment& segment) { return segment.to <= position; };
  return to_size(std::partition_point(segments.begin(), segments.end() - 1, ends_before) -
                 segments.begin());
}

std::string Domain::describe(Index cell) const {
  const std::size_t first = find(real(cell));
  const std::size_t last = find(std::nextafter(real(cell + 1), real(cell)));
  if (first == last) return name_of(segments[first]);
  return name_of(segments[first]) + " where it meets " + name_of(segments[first + 1]);
}

Domain lay_out(const Problem& problem) {
  check_signs(problem, problem.grid);
  if (!problem.boundary) {
    throw problem.error("boundary", problem.across.empty()
                                        ? "is missing; give `periodic`, or `left` and `right`"
                                        : "is missing; give `periodic`, or the type of the walls");
  }
  Domain domain;
  domain.periodic = problem.boundary->periodic;
  domain.layers = place_layers(problem);
  domain.grid = make_grid(problem, problem.grid,
                          extent_of(problem, domain.layers).second - problem.grid.origin);
  tile(problem, {0, real(domain.grid.cells)}, background_of(problem), domain);
  if (problem.equation == Equation::heat || problem.equation == Equation::wave) {
    close_gaps(domain.segments);
  }
  if (Segment& last = domain.segments.back();
      !domain.periodic && last.contact_resistance > 0 && is_repeat(problem, last.layer)) {
    last.contact_resistance = 0;
  }
  // A later layer covers a sheet, as it does any other layer.
  std::erase_if(domain.sheets, [&](const Sheet& sheet) {
    const auto layer_at = [&](double position) {
      return domain.segments[domain.find(position)].layer;
    };
    const Layer* after = layer_at(sheet.position);
    const bool inside = sheet.segment.from > 0 && sheet.position < real(domain.grid.cells);
    return inside && after && after > sheet.segment.layer &&
           after == layer_at(std::nextafter(sheet.segment.from, 0.0));
  });
  const double cells = real(domain.grid.cells);
  for (const ShapeRequest& shape : problem.shapes)
    domain.shapes.push_back({0, cells, material_of(problem, shape.layer), &shape.layer});
  if (problem.plane_wave()) {
    domain.beyond = {{-infinity, 0, incident_of(problem)},
                     {cells, infinity, substrate_of(problem)}};
  }
  return domain;
}

std::vector<Grid> lay_out_axes(const Problem& problem, const Domain& domain) {
  std::vector<Grid> axes{domain.grid};
  double plane = 1;
  for (const AxisRequest& axis : problem.across) {
    check_signs(problem, axis.grid);
    plane *= real(axes.emplace_back(make_grid(problem, axis.grid, 0)).cells);
  }
  checked_cells(problem, plane * real(domain.grid.cells));
  if (plane <= real(limits::plane_cells)) return axes;
  throw problem.error(
      "grid", fmt::format("a plane across x has {:.13g} cells, and the limit is {:g}; make x "
                          "the longest axis, or check the units of the lengths",
                          plane, real(limits::plane_cells)));
}

double position_on(const Problem& problem, const Grid& grid, const std::string& key,
                   double coordinate) {
  Domain domain;
  domain.grid = grid;
  return inside_domain(problem, domain, key, coordinate);
}

const Material* incident_of(const Problem& problem) {
  const bool given = problem.spectrum && problem.spectrum->incident;
  return given ? &*problem.spectrum->incident : background_of(problem);
}

const Material* substrate_of(const Problem& problem) {
  const bool given = problem.spectrum && problem.spectrum->substrate;
  return given ? &*problem.spectrum->substrate : problem.material ? &*problem.material : nullptr;
}

Domain lay_out_spectrum(const Problem& problem, double substrate_depth) {
  constexpr Index padding = 8;
  check_signs(problem, problem.grid);
  const GridRequest& request = problem.grid;
  Domain domain;
  domain.layers = place_layers(problem);
  auto [left, right] = extent_of(problem, domain.layers);
  const double dx = request.spacing ? *request.spacing
                                    : make_grid(problem, request, right - request.origin).spacing;
  right = greater(right,
                  request.origin + request.length.value_or(real(request.cells.value_or(0)) * dx));

  // The two media reach as far as any probe or monitor.
  Interval shown{left, right + substrate_depth};
  std::vector<const Place*> places;
  for (const Probe& probe : problem.probes) places.push_back(&probe.place);
  for (const Monitor& monitor : problem.monitors) places.push_back(&monitor.place);
  for (const Place* place : places) {
    const auto& [x, from, to, across] = *place;
    shown = {lesser(shown.first, x.value_or(from.value_or(left))),
             greater(shown.second, x.value_or(to.value_or(right)))};
  }
  const auto cells_in = [&](double length) {
    return checked_cells(problem, snapped_count(length / dx)) + padding;
  };
  domain.grid = {0, request.origin - real(cells_in(request.origin - shown.first)) * dx, dx};
  domain.grid.cells = cells_in(shown.second - domain.grid.origin);
  const Interval layers{domain.position(left), domain.position(right)};

  domain.segments.push_back({0, layers.first, incident_of(problem)});
  tile(problem, layers, problem.material ? background_of(problem) : incident_of(problem), domain);
  domain.segments.push_back({layers.second, real(domain.grid.cells), substrate_of(problem)});
  return domain;
}

const Wall& wall_at(const Problem& problem, Side side) {
  static const Wall absorber{"spectrum", Wall::Type::absorbing, {}, 0, {}};
  if (!problem.boundary) return absorber;
  return side == Side::left ? problem.boundary->left : problem.boundary->right;
}

Index absorber_cells(const Problem& problem, Side side, Index fallback) {
  const Wall& wall = wall_at(problem, side);
  if ((problem.boundary && problem.boundary->periodic) || wall.type != Wall::Type::absorbing)
    return 0;
  const Index cells = wall.cells.value_or(lesser(fallback, limits::absorber_cells));
  if (cells < 0 || cells > limits::absorber_cells) {
    throw problem.error(wall.key + ".cells",
                        fmt::format("must be from 0 to {}", limits::absorber_cells));
  }
  return cells;
}

Interval locate(const Problem& problem, const Domain& domain, const std::string& key,
                const Place& place) {
  const auto inside = [&](double x, const char* name) {
    return inside_domain(problem, domain, key + name, x);
  };
  if (place.x) {
    const double position = inside(*place.x, ".x");
    return {position, position};
  }
  const auto [from, to] = checked_stretch(problem, key, place.from, place.to);
  return {inside(from, ".from"), inside(to, ".to")};
}

}  // namespace lockstep
