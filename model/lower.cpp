#include "model/model.hpp"
#include "model/physics/physics.hpp"

namespace lockstep {
namespace {

std::shared_ptr<Physics> make_physics(Problem problem, const LowerOptions& options) {
  switch (problem.equation) {
    case Equation::heat:
      return make_heat(std::move(problem), options);
    case Equation::schrodinger:
      return make_schrodinger(std::move(problem), options);
    case Equation::stencil:
      return make_stencil(std::move(problem), options);
    default:
      return make_yee(std::move(problem), options);
  }
}

}  // namespace

std::shared_ptr<const Model> lower(Problem problem, const LowerOptions& options) {
  if (problem.spectrum && problem.equation != Equation::maxwell) {
    throw problem.error("spectrum", "only `equation: maxwell` has a spectrum");
  }
  std::shared_ptr<Physics> physics = make_physics(std::move(problem), options);
  physics->finish();
  return physics;
}

}  // namespace lockstep
