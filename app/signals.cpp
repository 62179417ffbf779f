#include "app/signals.hpp"

#include <atomic>
#include <csignal>

namespace lockstep {
namespace {

std::atomic<int> received{0};

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int number) { received = number; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

bool stop_requested() { return received != 0; }

// Where the signal went to another rank, it was most likely a scheduler's SIGTERM.
ExitStatus stop_status() {
  return static_cast<ExitStatus>(128 + (received != 0 ? received.load() : SIGTERM));
}

}  // namespace lockstep
