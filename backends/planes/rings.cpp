#include "backends/planes/rings.hpp"

#include <utility>

namespace lockstep::planes {
namespace {

// For each version, how a stage that writes it uses its ring.
std::vector<RingUse> rings_of(const std::vector<Schedule::Version>& versions, bool in_place) {
  std::vector<RingUse> uses(versions.size());
  std::vector<std::size_t> firsts(versions.size());  // the first version in each one's ring
  for (std::size_t v = 0; v < versions.size(); ++v) {
    const Schedule::Version& version = versions[v];
    uses[v] = {0, 1, 0, version.complete ? version.field : -1, version.zone};
    firsts[v] = v;
    if (version.corrects || (in_place && version.replaces >= 0)) {
      const std::size_t old = to_size(version.replaces);
      firsts[v] = firsts[old];
      uses[v].shift =
          uses[old].shift + version.lag - versions[old].lag - (versions[old].planes - 1);
    }
    uses[firsts[v]].slots += version.planes - 1;
  }
  int taken = 0;
  for (const bool dense : {true, false}) {
    for (std::size_t v = 0; v < versions.size(); ++v) {
      if ((versions[v].zone < 0) != dense) continue;
      const RingUse first = uses[firsts[v]];
      uses[v].slots = first.slots;
      uses[v].first_slot =
          firsts[v] == v ? std::exchange(taken, taken + first.slots) : first.first_slot;
    }
  }
  return uses;
}

}  // namespace

RingTables::RingTables(const UpdateProgram& program, const Schedule& schedule, bool in_place) {
  const std::vector<RingUse> uses = rings_of(schedule.versions, in_place);
  for (const RingUse& ring : uses) slots = greater(slots, ring.first_slot + ring.slots);
  const auto use = [&](int version, int shift) {
    RingUse& ring = rings.emplace_back(uses[to_size(version)]);
    ring.shift = static_cast<int>(wrap(ring.shift + shift, ring.slots));
  };
  for (const Schedule::Stage& stage : schedule.stages) {
    const auto read_begin = static_cast<int>(rings.size());
    if (stage.stage >= 0) {
      const std::vector<Line> lines = lines_of(program.stages[to_size(stage.stage)]);
      for (std::size_t k = 0; k < lines.size(); ++k) use(stage.reads[k], lines[k].shift);
    }
    const auto write_begin = static_cast<int>(rings.size());
    for (const int version : stage.writes) use(version, 0);
    const int zone = stage.stage >= 0 ? program.stages[to_size(stage.stage)].zone : -1;
    sweeps.push_back({stage.step, stage.stage, zone, stage.lag, stage.margins, read_begin,
                      write_begin, static_cast<int>(rings.size())});
  }
}

}  // namespace lockstep::planes
