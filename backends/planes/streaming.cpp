#include "backends/planes/streaming.hpp"

#include <fmt/format.h>

#include <utility>

#include "backends/planes/streaming_stages.hpp"

namespace lockstep::planes {
namespace {

// The confined fields of one zone, which follow each other.
struct ZoneFields {
  int zone, first, end;
};

std::vector<ZoneFields> fields_by_zone(const UpdateProgram& program) {
  std::vector<ZoneFields> zones;
  for (int field = program.shape.dense(); field < program.shape.fields; ++field) {
    const int zone = program.zone_of_field(field);
    if (zones.empty() || zones.back().zone != zone) zones.push_back({zone, field, field});
    ++zones.back().end;
  }
  return zones;
}

class KernelPrinter {
 public:
  KernelPrinter(const UpdateProgram& program, const StreamingShape& shape)
      : program_(program), shape_(shape) {}

  std::string print() const;

 private:
  // Joins `pattern` with each number from `first` to before `end` in place of {0}.
  static std::string repeat(int first, int end, std::string_view pattern) {
    std::string text;
    for (int number = first; number < end; ++number)
      text += fmt::format(fmt::runtime(pattern), number);
    return text;
  }
  std::string for_fields(std::string_view pattern) const {
    return repeat(0, program_.shape.dense(), pattern);
  }
  std::string loads() const {
    return for_fields("load_plane(args, &own, {0}, &facts, next{0});\n");
  }
  std::string arrivals() const { return for_fields("FOR_CELLS v{0}_0[cell] = next{0}[cell];\n"); }
  std::string prefetches(int ahead) const {
    return for_fields(fmt::format("prefetch_plane(args, &own, {{0}}, &facts, {});\n", ahead));
  }
  // What follows a settled loop. None of this takes registers in the loop.
  std::string resets() const {
    return repeat(0, lag_ + 1, "map{0} = facts.map;\nzones{0} = active;\n") +
           "settled = quiet = 0;\nfacts = facts_of(args, &own, lead);\ncontinue;\n";
  }
  std::string for_zones(const char* function, const std::string& zones) const;
  std::string settled_loop(Loop loop, const std::string& before = "",
                           const std::string& after = "") const;
  std::string absorber_loop(const ZoneFields& fields) const;

  const UpdateProgram& program_;
  StreamingShape shape_;
  StreamingStages stages_{program_, shape_};
  int lag_ = stages_.lag();
};

// Calls a function of thread_zones.hpp for the fields of each zone that has a bit in `zones`.
std::string KernelPrinter::for_zones(const char* function, const std::string& zones) const {
  std::string text;
  for (const auto& [zone, first, end] : fields_by_zone(program_)) {
    text += fmt::format("if (({}) & {}) {}(args, &own, &own_zones, &memory, {}, lead, {}, {});\n",
                        zones, 1 << zone, function, zone, first, end);
  }
  return text;
}

// Goes through the planes that are alike, with some code before and after the stages of each.
//
// Only a loop that loads nothing else takes the next plane into registers while it computes.
// NVIDIA's compiler makes any other load wait for that plane, so the other loops ask the cache for
// it.
std::string KernelPrinter::settled_loop(Loop loop, const std::string& before,
                                        const std::string& after) const {
  const bool loads_early = loop.holds_row && loop.zone < 0;
  const bool is_2d = shape_.warps == 1;
  const std::string row = "row_of(args, entries_of(args, facts.map)[own.place[{0}]]);\n";
  const std::string rows = loop.holds_row
                               ? repeat(0, 1, "const CoefficientRow held = *" + row)
                               : repeat(0, shape_.rows * shape_.columns,
                                        "GLOBAL const CoefficientRow* const row{0} = " + row);
  // In 2D, a plane's steps take less time than memory needs to answer.
  const std::string asking = is_2d ? prefetches(2) : loads_early ? "" : prefetches(0);
  // Two planes a turn save moves between registers, but only the smallest updates have the room.
  const int planes = is_2d && program_.shape.fields == 1 ? 2 : 1;
  return fmt::format(
      "{}LOCKSTEP_UNROLL_BY({})\nfor (; facts.alike > 0; ++lead) {{\n{}{}"
      "if (--facts.alike > 0) facts.in += plane_size(args);\n{}{}{}{}{}{}}}\n",
      rows, planes, before, arrivals(), loads_early ? loads() : "", asking, stages_.print(loop),
      after, loads_early ? "" : loads(), stages_.ending());
}

// For an absorber across y or z, where no other zone meets it. The ring of its fields moves into
// registers for the time of the loop.
std::string KernelPrinter::absorber_loop(const ZoneFields& fields) const {
  const int zone = fields.zone;
  // A thread's cells differ at a wall, unless it is across z, since they lie in one column.
  const Loop loop{.settled = true, .holds_row = zone == z_zone, .zone = zone};
  std::string enter, load, store, age, leave;
  for (int field = fields.first; field < fields.end; ++field) {
    enter += repeat(0, lag_ + 1, fmt::format("CellValues z{}_{{0}} = {{{{{{{{0}}}}}}}};\n", field));
    enter += repeat(
        1, lag_ + 1,
        fmt::format("if (lead >= {{0}}) z{0}_{{0}} = *kept_values(&memory, {0}, lead - {{0}});\n",
                    field));
    leave += repeat(1, lag_ + 1,
                    fmt::format("*kept_values(&memory, {0}, lead - {{0}}) = z{0}_{{0}};\n", field));
    load += fmt::format("z{0}_0 = load_confined(args, &cells, {0}, lead + to_rank_in);\n", field);
    store += fmt::format(
        "if (lead - {1} >= own.begin) store_confined(args, &cells, own.written, {0}, lead + "
        "to_rank_out, z{0}_{1});\n",
        field, lag_);
    for (int older = lag_; older > 0; --older)
      age += fmt::format("z{0}_{1} = z{0}_{2};\n", field, older, older - 1);
  }
  const int profiles = program_.shape.fields + absorber_profiles * zone;
  enter += repeat(profiles, profiles + absorber_profiles,
                  loop.holds_row
                      ? "const CellValues z{0} = column_profile(&memory, {0}, cells.inside);\n"
                      : "const CellValues z{0} = profile_values(&memory, {0}, 0);\n");
  // Registers are scarce, so a plane is loaded as late as it can be.
  const bool at_once = stages_.first_lag() == 0;
  return fmt::format(
      R"(else if (active == {bit}{uniform}) {{
const ZoneCells cells = cells_in_zone(&own_zones, &memory, {zone}, {first});
const int first_out = greater(lead - {lag}, own.begin);
const int to_rank_in = rank_of_plane(args, &own, {zone}, lead) - lead;
const int to_rank_out = rank_of_plane(args, &own, {zone}, first_out) - first_out - {lag};
{enter}{loop}{leave}{resets}}}
)",
      fmt::arg("bit", 1 << zone),
      fmt::arg("uniform", loop.holds_row ? " && is_uniform(args, &own, &facts)" : ""),
      fmt::arg("zone", zone), fmt::arg("first", fields.first), fmt::arg("resets", resets()),
      fmt::arg("lag", lag_), fmt::arg("enter", enter), fmt::arg("leave", leave),
      fmt::arg("loop",
               settled_loop(loop, at_once ? load : "", store + (at_once ? "" : load) + age)));
}

