#include "model/shapes/placement.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/grid/domain.hpp"
#include "model/limits.hpp"
#include "model/math.hpp"

namespace lockstep {
namespace {

// A sheet has this thickness, in cells, so that the nodes on it lie in it.
constexpr double sheet_thickness = 0x1p-18;
// Anything that lies farther away, in cells, may as well lie here.
constexpr double far_away = 1e15;

class ShapePlacer {
 public:
  ShapePlacer(const Problem& problem, const std::array<SceneAxis, 3>& axes,
              std::vector<std::string>& warnings)
      : problem_(problem), axes_(axes), warnings_(warnings) {
    for (std::size_t a = 0; a < 3; ++a) {
      lines_[a].grid = axes[a].grid;
      grid_.high[a] = real(axes[a].grid.cells);
    }
  }

  std::vector<Solid> place() {
    double count = 0;
    for (const ShapeRequest& shape : problem_.shapes) {
      count += real(shape.count[0]) * real(shape.count[1]) * real(shape.count[2]);
      check_count(shape, count);
      check_steps(shape);
    }
    for (const ShapeRequest& shape : problem_.shapes) add_lattice(shape);
    return std::move(solids_);
  }

 private:
  void check_count(const ShapeRequest& shape, double count) const {
    if (count <= real(limits::shapes)) return;
    throw problem_.error(shape.layer.key,
                         fmt::format("there are {:.0f} shapes or more, with their repeats and "
                                     "periodic images, and the limit is {}; use fewer",
                                     count, limits::shapes));
  }

  // Every cell would have to look at all the copies that lie on top of each other.
  void check_steps(const ShapeRequest& shape) const {
    for (std::size_t a = 0; a < dimensions_; ++a) {
      if (shape.count[a] == 1 || std::abs(shape.step[a]) >= axes_[a].grid.spacing / 16) continue;
      throw problem_.error(shape.layer.key + ".repeat.step",
                           fmt::format("along {}, a step of {:g} is less than a sixteenth of a "
                                       "cell; check its units, or give a count of 1",
                                       axis_names[a], shape.step[a]));
    }
  }

  double position(std::size_t axis, double coordinate) const {
    return axis < dimensions_ && std::isfinite(coordinate)
               ? std::clamp(lines_[axis].position(coordinate), -far_away, far_away)
               : std::copysign(far_away, coordinate);
  }

  std::shared_ptr<const Outline> outline_of(const ShapeRequest& shape) const {
    std::vector<Outline::Corner> corners;
    for (const auto& [x, y] : shape.points) corners.push_back({position(0, x), position(1, y)});
    auto outline = std::make_shared<const Outline>(std::move(corners));
    const std::string key = shape.layer.key + ".polygon.points";
    if (const std::optional<std::size_t> corner = outline->crossing()) {
      throw problem_.error(
          fmt::format("{}.{}", key, *corner),
          "the polygon crosses itself on the edge from this point; list the points in their order "
          "round the outline, or give several polygons");
    }
    if (!(outline->area() > 0))
      throw problem_.error(key, "the points lie on one line; give a polygon with an area");
    return outline;
  }

  Solid solid_of(const ShapeRequest& shape) const {
    Solid solid;
    solid.shape = static_cast<int>(&shape - problem_.shapes.data());
    for (std::size_t a = 0; a < 3; ++a) {
      if (shape.to[a] < shape.from[a]) {
        throw problem_.error(
            shape.layer.key,
            fmt::format("along {}, `to` ({:g}) lies before `from` ({:g}); swap them", axis_names[a],
                        shape.to[a], shape.from[a]));
      }
      solid.bounds = solid.bounds.with(a, position(a, shape.from[a]), position(a, shape.to[a]));
      if (!has_bit(shape.round_axes, a)) continue;
      solid.round_axes |= 1U << a;
      solid.centre[a] = position(a, shape.centre[a]);
      solid.radii[a] = std::clamp(shape.radius / axes_[a].grid.spacing, 1e-9, 1e9);
      solid.bounds =
          solid.bounds.with(a, solid.centre[a] - solid.radii[a], solid.centre[a] + solid.radii[a]);
    }
    if (shape.points.empty()) return solid;
    solid.outline = outline_of(shape);
    solid.bounds = solid.outline->bounds().with(2, solid.bounds.low[2], solid.bounds.high[2]);
    return solid;
  }

  void warn(const ShapeRequest& shape, const std::string& text) {
    warnings_.push_back(problem_.about(shape.layer.key, text));
  }

  // Returns whether it has warned.
  bool check_thickness(const ShapeRequest& shape, const Solid& solid) {
    double thinnest = solid.outline ? 4 * solid.outline->area() / solid.outline->perimeter() : 1;
    for (std::size_t a = 0; a < dimensions_; ++a) {
      const bool on_nodes = std::ceil(solid.bounds.low[a]) <= solid.bounds.high[a];
      if (!(shape.is_conductor && solid.is_flat(a) && on_nodes))
        thinnest = lesser(thinnest, solid.bounds.width(a));
    }
    if (thinnest > 1 - 1e-6) return false;
    warn(shape,
         fmt::format(
             "it is thinner than a cell ({:.2g} of one), {}", thinnest,
             shape.is_conductor || problem_.equation == Equation::custom
                 ? "and may fall between the nodes; move it onto them, or refine the grid"
                 : "so the grid has only its mean effect; check the units, or refine the grid"));
    return true;
  }

