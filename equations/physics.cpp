#include "equations/physics.hpp"

#include <algorithm>
#include <utility>

#include "equations/program.hpp"

namespace lockstep {
namespace {

using Kind = Physics::Kind;

// Written in differences: neighbours share a subtraction, and a constant field stays exact.
UpdateProgram heat_program(const Physics& physics) {
  GraphBuilder builder(Precision::f64);
  const auto coefficient = [&](int index) { return builder.leaf(Op::coefficient, index); };
  const Symbol u = builder.leaf(Op::field, 0);
  Symbol next = u;
  for (int axis = 0; axis < physics.axes; ++axis) {
    next =
        mul_add(-coefficient(2 * axis + 1), u - builder.leaf(Op::field, 0, along(axis, -1)), next);
    next = mul_add(coefficient(2 * axis), builder.leaf(Op::field, 0, along(axis, 1)) - u, next);
  }
  if (physics.lossy) next = next + coefficient(2 * physics.axes);
  return make_program(1, 2 * physics.axes + int{physics.lossy},
                      {StageProgram(builder.graph(), {{0, next.node}})}, physics.axes);
}

// Each half of a step is a stage for all cells, and then the corrections in the zones.
class YeeProgram {
 public:
  explicit YeeProgram(const Physics& physics) : physics_(physics) {
    for (const Component& component : components_) {
      const auto number = static_cast<int>(&component - components_.data());
      for (const Coupling& coupling : component.couplings)
        terms_.push_back({number, coupling, static_cast<int>(terms_.size())});
    }
    for (int axis = 0; physics.absorbing && axis < physics.axes; ++axis) {
      for (Term& term : terms_) {
        if (term.coupling.axis != axis) continue;
        term.memory = static_cast<int>(components_.size() + zones_.size());
        zones_.push_back(axis);
      }
    }
    zones_.resize(to_size(layout_.fields) - components_.size(), pole_zone);
    for (int axis = 0; physics.absorbing && axis < physics.axes; ++axis)
      zones_.insert(zones_.end(), absorber_profiles, axis);
  }

  UpdateProgram build() {
    add_half_step(false);
    if (physics_.poles > 0) add_poles();
    add_half_step(true);
    if (physics_.poles > 0) add_currents();
    if (physics_.tensor) add_off_diagonal();
    UpdateProgram program =
        make_program(layout_.fields, layout_.coefficients, stages_, physics_.axes);
    program.shape.confined = layout_.fields - static_cast<int>(components_.size());
    program.shape.profiles = static_cast<int>(zones_.size()) - program.shape.confined;
    program.zones = zones_;
    return program;
  }

 private:
  struct Term {
    int component;
    Coupling coupling;
    int gain;
    int memory = -1;
  };

  Symbol coefficient(int index) { return builder_.leaf(Op::coefficient, index); }
  Symbol field(int index, Offset offset = {}) { return builder_.leaf(Op::field, index, offset); }
  const Component& component(int number) const { return components_[to_size(number)]; }
  int leading() const {
    return static_cast<int>(std::ranges::count(components_, true, &Component::leads));
  }

  Symbol difference(const Term& term, Offset at = {}) {
    const auto [other, axis, sign] = term.coupling;
    const int first = component(term.component).is_on_face(axis) ? -1 : 0;
    const Symbol low = field(other, at + along(axis, first));
    return field(other, at + along(axis, first + 1)) - low;
  }

  void set(int number, Symbol value) { results_.push_back({number, value.node}); }
  void end_stage(int zone) {
    stages_.emplace_back(builder_.graph(), std::exchange(results_, {}), zone);
  }

  void add_half_step(bool leads) {
    for (int f = 0; f < std::ssize(components_); ++f) {
      if (component(f).leads != leads) continue;
      Symbol next = physics_.lossy ? coefficient(layout_.kept + f) * field(f) : field(f);
      for (const Term& term : terms_) {
        if (term.component == f) next = mul_add(coefficient(term.gain), difference(term), next);
      }
      set(f, next);
    }
    end_stage(-1);
    for (int axis = 0; physics_.absorbing && axis < physics_.axes; ++axis) {
      for (const Term& term : terms_) {
        const Component& own = component(term.component);
        if (term.coupling.axis != axis || own.leads != leads) continue;
        const int profile =
            layout_.fields + absorber_profiles * axis + (own.is_on_face(axis) ? 2 : 0);
        const Symbol taken = field(profile + 1) * difference(term);
        const Symbol memory = mul_add(field(profile), field(term.memory), taken);
        set(term.memory, memory);
        set(term.component, mul_add(coefficient(term.gain), memory, field(term.component)));
      }
      end_stage(axis);
    }
  }

  void add_poles() {
    for (int number = 0; number < leading() * physics_.poles; ++number) {
      const int k = layout_.pole_coefficients + 3 * number;
      const int own = layout_.first_pole_field + 2 * number;
      const Symbol driven = coefficient(k + 1) * field(number / physics_.poles);
      const Symbol pull = mul_add(-coefficient(k + 2), field(own + 1), driven);
      const Symbol current = mul_add(coefficient(k), field(own), pull);
      set(own, current);
      set(own + 1, field(own + 1) + current);
    }
    end_stage(pole_zone);
  }

  void add_currents() {
    for (int f = 0; f < leading(); ++f) {
      Symbol next = field(f);
      for (int pole = 0; pole < physics_.poles; ++pole)
        next = next - field(layout_.pole_field(f, pole));
      set(f, next);
    }
    end_stage(pole_zone);
  }

