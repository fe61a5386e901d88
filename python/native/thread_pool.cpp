#include "thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

#ifndef _WIN32
#include <pthread.h>
#include <sched.h>
#endif

namespace restride::python {
namespace {

// Waking a thread takes about this long, so a helper looks for more work for as long before it
// sleeps.
constexpr std::chrono::microseconds patience{100};

// Parts are claimed, not assigned. So the caller never waits for a helper to wake or to start: it
// does that helper's part itself.
class ThreadPool {
 public:
  // False if another call has the pool.
  bool try_to_run(int parts, Task task) {
    const std::unique_lock turn(turn_, std::try_to_lock);
    if (!turn) return false;
    start_helpers(parts - 1);
    task_ = &task;
    unfinished_ = parts;
    unclaimed_ = parts;
    wake_helpers(parts - 1);
    while (do_a_part()) continue;
    while (unfinished_ != 0) std::this_thread::yield();
    return true;
  }

 private:
  void start_helpers(int wanted) try {
    for (; helpers_ < wanted; ++helpers_) std::thread([this] { help(); }).detach();
  } catch (const std::system_error&) {
    // The process may have no more threads, and those that it has will do all the parts.
  }

  void wake_helpers(int wanted) {
    const std::lock_guard lock(sleep_);
    const int awake = helpers_ - sleepers_;
    for (int i = awake; i < std::min(wanted, helpers_); ++i) work_has_come_.notify_one();
  }

  bool do_a_part() {
    int left = unclaimed_;
    while (left != 0 && !unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    if (left == 0) return false;
    // The call cannot return before this part is finished, so its task is still there.
    (*task_)(left - 1);
    --unfinished_;
    return true;
  }

  [[noreturn]] void help() {
    using Clock = std::chrono::steady_clock;
    for (;;) {
      for (auto bedtime = Clock::now() + patience; Clock::now() < bedtime;) {
        if (do_a_part()) bedtime = Clock::now() + patience;
        std::this_thread::yield();
      }
      std::unique_lock lock(sleep_);
      ++sleepers_;
      if (unclaimed_ == 0) work_has_come_.wait(lock);
      --sleepers_;
    }
  }

  std::mutex turn_;  // Held by the call that has the pool.
  int helpers_ = 0;
  const Task* task_ = nullptr;
  std::atomic<int> unclaimed_{0};
  std::atomic<int> unfinished_{0};

  std::mutex sleep_;
  std::condition_variable work_has_come_;
  int sleepers_ = 0;
};

// A pool is never destroyed, since its helpers never end. A child of fork() inherits one that has
// no threads and whose locks may be held, so it abandons that for a new one.
ThreadPool* pool = new ThreadPool;
#ifndef _WIN32
[[maybe_unused]] const int renews_pool_in_children =
    pthread_atfork(nullptr, nullptr, [] { pool = new ThreadPool; });
#endif

}  // namespace

void PoolExecutor::parallel_for(int parts, Task task) const {
  if (pool->try_to_run(parts, task)) return;
  for (int part = 0; part < parts; ++part) task(part);
}

int count_usable_cpus() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace restride::python
