#include "engine/ranks.hpp"

#include <cstdlib>

#include "base/module.hpp"

namespace lockstep {
namespace {

class Solo final : public Ranks {
 public:
  void exchange(std::span<const Message> /*sends*/,
                std::span<const Message> /*receives*/) override {}
  void maximise(std::span<double> /*values*/) override {}
  void finish() override {}
  void report(const Error& /*error*/) override {}
  void abort(ExitStatus /*status*/) override {}
};

bool launched_with_others() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* size = std::getenv(name)) return std::atoi(size) > 1;
  }
  return std::getenv("PMIX_RANK") != nullptr;
}

}  // namespace

Ranks& solo() {
  static Solo ranks;
  return ranks;
}

Ranks& join_ranks() {
  if (!launched_with_others()) return solo();
  return *reinterpret_cast<RanksEntry*>(load_module_symbol("mpi", ranks_entry_name))();
}

}  // namespace lockstep
