#include <utility>

#include "api/check_picture.hpp"
#include "api/outputs.hpp"
#include "api/run_parts.hpp"
#include "model/fit_checks.hpp"

namespace lockstep::api {

CheckResult check(const CheckRequest& request) {
  const Config& config = request.config;
  const RunPlan plan(config.study);
  const Model& model = plan.first();
  const Timeline& timeline = model.timeline;
  double memory = 0;
  for (const Variant& variant : plan.variants()) memory += variant.device_bytes;
  const std::vector<FittedMaterial> fits = distinct_fits(*model.problem);
  std::filesystem::path output = request.output.empty() ? config.output : request.output, picture;
  if (request.plot) {
    picture = is_picture(output) ? std::exchange(output, config.output)
                                 : std::filesystem::path(output).replace_extension(".check.png");
    draw_check(model, fits, {picture, request.force}, config.inputs);
  }
  return {.equation = name_of(model.problem->equation),
          .precision = name_of(model.scheme.precision),
          .sweep = plan.layout().sweep,
          .variants = plan.layout().variants,
          .axes = model.axes(),
          .dt = timeline.cadence.dt,
          .dt_limit = model.stability.estimate.value_or(model.stability.limit),
          .dt_limit_cause = model.stability.cause,
          .steps = timeline.steps,
          .frames = timeline.ending_at(timeline.steps).frames,
          .may_end_early = plan.may_end_early(),
          .memory_bytes = memory,
          .file_bytes = result_bytes(plan.layout(), write_options(config, plan, false)),
          .output = output,
          .tables = config.tables,
          .fits = fits,
          .picture = picture,
          .warnings = plan.warnings().lines()};
}

}  // namespace lockstep::api
