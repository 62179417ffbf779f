#include "base/parallel.hpp"

#include <atomic>
#include <exception>
#include <mutex>

#include "base/host.hpp"

namespace lockstep {
namespace {

std::atomic<int> chosen_threads{0};
thread_local bool inside_loop = false;

}  // namespace

int thread_count() {
  static const int cores = usable_cores();
  const int chosen = chosen_threads.load();
  return chosen > 0 ? chosen : cores;
}

void set_thread_count(int threads) { chosen_threads = threads; }

void parallel_for(Index count, const std::function<void(Index)>& body) {
  const int threads = thread_count();
  if (count <= 1 || threads == 1 || inside_loop) {
    for (Index i = 0; i < count; ++i) body(i);
    return;
  }
  std::atomic<Index> first_failed{count};
  std::exception_ptr failure;
  std::mutex failure_mutex;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (Index i = 0; i < count; ++i) {
    if (i > first_failed.load(std::memory_order_relaxed)) continue;
    inside_loop = true;
    try {
      body(i);
    } catch (...) {
      const std::lock_guard lock(failure_mutex);
      if (i < first_failed) {
        first_failed = i;
        failure = std::current_exception();
      }
    }
    inside_loop = false;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lockstep
