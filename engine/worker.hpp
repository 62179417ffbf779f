// A thread that does tasks in order.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "base/range.hpp"

namespace lockstep {

// Once a task throws, the rest are dropped, and every later call throws the same.
class Worker {
 public:
  using Ticket = Index;  // 0 stands for a task that is already done

  Worker() = default;
  // Finishes the tasks first.
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  Ticket post(std::function<void()> task);
  void wait(Ticket ticket);
  void drain() { wait(posted_); }

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  Ticket posted_ = 0;
  Ticket done_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::thread thread_{[this] { work(); }};
};

}  // namespace lockstep
