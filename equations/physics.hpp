// The built-in updates of two and three dimensions.
//
// As in one dimension, a cell whose fields and coefficients are all +0 stays +0, and that is how
// kernels treat the cells beyond a wall.
#pragma once

#include <vector>

#include "equations/update.hpp"

namespace lockstep {

// Heat has the field u. Its coefficients are, for each axis, the Fourier numbers towards the next
// and the previous cell, and then, if it is `lossy`, the rise in a step.
//
// The others use Yee's scheme, whose numbers YeeLayout gives.
Update make_update(const Physics& physics);

// A component changes by a gain times the difference of another along an axis.
struct Coupling {
  int component, axis;
  int sign;  // that of the gain
};

struct Component {
  const char* name;
  unsigned on_faces;  // bit a is set if it lies on its cell's first face along axis a
  std::vector<Coupling> couplings;
  bool leads;  // E and p do. H and v are half a step behind them, and each step takes those first.

  bool is_on_face(int axis) const { return (on_faces >> axis & 1) != 0; }
};

// The leading ones come first.
std::vector<Component> components_of(Physics::Kind kind, int axes);

// Where the fields and the coefficients of Yee's scheme lie.
//
// The fields are the components; the memory of each coupling, by axis, if it is `absorbing`; and
// for each leading component and each pole, the current and the polarisation. The profiles are, for
// each axis, the share of the memory that a step keeps and the share of a difference that it takes
// up: at the centres, and then on the faces.
//
// The coefficients begin with a gain for each coupling.
struct YeeLayout {
  explicit YeeLayout(const Physics& physics);

  int pole_field(int component, int pole) const {
    return first_pole_field + 2 * (component * poles + pole);
  }

  int poles;
  int first_pole_field, fields;
  int kept;  // if it is `lossy`: the share of each component that a step keeps
  // For each leading component and each pole: the share of the current that is kept, its drive and
  // its restoring.
  int pole_coefficients;
  // With a `tensor`: 0 in a cut cell and otherwise 1; a factor for the differences along each axis;
  // and for each component of E, each end of its edge and each other component, the weight of the
  // curls of H on that one's two edges there.
  int cut, coefficients;
};

// Those whose kernels are compiled with Lockstep. Any other is compiled or interpreted while the
// program runs, as a user's is.
const std::vector<Physics>& physics_compiled_ahead();

}  // namespace lockstep
