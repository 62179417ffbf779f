// The processes that share a run. Rank 0 alone writes files and speaks to the user.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "base/error.hpp"

namespace lockstep {

struct Message {
  int peer = 0;
  std::span<std::byte> data;
};

// Only the main thread may use it. On rank 0, a call that waits throws the Error of any rank that
// has failed, so that one message ends all.
class Ranks {
 public:
  virtual ~Ranks() = default;

  int rank = 0;
  int size = 1;
  int local_rank = 0;  // among the ranks of this machine
  int local_size = 1;

  bool is_root() const { return rank == 0; }

  // Returns when all have arrived. Messages between two ranks keep their order.
  virtual void exchange(std::span<const Message> sends, std::span<const Message> receives) = 0;
  // Replaces each value by its largest over all ranks.
  virtual void maximise(std::span<double> values) = 0;

  // Every rank calls this when all went well.
  virtual void finish() = 0;
  // On another rank than 0: hands the error to rank 0, and returns only if that does not answer.
  virtual void report(const Error& error) = 0;
  // Ends all ranks, if there are others.
  virtual void abort(ExitStatus status) = 0;

  void send(int peer, std::span<std::byte> data) {
    const Message message{peer, data};
    exchange({&message, 1}, {});
  }
  void receive(int peer, std::span<std::byte> data) {
    const Message message{peer, data};
    exchange({}, {&message, 1});
  }
  double maximum(double value) {
    maximise({&value, 1});
    return value;
  }
};

// This process alone.
Ranks& solo();

// The ranks that mpirun or srun started together, or else solo(). Call it once.
Ranks& join_ranks();

constexpr const char* ranks_entry_name = "lockstep_ranks_1";
using RanksEntry = Ranks*();

}  // namespace lockstep
