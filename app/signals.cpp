#include "app/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

namespace lockstep {
namespace {

std::atomic<int> received{0};
std::atomic<Phase> current_phase{Phase::stepping};

void on_stop_signal(int number) {
  if (received.exchange(number) == 0 && current_phase == Phase::setting_up) alarm(1);
}

void on_alarm(int /*number*/) {
  if (current_phase != Phase::setting_up) return;
  constexpr std::string_view text = "warning: interrupted while setting up; nothing was written\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
  _exit(static_cast<int>(stop_status()));
}

void handle(int number, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

}  // namespace

void catch_stop_signals(Phase phase) {
  current_phase = phase;
  if (phase == Phase::setting_up) handle(SIGALRM, on_alarm);
  for (const int number : {SIGINT, SIGTERM}) handle(number, on_stop_signal);
}

bool stop_requested() { return received != 0; }

// Where the signal went to another rank, it was most likely a scheduler's SIGTERM.
ExitStatus stop_status() {
  return static_cast<ExitStatus>(128 + (received != 0 ? received.load() : SIGTERM));
}

}  // namespace lockstep
