// A Problem lowered onto a grid.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "equations/scheme.hpp"
#include "model/problem.hpp"
#include "model/timeline.hpp"

namespace lockstep {

// The stated domain. Its cell i is the scheme's cell i + offset.
struct Grid {
  Index cells = 0;
  double origin = 0;
  double spacing = 0;
  Index offset = 0;

  double centre(Index i) const { return origin + (static_cast<double>(i) + 0.5) * spacing; }
  double face(Index i) const { return origin + static_cast<double>(i) * spacing; }
  friend bool operator==(const Grid&, const Grid&) = default;
};

// A spectrum's vacuum wavelengths, evenly spaced.
struct Band {
  double from = 0;
  double to = 0;
  Index points = 0;

  double wavelength(Index i) const;
  friend bool operator==(const Band&, const Band&) = default;
};

// Immutable; every method is thread-safe.
class Model {
 public:
  virtual ~Model() = default;

  virtual const Problem& problem() const = 0;
  virtual const Scheme& scheme() const = 0;
  virtual const Grid& grid() const = 0;
  virtual const Timeline& timeline() const = 0;

  // The largest stable dt (infinite for `stencil`), and the layer, wall or pole that sets it.
  virtual double dt_limit() const = 0;
  virtual std::string dt_limit_cause() const = 0;
  // What is known to be doubtful before stepping.
  virtual std::vector<std::string> warnings() const = 0;

  // The state at step 0 of a range within the scheme's cells, as [field][cell]. A cell's values do
  // not depend on the range asked for. Throws InputError if one is not finite.
  virtual void initial(Range cells, std::span<double> fields) const = 0;
  // The scheme's signals for a range of steps, as [step][signal]. Throws RunError, with the step
  // and the source or wall, if one is not finite.
  virtual void signals(Range steps, std::span<double> values) const = 0;
};

struct LowerOptions {
  std::optional<Cadence> resumed;  // if set, overrides what the problem says of dt and cadences
  bool summarised = true;          // false saves the work that only Recorder::notes needs
};

// Throws InputError if the problem makes no sense or is unstable.
std::shared_ptr<const Model> lower(Problem problem, const LowerOptions& options = {});

}  // namespace lockstep
