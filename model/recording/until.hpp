// Decides, from the state at each check, whether `until` is met.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/physics/physics.hpp"

namespace lockstep {

class Until {
 public:
  explicit Until(const Physics& physics);

  // Whether the step is a check, or the start, that has not been seen yet. If so, show it.
  bool wants(Index step) const;
  void look(const View& view, Range cells);
  void conclude(Index step, double energy);

  bool settled() const;
  // Whether the sources have ended and `energy` is at most this share of its peak.
  bool has_decayed(Index step, double energy, double share) const;
  double share_of_peak(double energy) const;
  std::vector<std::string> warnings(Index last_step) const;
  std::vector<std::string> notes() const;

  static constexpr std::size_t least_memory = 7;
  static Index memory_size(const Physics& physics);
  void save(std::vector<double>& memory) const;
  void recall(std::span<const double> memory);

 private:
  bool sources_have_ended(Index step, double share) const;

  // All doubles, since that is what a checkpoint holds.
  struct Seen {
    double step = -1;
    double lowest = infinity;
    double highest = -infinity;
    double peak = 0;
    double unsteadiness = infinity;
    double energy = infinity;
    double watched = 0;  // how many values follow in memory
  };
  static_assert(sizeof(Seen) == least_memory * sizeof(double));

  const Physics& physics_;
  const UntilPlan& plan_;
  Index stride_;  // between the cells whose change is watched
  Seen seen_;
  std::vector<double> watched_;
  double change_ = 0;
  mutable std::optional<Index> quiet_from_;
};

}  // namespace lockstep
