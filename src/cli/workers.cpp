#include "cli/workers.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "cli/errors.hpp"
#include "cli/progress_bar.hpp"

namespace restride::cli {

int available_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void for_each_in_parallel(int64_t count, int threads, const char* label,
                          const std::function<void(int64_t)>& work) {
  std::atomic<int64_t> next{0};
  std::atomic<int64_t> done{0};
  std::mutex error_mutex;
  std::exception_ptr error;
  int64_t failed = count;
  const auto work_until_done = [&] {
    for (int64_t i = next++; i < count; i = next++) {
      try {
        work(i);
        ++done;
      } catch (...) {
        next = count;
        const std::lock_guard lock(error_mutex);
        if (i < failed) error = std::current_exception();
        failed = std::min(failed, i);
      }
    }
  };

  ProgressBar bar(label);
  std::vector<std::future<void>> workers;
  workers.reserve(static_cast<std::size_t>(threads));
  try {
    while (count > 1 && static_cast<int64_t>(workers.size()) < std::min<int64_t>(threads, count))
      workers.push_back(std::async(std::launch::async, work_until_done));
  } catch (const std::system_error&) {
    // There is no room for another thread's stack. Those that have started do all the work.
  }
  if (workers.empty()) work_until_done();
  for (const auto& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout)
      bar.show(done, count);
  }
  if (error) std::rethrow_exception(error);
}

void run_in_parallel(const Plan& plan, const void* src, void* dst, int threads, const char* label) {
  // More parts than threads, so that progress shows and one slow page holds up little.
  const int parts = std::min(plan.max_parts(), std::max(256, threads));
  for_each_in_parallel(parts, threads, label, [&](int64_t part) {
    require(plan.run_part(src, dst, static_cast<int>(part), parts));
  });
}

}  // namespace restride::cli
