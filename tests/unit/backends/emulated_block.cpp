#include "emulated_block.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

namespace lockstep {
namespace {

constexpr int lanes_of_warp = 32;
constexpr int at_barrier = -1, at_end = -2;

class Block final : public EmulatedBlock {
 public:
  Block(int threads, std::function<void(Block*)> body) : body_(std::move(body)), threads_(threads) {
    constexpr std::size_t stack_bytes = 1 << 17;
    static std::vector<char> stacks(512 * stack_bytes);
    char* stack = stacks.data();
    for (Thread& thread : threads_) {
      getcontext(&thread.context);
      thread.context.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = stack_bytes};
      stack += stack_bytes;
      makecontext(&thread.context, start, 0);
    }
  }

  void run() {
    running = this;
    const int warps = static_cast<int>(threads_.size()) / lanes_of_warp;
    for (int turn = 0; threads_.front().place != at_end; ++turn) {
      for (int k = 0; k < warps; ++k) run_to_barrier(turn % 3 == 0 ? warps - 1 - k : k);
      require_together(threads_, "the warps of a block differ in their barriers");
    }
  }

  int rank() const override { return rank_; }
  void barrier() override { pause(at_barrier, 0); }
  bool vote(bool holds, int line) override {
    pause(line, holds);
    return std::ranges::count(offered_, 0) == 0;
  }
  double from_lane(double value, int lanes, int line) override {
    pause(line, value);
    const int lane = rank_ % lanes_of_warp + lanes;
    return 0 <= lane && lane < lanes_of_warp ? offered_[lane] : value;
  }

 private:
  struct Thread {
    ucontext_t context;
    int place = 0;  // where it waits: at a line, a barrier or the end
    double value = 0;
  };

  static void start() {
    running->body_(running);
    running->pause(at_end, 0);
  }

  static void require_together(std::span<const Thread> threads, const char* fault) {
    for (const Thread& thread : threads) {
      if (thread.place != threads.front().place) throw std::runtime_error(fault);
    }
  }

  void pause(int place, double value) {
    Thread& own = threads_[rank_];
    own.place = place;
    own.value = value;
    swapcontext(&own.context, &scheduler_);
  }

  void run_to_barrier(int warp) {
    const int first = warp * lanes_of_warp;
    const auto lanes = std::span(threads_).subspan(first, lanes_of_warp);
    do {
      for (rank_ = first; rank_ < first + lanes_of_warp; ++rank_)
        swapcontext(&scheduler_, &threads_[rank_].context);
      require_together(lanes, "the lanes of a warp parted ways");
      std::ranges::transform(lanes, offered_.begin(), &Thread::value);
    } while (lanes.front().place > 0);
  }

  static inline Block* running = nullptr;
  std::function<void(Block*)> body_;
  std::vector<Thread> threads_;
  ucontext_t scheduler_{};
  int rank_ = 0;
  std::array<double, lanes_of_warp> offered_{};  // by the lanes of the running warp
};

}  // namespace

void run_block(EmulatedKernel* kernel, const void* arguments, int tile, int threads, void* shared) {
  Block(threads, [&](Block* block) { kernel(block, arguments, tile, shared); }).run();
}

}  // namespace lockstep
