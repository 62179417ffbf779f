// A simulation into an HDF5 file.
#pragma once

#include "app/config/config.hpp"
#include "app/output/result_writer.hpp"
#include "engine/simulation.hpp"

namespace lockstep {

struct StoredRun {
  const Config& config;
  const Schedule& schedule;
  std::string backend;
  const Machine& machine;
  const OutputClaim* claim;  // null on other ranks than 0
  const ResumePoint* resumed = nullptr;
  bool show_progress = false;

  // A stop signal ends it with a checkpoint. If it throws, the partial file keeps what is good.
  RunOutcome carry_out() const;
};

WriteOptions write_options(const Config& config, const Schedule& schedule, bool resumed);

}  // namespace lockstep