std::string KernelPrinter::print() const {
  std::string declarations = stages_.declarations() + for_fields("real next{0}[CELLS];\n"), shifts;
  if (!program_.zones.empty()) {
    declarations +=
        "ZoneMemory memory;\nconst ThreadZones own_zones = zones_of_thread(args, &own, &memory);\n";
  }
  // These are kept for each plane that a stage is in, by how far that follows the loading.
  const char* zones = program_.zones.empty() ? "0" : "facts.zones & own_zones.met";
  for (const auto& [name, fact] : {std::pair("map", "facts.map"), std::pair("zones", zones)}) {
    for (int age = lag_; age >= 0; --age) {
      declarations += fmt::format("int {}{} = 0;\n", name, age);
      shifts += age > 0 ? fmt::format("{0}{1} = {0}{2};\n", name, age, age - 1)
                        : fmt::format("{}0 = {};\n", name, fact);
    }
  }
  std::string absorber_loops;
  for (const ZoneFields& fields : fields_by_zone(program_)) {
    if (fields.zone == y_zone || fields.zone == z_zone) absorber_loops += absorber_loop(fields);
  }
  // Each warp of a block chooses its own loop, so all must have the same barriers for a plane.
  return fmt::format(
      R"(
LOCKSTEP_INLINE void stream_tile(const PlaneArguments* args, int tile, SHARED real* shared) {{
const ThreadCells own = cells_of_thread(args, tile);
ThreadCopy copy;
find_sources_and_taps(args, &own, &copy);
{declarations}PlaneFacts facts = facts_of(args, &own, 0);
int row = facts.row, zones = facts.zones;
map0 = facts.map;
// From these planes on, all stages have the same coefficients and zones, and none has a source or a
// tap.
int settled = 0, quiet = 0;
LOCKSTEP_UNROLL_BY(1)
for (int lead = 0; lead < own.read_end;) {{
{loads}if (facts.row == SOURCE_OR_TAP) quiet = lead + {lag} + 1;
if (facts.row != row || facts.zones != zones || (row < 0 && facts.map != map0)) settled = lead + {lag};
row = facts.row;
zones = facts.zones;
if (lead >= greater(settled, quiet) && args->launch.steps == DEPTH) {{
const int active = SHUFFLES ? {zones} : zones;
if (active == 0 && is_uniform(args, &own, &facts)) {{
{uniform}{resets}}}
{absorber_loops}settled = lead + facts.alike;
}}
{shifts}{fill_rings}move_on(args, &own, lead + 1, &facts);
{prefetches}if (facts.map != map0) prefetch_map(args, &own, facts.map);
{arrivals}{mapped}{drain_rings}{ending}++lead;
}}
}}
)",
      fmt::arg("declarations", declarations), fmt::arg("arrivals", arrivals()),
      fmt::arg("loads", loads()), fmt::arg("prefetches", prefetches(0)),
      fmt::arg("fill_rings", for_zones("fill_ring", "zones0")),
      fmt::arg("drain_rings", for_zones("drain_ring", repeat(0, lag_ + 1, "zones{0} | ") + "0")),
      fmt::arg("lag", lag_), fmt::arg("shifts", shifts), fmt::arg("ending", stages_.ending()),
      fmt::arg("resets", resets()), fmt::arg("zones", zones),
      fmt::arg("absorber_loops", absorber_loops),
      fmt::arg("uniform", settled_loop({.settled = true, .holds_row = true})),
      fmt::arg("mapped", stages_.print({})));
}

}  // namespace

int shared_values_of(const Update& update, const StreamingShape& shape) {
  return StreamingStages(update.program(), shape).shared_values();
}

std::string print_streaming_kernel(const Update& update, const StreamingShape& shape) {
  return KernelPrinter(update.program(), shape).print();
}

}  // namespace lockstep::planes
