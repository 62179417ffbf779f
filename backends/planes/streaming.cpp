#include "backends/planes/streaming.hpp"

#include <fmt/format.h>

#include <utility>

#include "backends/planes/streaming_stages.hpp"

namespace lockstep::planes {

int shared_values_of(const Update& update, const StreamingShape& shape) {
  return StreamingStages(update.program(), shape).shared_values();
}

std::string print_streaming_kernel(const Update& update, const StreamingShape& shape) {
  const StreamingStages stages(update.program(), shape);
  const int lag = stages.lag();
  const bool has_zones = !update.program().zones.empty();
  std::string declarations = stages.declarations(), arrivals, loads, prefetches, shifts, resets;
  if (has_zones) {
    declarations +=
        "ZoneMemory memory;\nconst ThreadZones own_zones = zones_of_thread(args, &own, &memory);\n";
  }
  // These are kept for each plane that a stage is in, by how far that follows the loading.
  const char* zones = has_zones ? "facts.zones & own_zones.met" : "0";
  for (const auto& [name, fact] : {std::pair("map", "facts.map"), std::pair("zones", zones)}) {
    for (int age = lag; age >= 0; --age) {
      declarations += fmt::format("int {}{} = 0;\n", name, age);
      resets += fmt::format("{}{} = {};\n", name, age, fact);
      shifts += age > 0 ? fmt::format("{0}{1} = {0}{2};\n", name, age, age - 1)
                        : fmt::format("{}0 = {};\n", name, fact);
    }
  }
  for (int f = 0; f < shape_of(update).dense(); ++f) {
    declarations += fmt::format("real next{}[CELLS];\n", f);
    for (int cell = 0; cell < shape.rows * shape.columns; ++cell)
      arrivals += fmt::format("v{0}_0[{1}] = next{0}[{1}];\n", f, cell);
    loads += fmt::format("load_plane(args, &own, {0}, &facts, next{0});\n", f);
    // In 2D, a plane's steps take less time than memory needs to answer.
    if (shape.warps == 1)
      prefetches += fmt::format("prefetch_plane(args, &own, {}, &facts, 2);\n", f);
  }
  const auto through_alike = [&](Loop loop) {
    return fmt::format(
        "LOCKSTEP_UNROLL_BY(1)\nfor (; facts.alike > 0; ++lead) {{\n{}"
        "if (--facts.alike > 0) facts.in += plane_size(args);\n{}{}{}}}\n",
        arrivals, loads, prefetches, stages.print(loop));
  };
  // The uniform loop is apart, and loads nothing but the planes. Beside other loads, NVIDIA's
  // compiler makes the arithmetic wait for the next plane, which can halve the speed.
  // Each warp of a block chooses its own loop, so all must have the same barriers for a plane.
  return fmt::format(R"(
LOCKSTEP_INLINE void stream_tile(const PlaneArguments* args, int tile, SHARED real* shared) {{
const ThreadCells own = cells_of_thread(args, tile);
ThreadCopy copy;
copy.own = own;
find_sources_and_taps(args, &copy);
{declarations}PlaneFacts facts = facts_of(args, &own, 0);
{loads}int row = facts.row, zones = facts.zones;
map0 = facts.map;
// From these planes on, all stages have the same coefficients and zones, and none has a source or a
// tap.
int settled = 0, quiet = 0;
LOCKSTEP_UNROLL_BY(1)
for (int lead = 0; lead < own.read_end;) {{
if (facts.row == SOURCE_OR_TAP) quiet = lead + {lag} + 1;
if (facts.row != row || facts.zones != zones || (row < 0 && facts.map != map0)) settled = lead + {lag};
row = facts.row;
zones = facts.zones;
if (lead >= greater(settled, quiet) && args->launch.steps == DEPTH) {{
const CommonRow common = common_row_of(args, &own, &facts);
if (common.has_few) {{
const CoefficientRow held = *common.row;
zones0 = {zones};
if (common.has_none && (SHUFFLES ? zones0 : zones) == 0) {{
{uniform}}} else {{
GLOBAL const unsigned* entries = entries_of(args, facts.map);
const unsigned exceptions = common.exceptions;
{patched}}}
{resets}facts = facts_of(args, &own, lead);
{loads}continue;
}}
settled = lead + facts.alike;
}}
{shifts}{arrivals}move_on(args, &own, lead + 1, &facts);
{loads}{prefetches}{mapped}++lead;
}}
}}
)",
                     fmt::arg("declarations", declarations), fmt::arg("arrivals", arrivals),
                     fmt::arg("loads", loads), fmt::arg("prefetches", prefetches),
                     fmt::arg("lag", lag), fmt::arg("shifts", shifts), fmt::arg("resets", resets),
                     fmt::arg("zones", zones), fmt::arg("uniform", through_alike(Loop::uniform)),
                     fmt::arg("patched", through_alike(Loop::patched)),
                     fmt::arg("mapped", stages.print(Loop::mapped)));
}

}  // namespace lockstep::planes
