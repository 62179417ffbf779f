#include "model/multidim/start.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "model/grid/start.hpp"

namespace lockstep::multidim {

NodeStart::NodeStart(const Space& space, std::string field, int number, unsigned on_faces,
                     std::function<Weights(const Cell&)> blend)
    : field_(std::move(field)), number_(number), on_faces_(on_faces), blend_(std::move(blend)) {
  for (int shape = 0; shape < std::ssize(space.domain.shapes); ++shape)
    has_shapes_ = has_shapes_ || start_in(space, shape) != nullptr;
  std::vector<Index> shape;
  for (std::size_t a = 0; a < space.dimensions; ++a)
    shape.push_back(space.nodes(on_faces)[a].size());
  for (const Segment* segment : Domain::all_of(space.domain)) {
    const Start* start = start_at(space, segment->layer);
    const auto* list = start ? std::get_if<ListedStart>(&start->form) : nullptr;
    if (!list || list->shape == shape) continue;
    throw space.problem->error(
        start->key,
        fmt::format("{} has {} values, but {} has {}{}; give an array of that shape", list->name,
                    list->shape_text(), field_, fmt::join(shape, " x "),
                    space.nodes(on_faces) == space.cells() ? "" : ", with those on the walls"));
  }
}

const Start* NodeStart::start_at(const Space& space, const Layer* layer) const {
  for (const Starts* starts : {layer ? layer->initial.get() : nullptr, &space.problem->initial}) {
    if (starts && starts->contains(field_)) return &starts->at(field_);
  }
  return nullptr;
}

const Start* NodeStart::start_in(const Space& space, int shape) const {
  const Starts* starts =
      shape < 0 ? nullptr : space.problem->shapes[to_size(shape)].layer.initial.get();
  return starts && starts->contains(field_) ? &starts->at(field_) : nullptr;
}

std::vector<double> NodeStart::values(const Space& space, Range nodes) const {
  const double position = position_of(cell_in(space.nodes(on_faces_), nodes.begin), on_faces_)[0];
  std::vector<double> own = sample(
      space, start_at(space, space.domain.segments[space.domain.find(position)].layer), nodes);
  if (has_shapes_) add_shapes(space, nodes, own);
  return own;
}

// Each start is sampled only where it has weight, a run of nodes at a time.
void NodeStart::add_shapes(const Space& space, Range nodes, std::vector<double>& values) const {
  struct Run {
    Index first;
    std::vector<double> weights;
  };
  std::map<int, std::vector<Run>> runs;
  const Box all = space.nodes(on_faces_);
  for (Index i = nodes.begin; i < nodes.end; ++i) {
    const Point point = position_of(cell_in(all, i), on_faces_);
    const Scene::Nearby near = space.scene->near(region_around(point, 0.5, 0.5, space.dimensions));
    if (near.solids.empty()) continue;
    const bool is_whole = !blend_ || (near.is_covered && near.solids.size() == 1);
    double rest = 1;
    for (const auto& [shape, weight] :
         is_whole ? Weights{{space.scene->shape_at(near, point), 1}} : blend_(cell_in(all, i))) {
      if (!start_in(space, shape)) continue;
      std::vector<Run>& own = runs[shape];
      if (own.empty() || own.back().first + std::ssize(own.back().weights) != i)
        own.push_back({i, {}});
      own.back().weights.push_back(weight);
      rest -= weight;
    }
    values[to_size(i - nodes.begin)] *= rest;
  }
  for (const auto& [shape, own] : runs) {
    for (const auto& [first, weights] : own) {
      const std::vector<double> given =
          sample(space, start_in(space, shape), {first, first + std::ssize(weights)});
      for (std::size_t k = 0; k < given.size(); ++k)
        values[to_size(first - nodes.begin) + k] += weights[k] * given[k];
    }
  }
}

std::vector<double> NodeStart::sample(const Space& space, const Start* start, Range nodes) const {
  const Box all = space.nodes(on_faces_);
  std::vector<double> own(to_size(nodes.size()));
  if (!start) return own;

  const Problem& problem = *space.problem;
  const auto points_of = [&](Range some) {
    PointList points(space.dimensions);
    for (Index i = some.begin; i < some.end; ++i)
      points.add(space.coordinates(cell_in(all, i), on_faces_));
    return points;
  };
  if (const auto* random = std::get_if<RandomStart>(&start->form)) {
    draw_uniform(random->seed, static_cast<std::uint32_t>(number_), problem.precision, nodes.begin,
                 own);
  } else if (const auto* list = std::get_if<ListedStart>(&start->form)) {
    list->read(nodes.begin, own);
  } else {
    const auto& function = std::get<Function>(start->form);
    function.sample_in_space(points_of(function.constant() ? Range{} : nodes), own);
  }
  const double largest = largest_finite(problem.precision);
  const auto bad =
      std::ranges::find_if(own, [&](double value) { return !(std::abs(value) <= largest); });
  if (bad == own.end()) return own;
  const Range node = Range{0, 1}.shifted(nodes.begin + (bad - own.begin()));
  throw problem.error(start->key,
                      fmt::format("is {:g} at {}, but must be finite in {}", *bad,
                                  describe(points_of(node), 0), name_of(problem.precision)));
}

void NodeStart::fill(const Space& space, Range planes, double* cells) const {
  Box nodes = space.nodes(on_faces_);
  const Range all_planes = std::exchange(nodes[0], {0, 1});
  const Index size = size_of(nodes);
  for (Index x = planes.begin; x < planes.end; ++x, cells += space.plane()) {
    const Index plane = space.axes[0].periodic ? space.axes[0].nearest(x) : x;
    if (!all_planes.contains(plane)) continue;
    const std::vector<double> own = values(space, Range{0, size}.shifted(plane * size));
    auto next = own.begin();
    for_each_cell(nodes, [&](const Cell& node) { cells[space.number(node)] = *next++; });
  }
}

std::vector<std::pair<std::string, const Start*>> given_starts(const Problem& problem) {
  std::vector<std::pair<std::string, const Start*>> given;
  std::set<const Starts*> seen;  // The repeats of a group share theirs.
  const auto add = [&](const Starts* starts) {
    if (!starts || !seen.insert(starts).second) return;
    for (const auto& [name, start] : *starts) given.emplace_back(name, &start);
  };
  add(&problem.initial);
  for (const Layer* layer : problem.all_layers()) add(layer->initial.get());
  return given;
}

}  // namespace lockstep::multidim
