// Quantities read off a few cells, by the same arithmetic from taps as from a state.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "equations/scheme.hpp"

namespace lockstep {

struct Term {
  static constexpr int signal = -1;

  Index index = 0;  // a cell, numbered from the left wall; or a signal
  int field = 0;    // or `signal`
  double weight = 1;
};

// A weighted sum.
using Form = std::vector<Term>;

// Adds `weight` times `form` to `sum`.
void add_to(Form& sum, const Form& form, double weight);

// A weighted sum plus products of two such.
struct Gauge {
  Form sum;
  std::vector<std::pair<Form, Form>> products = {};
};

// A set of gauges, and the taps and signals that they read.
class Readout {
 public:
  Readout() = default;
  // `cells` are the scheme's, numbered from the left wall.
  Readout(Range cells, bool periodic) : cells_(cells), periodic_(periodic) {}

  // Returns the gauge's number.
  int add(Gauge gauge);

  const std::vector<Tap>& taps() const { return taps_; }
  const std::vector<int>& signals() const { return signals_; }
  // From one value for each of taps() and of signals().
  double read(int gauge, const double* taps, const double* signals) const;

 private:
  void resolve(Form& form);

  Range cells_;
  bool periodic_ = false;
  std::vector<Gauge> gauges_;  // their terms index taps_ and signals_
  std::vector<Tap> taps_;
  std::vector<int> signals_;
  std::map<std::pair<Index, int>, Index> slots_;
};

}  // namespace lockstep
