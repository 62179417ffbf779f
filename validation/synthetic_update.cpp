// A made-up user's update, for the conformance table.
#include "equations/formulas.hpp"
#include "validation/synthetic.hpp"

namespace lockstep {
namespace {

using Kind = Expression::Kind;
using Postfix = std::vector<Expression::Node>;

Postfix leaf(Kind kind, std::size_t index, int offset = 0) {
  return {{.kind = kind, .index = index, .offset = {offset, 0, 0}}};
}

Postfix call(Operator op, std::initializer_list<Postfix> operands) {
  Postfix tree;
  for (const Postfix& operand : operands) tree.insert(tree.end(), operand.begin(), operand.end());
  tree.push_back({.kind = Kind::operation, .op = op});
  return tree;
}

UpdateFormulas two_fields(Precision precision, Method method) {
  UpdateFormulas formulas;
  formulas.precision = precision;
  formulas.fields = 2;
  formulas.method = method;
  formulas.dt.value = 0.06;
  formulas.half_dt.value = 0.03;
  formulas.sixth_dt.value = 0.01;
  return formulas;
}

}  // namespace

// du/dt = d_dx(k d_dx(u)) + (v[1] < s ? tanh(v[-1]) : -u)
// dv/dt = k[1] u[-1] / sqrt(1 + v^2) - v
Update synthetic_update(Precision precision, Index cells, bool periodic) {
  using enum Operator;
  const auto u = [](int offset) { return leaf(Kind::field, 0, offset); };
  const auto v = [](int offset) { return leaf(Kind::field, 1, offset); };
  const auto k = [](int offset) { return leaf(Kind::coefficient, 0, offset); };
  const Postfix s = leaf(Kind::signal, 0);
  const Postfix diffusion = call(d_dx, {call(multiply, {k(0), call(d_dx, {u(0)})})});
  const Postfix reaction =
      call(select, {call(less, {v(1), s}), call(tanh, {v(-1)}), call(negate, {u(0)})});
  const Postfix size = call(sqrt, {call(add, {{{.value = 1}}, call(multiply, {v(0), v(0)})})});
  const Postfix drive = call(divide, {call(multiply, {k(1), u(-1)}), size});

  UpdateFormulas formulas = two_fields(precision, Method::rk4);
  formulas.stages = {{{0, Expression(call(add, {diffusion, reaction}))},
                      {1, Expression(call(subtract, {drive, v(0)}))}}};
  formulas.differences = {{{.value = 0.5}}, {{.value = 1}}};
  formulas.axes = {{cells}};
  if (!periodic)
    formulas.axes[0].walls = {{Extension::odd, {s[0], {.value = 0.3}}}, {Extension::even}};
  return compile(std::move(formulas));
}

// du/dt = laplacian(u) + k[0, 1] v[1, -1, 1] - s u[0, 2]
// dv/dt = d_dy(u v) - v
Update synthetic_plane_update(const SyntheticSpec& spec, int axes, bool small) {
  using enum Operator;
  const auto at = [&](Kind kind, std::size_t index, Offset offset = {}) {
    if (axes == 2) offset[2] = 0;
    return Postfix{{.kind = kind, .index = index, .offset = offset}};
  };
  const Postfix u = at(Kind::field, 0);
  const Postfix v = at(Kind::field, 1);
  const Postfix s = at(Kind::signal, 0);
  const Postfix corner =
      call(multiply, {at(Kind::coefficient, 0, {0, 1, 0}), at(Kind::field, 1, {1, -1, 1})});
  const Postfix far = call(multiply, {s, at(Kind::field, 0, {0, 2, 0})});

  UpdateFormulas formulas = two_fields(spec.precision, small ? Method::euler : Method::rk4);
  formulas.stages = {
      {{0, Expression(call(subtract, {call(add, {call(laplacian, {u}), corner}), far}))},
       {1, Expression(call(subtract, {call(d_dy, {call(multiply, {u, v})}), v}))}}};
  const std::array cells{spec.cells, spec.across[0], spec.across[1]};
  const std::array periodic{spec.periodic, spec.periodic_across[0], spec.periodic_across[1]};
  const std::array<UpdateFormulas::Wall, 3> walls{
      {{Extension::odd, {s[0], {.value = 0.3}}}, {Extension::even}, {Extension::zero}}};
  for (std::size_t a = 0; a < to_size(axes); ++a) {
    formulas.differences.first.push_back({.value = 0.5 + 0.1 * static_cast<double>(a)});
    formulas.differences.second.push_back({.value = 1 - 0.1 * static_cast<double>(a)});
    formulas.axes.push_back({cells[a]});
    if (!periodic[a]) formulas.axes.back().walls = {walls[a], walls[(a + 2) % 3]};
  }
  return compile(std::move(formulas));
}

}  // namespace lockstep
