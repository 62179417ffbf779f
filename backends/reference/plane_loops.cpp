// One step of each scheme of two and three dimensions, written out apart from equations/.
#include <cmath>

#include "backends/reference/loops.hpp"
#include "base/fma_clones.hpp"

namespace lockstep {
namespace {

constexpr int x = 0, y = 1, z = 2;

// One cell of a stretch.
template <class T>
class Cell {
 public:
  explicit Cell(Stretch<T>& stretch)
      : stretch_(stretch),
        strides_{stretch.across[0] * stretch.across[1], stretch.across[1], 1},
        sizes_{std::ssize(stretch.coefficients) / strides_[0], stretch.across[0],
               stretch.across[1]} {}

  // Calls body() at each cell that is not beyond a wall.
  template <class Body>
  void for_each(const Body& body) {
    number_ = 0;
    for (place_[x] = 0; place_[x] < sizes_[x]; ++place_[x]) {
      for (place_[y] = 0; place_[y] < sizes_[y]; ++place_[y]) {
        for (place_[z] = 0; place_[z] < sizes_[z]; ++place_[z], ++number_) {
          if (stretch_.coefficients[number_]) body();
        }
      }
    }
  }

  T c(int index) const { return stretch_.coefficients[number_][index]; }
  T& field(int index) const { return stretch_.fields[to_size(index)][number_]; }
  // The next cell's value minus this one's, and this one's minus the previous one's.
  T forward(const std::vector<T>& values, int axis) const {
    return at(values, along(axis, 1)) - values[number_];
  }
  T backward(const std::vector<T>& values, int axis) const {
    return values[number_] - at(values, along(axis, -1));
  }
  T at(const std::vector<T>& values, const Offset& offset) const {
    auto number = static_cast<Index>(number_);
    for (std::size_t a = 0; a < 3; ++a) {
      Index place = place_[a] + offset[a];
      if (offset[a] != 0 && !Range{0, sizes_[a]}.contains(place)) {
        if (a == x || !stretch_.periodic_across[a - 1]) return 0;
        place = wrap(place, sizes_[a]);
      }
      number += (place - place_[a]) * strides_[a];
    }
    return values[to_size(number)];
  }

  bool is_in(int zone) const { return stretch_.scheme->zones[to_size(zone)].contains(original()); }
  // One of the four profiles of the absorbers across an axis.
  T profile(int axis, int number) const {
    const auto a = to_size(axis);
    const Index rank = stretch_.scheme->zones[a].axes[a].rank_of(original()[a]);
    return static_cast<T>(stretch_.scheme->profiles[4 * a + to_size(number)][to_size(rank)]);
  }

 private:
  std::array<Index, 3> original() const {
    return {wrap(stretch_.first_cell + place_[x], stretch_.cells), place_[y], place_[z]};
  }

  Stretch<T>& stretch_;
  std::array<Index, 3> strides_, sizes_, place_{};
  std::size_t number_ = 0;
};

template <class T>
void plane_heat(const Physics& physics, Stretch<T>& s) {
  const std::vector<T> u = s.fields[0];
  Cell<T> cell(s);
  cell.for_each([&] {
    T& next = cell.field(0);
    for (int axis = 0; axis < physics.axes; ++axis) {
      next = std::fma(-cell.c(2 * axis + 1), cell.backward(u, axis), next);
      next = std::fma(cell.c(2 * axis), cell.forward(u, axis), next);
    }
    if (physics.lossy) next += cell.c(2 * physics.axes);
  });
  s.on_complete(0);
}

// Takes the components of Yee's scheme one after the other.
template <class T>
class Leapfrog {
 public:
  struct Term {
    int gain, field, axis;
    int memory;  // its place among those of the absorbers
    int sign = 1;
  };
  using Terms = std::vector<Term>;
  enum Direction { forward, backward };

  Leapfrog(const Physics& physics, Stretch<T>& stretch, int components, int gains)
      : physics_(physics), s_(stretch), components_(components), gains_(gains) {}

  void lagging(int field, Direction direction, const Terms& terms) {
    advance(field, direction, terms, 0);
    s_.on_complete(field);
  }
  // There are terms for each leading component.
  void leading(Direction direction, const std::vector<Terms>& terms) {
    const auto count = static_cast<int>(terms.size());
    for (int field = 0; field < count; ++field) {
      advance(field, direction, terms[to_size(field)], physics_.poles);
      if (physics_.tensor) couple(field, terms, first_pole_ + 3 * count * physics_.poles);
      s_.on_complete(field);
    }
  }