  // Every cell would have to look at all of them.
  void check_images(const ShapeRequest& shape, const Solid& solid) const {
    constexpr double most = 1000;
    double images = 1;
    for (std::size_t a = 0; a < dimensions_; ++a) {
      if (axes_[a].beyond == Beyond::images && !solid.is_flat(a))
        images *= std::ceil(solid.bounds.width(a) / grid_.high[a]);
    }
    if (images <= most) return;
    throw problem_.error(shape.layer.key,
                         fmt::format("it is so much larger than the grid that {:g} of its periodic "
                                     "images overlap, and the limit is {}; check its units",
                                     images, most));
  }

  void add_lattice(const ShapeRequest& shape) {
    const Solid first = solid_of(shape);
    check_images(shape, first);
    Index inside = 0;
    bool is_cut = false, is_thin = false;
    // Copies along a periodic axis wrap round it.
    Region reached = grid_;
    for (std::size_t a = 0; a < dimensions_; ++a) {
      if (axes_[a].beyond == Beyond::images && shape.count[a] > 1)
        reached = reached.with(a, -far_away, far_away);
    }
    for (Index n = 0; n < shape.count[0] * shape.count[1] * shape.count[2]; ++n) {
      Solid solid = first;
      Index rest = n;
      for (std::size_t a = 0; a < dimensions_; rest /= shape.count[a++]) {
        const double step = shape.step[a] / axes_[a].grid.spacing;
        const double shift = real(rest % shape.count[a]) * step;
        const double half_cells = snapped_count(std::abs(2 * shift));
        solid =
            solid.moved(a, std::clamp(std::copysign(half_cells, shift) / 2, -far_away, far_away));
      }
      const Solid exact = solid;
      for (std::size_t a = 0; a < dimensions_; ++a) {
        if (solid.bounds.width(a) == 0) {
          solid.bounds = solid.bounds.with(a, solid.bounds.low[a] - sheet_thickness / 2,
                                           solid.bounds.high[a] + sheet_thickness / 2);
        }
      }
      if (!solid.bounds.overlaps(reached)) continue;
      // Whether a conductor meets the nodes depends on where it lies.
      if (inside++ == 0 || shape.is_conductor) is_thin = is_thin || check_thickness(shape, exact);
      for (std::size_t a = 0; a < dimensions_; ++a) {
        if (axes_[a].beyond != Beyond::medium) continue;
        is_cut = is_cut || solid.bounds.low[a] < -sheet_thickness ||
                 solid.bounds.high[a] > grid_.high[a] + sheet_thickness;
        solid.bounds = solid.bounds.with(a, greater(solid.bounds.low[a], 0.0),
                                         lesser(solid.bounds.high[a], grid_.high[a]));
      }
      add_images(shape, solid, 0);
    }
    if (inside == 0)
      return warn(shape, "it lies outside the grid; check its position and its units");
    if (is_cut) {
      warn(shape, problem_.scattering
                      ? "it reaches beyond the grid, and is cut off there; enlarge the grid"
                      : "it reaches beyond the grid's ends in x, where `incident` and `substrate` "
                        "take its place; shorten it, or lengthen the grid");
    }
  }

  void add_images(const ShapeRequest& shape, Solid solid, std::size_t axis) {
    if (axis == dimensions_) {
      solids_.push_back(solid);
      return check_count(shape, real(std::ssize(solids_)));
    }
    const double period = grid_.high[axis];
    if (axes_[axis].beyond != Beyond::images) return add_images(shape, solid, axis + 1);
    if (solid.is_flat(axis) && solid.bounds.width(axis) >= period) {
      solid.bounds = solid.bounds.with(axis, -far_away, far_away);
      return add_images(shape, solid, axis + 1);
    }
    for (Index image = floor_index(solid.bounds.low[axis] / period);
         real(image) * period < solid.bounds.high[axis]; ++image)
      add_images(shape, solid.moved(axis, -real(image) * period), axis + 1);
  }

  const Problem& problem_;
  const std::array<SceneAxis, 3>& axes_;
  std::vector<std::string>& warnings_;
  std::size_t dimensions_ = 1 + problem_.across.size();
  std::array<Domain, 3> lines_;
  Region grid_{};
  std::vector<Solid> solids_;
};

}  // namespace

std::vector<Solid> place_shapes(const Problem& problem, const std::array<SceneAxis, 3>& axes,
                                std::vector<std::string>& warnings) {
  return ShapePlacer(problem, axes, warnings).place();
}

}  // namespace lockstep
