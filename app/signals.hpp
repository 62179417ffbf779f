// SIGINT and SIGTERM, turned into a request to stop.
#pragma once

#include "base/error.hpp"

namespace lockstep {

enum class Phase {
  setting_up,  // there is nothing to save, so the process ends if this lasts another second
  stepping,
};

// Drivers set handlers of their own as they load, so call it again after that.
void catch_stop_signals(Phase phase = Phase::stepping);
bool stop_requested();
// 128 plus the signal's number.
ExitStatus stop_status();

}  // namespace lockstep