 private:
  void advance(int field, Direction direction, const Terms& terms, int poles) {
    Cell<T> cell(s_);
    cell.for_each([&] {
      const auto difference = [&](const Term& term) {
        const std::vector<T>& other = s_.fields[to_size(term.field)];
        return direction == forward ? cell.forward(other, term.axis)
                                    : cell.backward(other, term.axis);
      };
      const T before = cell.field(field);
      T next = physics_.lossy ? cell.c(gains_ + field) * before : before;
      for (const Term& term : terms) next = std::fma(cell.c(term.gain), difference(term), next);
      for (int axis = 0; physics_.absorbing && axis < physics_.axes; ++axis) {
        for (const Term& term : terms) {
          if (term.axis != axis || !cell.is_in(axis)) continue;
          const int kept = direction == forward ? 0 : 2;
          T& memory = cell.field(components_ + term.memory);
          memory = std::fma(cell.profile(axis, kept), memory,
                            cell.profile(axis, kept + 1) * difference(term));
          next = std::fma(cell.c(term.gain), memory, next);
        }
      }
      for (int pole = field * poles; pole < (field + 1) * poles && cell.is_in(pole_zone); ++pole) {
        const int current = components_ + (physics_.absorbing ? gains_ : 0) + 2 * pole;
        T& j = cell.field(current);
        T& p = cell.field(current + 1);
        const int k = first_pole_ + 3 * pole;
        j = std::fma(cell.c(k), j, std::fma(-cell.c(k + 2), p, cell.c(k + 1) * before));
        next -= j;
        p += j;
      }
      cell.field(field) = next;
    });
  }

  // In a cut cell, a component of E also follows the curls of H on the edges that meet its own.
  void couple(int field, const std::vector<Terms>& terms, int cut) {
    const auto axes = static_cast<int>(terms.size());
    Cell<T> cell(s_);
    const auto curls = [&](const Offset& node, int edge) {
      T sum = 0;
      for (const Term& term : terms[to_size(edge)]) {
        const std::vector<T>& h = s_.fields[to_size(term.field)];
        const Offset back = along(term.axis, -1), other = node + along(edge, -1);
        const T both = (cell.at(h, node) - cell.at(h, node + back)) +
                       (cell.at(h, other) - cell.at(h, other + back));
        const T weight = static_cast<T>(term.sign) * cell.c(cut + 1 + term.axis);
        sum = &term == terms[to_size(edge)].data() ? weight * both : std::fma(weight, both, sum);
      }
      return sum;
    };
    cell.for_each([&] {
      if (!cell.is_in(cut_zone) || cell.c(cut) != 0) return;
      int weight = cut + 1 + axes + 2 * (axes - 1) * field;
      T& e = cell.field(field);
      for (int end = 0; end < 2; ++end) {
        for (int edge = 0; edge < axes; ++edge) {
          if (edge != field) e = std::fma(cell.c(weight++), curls(along(field, end), edge), e);
        }
      }
    });
  }

  const Physics& physics_;
  Stretch<T>& s_;
  int components_, gains_;
  int first_pole_ = gains_ + (physics_.lossy ? components_ : 0);  // among the coefficients
};

template <class T>
void step_physics(const Physics& physics, Stretch<T>& s) {
  using enum Physics::Kind;
  constexpr auto forward = Leapfrog<T>::forward;
  constexpr auto backward = Leapfrog<T>::backward;
  const int axes = physics.axes;
  if (physics.kind == heat) {
    plane_heat(physics, s);
  } else if (physics.kind == acoustics) {
    Leapfrog<T> yee(physics, s, 1 + axes, 2 * axes);
    typename Leapfrog<T>::Terms divergence;
    for (int axis = 0; axis < axes; ++axis) {
      yee.lagging(1 + axis, backward, {{axes + axis, 0, axis, 2 * axis + 1}});
      divergence.push_back({axis, 1 + axis, axis, 2 * axis});
    }
    yee.leading(forward, {divergence});
  } else if (physics.kind == maxwell_ez) {
    constexpr int ez = 0, hx = 1, hy = 2;
    Leapfrog<T> yee(physics, s, 3, 4);
    yee.lagging(hx, forward, {{2, ez, y, 3}});
    yee.lagging(hy, forward, {{3, ez, x, 1}});
    yee.leading(backward, {{{0, hy, x, 0}, {1, hx, y, 2}}});
  } else if (physics.kind == maxwell_hz) {
    constexpr int ex = 0, ey = 1, hz = 2;
    Leapfrog<T> yee(physics, s, 3, 4);
    yee.lagging(hz, forward, {{2, ey, x, 1}, {3, ex, y, 3}});
    yee.leading(backward, {{{0, hz, y, 2}}, {{1, hz, x, 0, -1}}});
  } else {
    constexpr int ex = 0, ey = 1, ez = 2, hx = 3, hy = 4, hz = 5;
    Leapfrog<T> yee(physics, s, 6, 12);
    yee.lagging(hx, forward, {{6, ez, y, 6}, {7, ey, z, 10}});
    yee.lagging(hy, forward, {{8, ex, z, 11}, {9, ez, x, 2}});
    yee.lagging(hz, forward, {{10, ey, x, 3}, {11, ex, y, 7}});
    yee.leading(backward, {{{0, hz, y, 4}, {1, hy, z, 8, -1}},
                           {{2, hx, z, 9}, {3, hz, x, 0, -1}},
                           {{4, hy, x, 1}, {5, hx, y, 5, -1}}});
  }
}

LOCKSTEP_FMA_CLONES void step_planes_f64(const Physics& physics, Stretch<double>& s) {
  step_physics(physics, s);
}
LOCKSTEP_FMA_CLONES void step_planes_f32(const Physics& physics, Stretch<float>& s) {
  step_physics(physics, s);
}

}  // namespace

void step_planes(const Physics& physics, Stretch<double>& stretch) {
  step_planes_f64(physics, stretch);
}
void step_planes(const Physics& physics, Stretch<float>& stretch) {
  step_planes_f32(physics, stretch);
}

}  // namespace lockstep
