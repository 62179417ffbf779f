#include "model/multidim/materials.hpp"

#include "base/parallel.hpp"

namespace lockstep::multidim {
namespace {

class HalfPlanes {
 public:
  explicit HalfPlanes(const Laws& laws) : laws_(laws) {}

  // Half number h lies from position h / 2 to (h + 1) / 2.
  Surroundings::Half operator()(Index number) const {
    const Axis& axis = space_.axes[0];
    const Index halves = 2 * axis.grid.cells;
    const bool is_beyond = !axis.periodic && !Range{0, halves}.contains(number);
    if (is_beyond && !space_.domain.beyond.empty())
      return {laws_.constants[to_size(space_.domain.segment_at(real(number) / 2).medium)]};
    number = axis.periodic ? wrap(number, halves) : std::clamp<Index>(number, 0, halves - 1);
    const double from = real(number) / 2;
    const double to = from + 0.5;
    Box across{{{0, 1}, {0, 1}, {0, 1}}};
    for (const std::size_t a : {1U, 2U}) {
      if (has_bit(laws_.varying, a)) across[a] = space_.axes[a].grid.all();
    }
    Surroundings::Half half{std::vector<double>(to_size(size_of(across) * quantities_)),
                            {across[1].size() > 1 ? across[2].size() * quantities_ : 0,
                             across[2].size() > 1 ? quantities_ : 0}};
    const Domain& domain = space_.domain;
    for (std::size_t s = domain.find(from);
         s < domain.segments.size() && domain.segments[s].from < to; ++s) {
      const Segment& segment = domain.segments[s];
      const double left = greater(from, segment.from);
      const double right = lesser(to, segment.to);
      PointList points(space_.dimensions);
      for_each_cell(across, [&](const Cell& cell) {
        points.add({domain.x_at((left + right) / 2), space_.axes[1].grid.centre(cell[1]),
                    space_.axes[2].grid.centre(cell[2])});
      });
      const std::vector<double> own =
          laws_.laws[to_size(segment.medium)].at(*space_.problem, points, quantities_);
      for (std::size_t i = 0; i < own.size(); ++i) half.values[i] += 2 * (right - left) * own[i];
    }
    half.contact = is_beyond ? 0 : 2 * contacts_in(from, to) / axis.grid.spacing;
    for (std::size_t i = 0; half.contact > 0 && i < half.values.size(); i += to_size(quantities_))
      half.values[i] += half.contact;
    return half;
  }

 private:
  // A contact between two halves is shared by them, and one at a wall lies wholly inside.
  double contacts_in(double from, double to) const {
    const Domain& domain = space_.domain;
    const double cells = real(domain.grid.cells);
    double sum = from > 0          ? 0
                 : domain.periodic ? domain.segments.back().contact_resistance / 2
                                   : domain.left_contact;
    for (std::size_t s = domain.find(from - 0.25);
         s < domain.segments.size() && domain.segments[s].to <= to; ++s) {
      const double at = domain.segments[s].to;
      const bool shared = (at == from || at == to) && (at < cells || domain.periodic);
      if (at >= from) sum += domain.segments[s].contact_resistance / (shared ? 2 : 1);
    }
    return sum;
  }

  const Laws& laws_;
  const Space& space_ = laws_.space;
  int quantities_ = laws_.quantities;
};

}  // namespace

void add_inverse(std::vector<MaterialLaw>& laws, int quantity, int width) {
  for (MaterialLaw& law : laws) {
    law.mix = [mix = law.mix, quantity, width](const double* given, double* quantities) {
      mix(given, quantities);
      quantities[width] = 1 / quantities[quantity];
    };
  }
}

Materials::Materials(const Space& space, std::vector<MaterialLaw> laws, int quantities)
    : laws_(std::make_shared<Laws>(space, std::move(laws), quantities)),
      cuts_(std::make_shared<Cuts>(space, 1, 0.5, [this](const Segment& segment) {
        return laws_->laws[to_size(segment.medium)].axes();
      })) {}

std::shared_ptr<const RowTable> Materials::tabulate(
    int width, std::function<void(const Surroundings&, double*)> make_row) const {
  const auto make_plane = [laws = laws_, width,
                           make_row = std::move(make_row)](const std::vector<Cell>& cells) {
    std::array<Surroundings::Half, 4> halves;
    for (Index h = 0; h < 4; ++h)
      halves[to_size(h)] = HalfPlanes(*laws)(2 * cells.front()[0] - 1 + h);
    std::vector<double> rows(cells.size() * to_size(width));
    parallel_blocks(std::ssize(cells), 128, [&](Range some) {
      Mixture mixture(*laws);
      for (auto i = to_size(some.begin); i < to_size(some.end); ++i) {
        mixture.move_to(cells[i]);
        make_row({laws->space, halves, cells[i], mixture}, &rows[i * to_size(width)]);
      }
    });
    return rows;
  };
  return std::make_shared<const RowTable>(cuts_, width, make_plane);
}

MaterialMaps Materials::maps(const std::vector<Property>& properties) const {
  const std::vector<ShapeRequest>& shapes = laws_->space.problem->shapes;
  const bool conducts = std::ranges::any_of(shapes, &ShapeRequest::is_conductor);
  std::vector<MaterialMaps::Map> maps;
  maps.reserve(properties.size() + 2);
  for (const Property& property : properties) maps.push_back(property.map);
  if (!shapes.empty()) maps.push_back({"shapes", "1"});
  if (conducts) maps.push_back({"pec", "1"});
  const auto make_row = [properties, conducts, axes = laws_->space.dimensions,
                         has_shapes = !shapes.empty(),
                         quantities = laws_->quantities](const Surroundings& near, double* row) {
    const Region cell = near.around(0);
    std::vector<double> means(to_size(quantities));
    for (int q = 0; q < quantities; ++q) means[to_size(q)] = near.along_x(q, false);
    if (near.mixture.has_shapes(cell)) means = near.mixture.means(cell);
    for (const Property& property : properties) *row++ = property.value(means.data());
    if (has_shapes) *row++ = near.mixture.filled_share(cell);
    if (!conducts) return;
    const auto conducts_at = [&](const Cell& own, unsigned on_faces) {
      return near.mixture.conducts_at(position_of(own, on_faces));
    };
    // A sheet lies on the cells' faces, and so does the surface of a neighbour that conducts.
    bool marked = conducts_at(near.cell, 0);
    for (std::size_t a = 0; a < axes; ++a)
      marked =
          marked || (conducts_at(near.cell, 1U << a) && !conducts_at(moved(near.cell, a, -1), 0));
    *row = real(marked);
  };
  MaterialMaps all = maps_of(laws_->space, maps, tabulate(static_cast<int>(maps.size()), make_row));
  all.stored = all.stored || laws_->varying != 0;
  return all;
}

MaterialMaps maps_of(const Space& space, std::vector<MaterialMaps::Map> maps,
                     std::shared_ptr<const RowTable> table) {
  const auto values = [table = std::move(table), count = maps.size()](const Box& cells) {
    std::vector<std::vector<double>> all(count, std::vector<double>(to_size(size_of(cells))));
    table->for_each(cells, [&](const Box& equal, const double* row) {
      for (std::size_t m = 0; m < count; ++m)
        for_each_cell(equal,
                      [&](const Cell& cell) { all[m][to_size(place_in(cells, cell))] = row[m]; });
    });
    return all;
  };
  return {std::move(maps), !space.problem->all_layers().empty(), values};
}

}  // namespace lockstep::multidim