  // The sum of the curls of H on the two edges along an axis that meet in a node.
  Symbol curls_at(Offset node, int axis) {
    std::optional<Symbol> sum;
    for (const Term& term : terms_) {
      if (term.component != axis) continue;
      const Symbol both = difference(term, node) + difference(term, node + along(axis, -1));
      const Symbol factor = coefficient(layout_.cut + 1 + term.coupling.axis);
      const Symbol weight = term.coupling.sign > 0 ? factor : -factor;
      sum = sum ? mul_add(weight, both, *sum) : weight * both;
    }
    return sum.value_or(0);
  }

  // A cut cell counts as lying at a wall, so that kernels pass all others by.
  void add_off_diagonal() {
    int weight = layout_.cut + 1 + physics_.axes;
    for (int f = 0; f < physics_.axes; ++f) {
      Symbol next = field(f);
      for (const int end : {0, 1}) {
        for (int other = 0; other < physics_.axes; ++other) {
          if (other != f)
            next = mul_add(coefficient(weight++), curls_at(along(f, end), other), next);
        }
      }
      set(f, choose(builder_.leaf(Op::at_wall, layout_.cut), next, field(f)));
    }
    end_stage(cut_zone);
  }

  Physics physics_;
  YeeLayout layout_{physics_};
  std::vector<Component> components_ = components_of(physics_.kind, physics_.axes);
  std::vector<Term> terms_;
  std::vector<int> zones_;
  GraphBuilder builder_{Precision::f64};
  std::vector<StageProgram::Result> results_;
  std::vector<StageProgram> stages_;
};

std::vector<Component> acoustic_components(int axes) {
  constexpr const char* names[] = {"vx", "vy", "vz"};
  std::vector<Component> components{{"p", 0, {}, true}};
  for (int axis = 0; axis < axes; ++axis) {
    components.front().couplings.push_back({1 + axis, axis, -1});
    components.push_back({names[axis], 1U << axis, {{0, axis, -1}}, false});
  }
  return components;
}

// `present` lists components by their place among Ex, Ey, Ez, Hx, Hy and Hz.
std::vector<Component> maxwell_components(const std::vector<int>& present, int axes) {
  constexpr const char* names[] = {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"};
  std::vector<Component> components;
  for (const int number : present) {
    const bool electric = number < 3;
    const int direction = number % 3;
    const unsigned faces = electric ? ~(1U << direction) : 1U << direction;
    Component component{names[number], faces & ((1U << axes) - 1), {}, electric};
    // E follows the curl of H, and H the opposite of the curl of E.
    for (const int turn : {1, 2}) {
      const int axis = (direction + turn) % 3;
      if (axis >= axes) continue;
      const int other = (electric ? 3 : 0) + (direction + 3 - turn) % 3;
      component.couplings.push_back(
          {static_cast<int>(std::ranges::find(present, other) - present.begin()), axis,
           electric == (turn == 1) ? 1 : -1});
    }
    components.push_back(component);
  }
  return components;
}

}  // namespace

std::vector<Component> components_of(Kind kind, int axes) {
  if (kind == Kind::acoustics) return acoustic_components(axes);
  if (kind == Kind::maxwell_ez) return maxwell_components({2, 3, 4}, axes);
  if (kind == Kind::maxwell_hz) return maxwell_components({0, 1, 5}, axes);
  return maxwell_components({0, 1, 2, 3, 4, 5}, axes);
}

YeeLayout::YeeLayout(const Physics& physics) : poles(physics.poles) {
  int components = 0, leading = 0, gains = 0;
  for (const Component& component : components_of(physics.kind, physics.axes)) {
    ++components;
    leading += int{component.leads};
    gains += static_cast<int>(component.couplings.size());
  }
  first_pole_field = components + (physics.absorbing ? gains : 0);
  fields = first_pole_field + 2 * leading * poles;
  kept = gains;
  pole_coefficients = kept + (physics.lossy ? components : 0);
  cut = pole_coefficients + 3 * leading * poles;
  const int axes = physics.axes;
  coefficients = cut + (physics.tensor ? 1 + axes + 2 * axes * (axes - 1) : 0);
}

Update make_update(const Physics& physics) {
  UpdateProgram program =
      physics.kind == Kind::heat ? heat_program(physics) : YeeProgram(physics).build();
  program.physics = physics;
  return Update(std::move(program));
}

const std::vector<Physics>& physics_compiled_ahead() {
  static const std::vector<Physics> all = [] {
    std::vector<Physics> list;
    for (const bool lossy : {false, true}) {
      for (const Kind kind : {Kind::heat, Kind::acoustics, Kind::maxwell_ez, Kind::maxwell_hz})
        list.push_back({kind, 2, lossy});
      for (const Kind kind : {Kind::heat, Kind::acoustics, Kind::maxwell})
        list.push_back({kind, 3, lossy});
    }
    for (const Physics& closed : std::vector(list)) {
      if (closed.kind == Kind::heat || closed.lossy) continue;
      list.push_back({closed.kind, closed.axes, false, 0, true});
      if (closed.kind >= Kind::maxwell_hz)
        list.push_back({closed.kind, closed.axes, false, 0, true, true});
    }
    return list;
  }();
  return all;
}

}  // namespace lockstep
