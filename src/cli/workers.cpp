#include "cli/workers.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>

#include "cli/errors.hpp"

namespace restride::cli {
namespace {

using namespace std::chrono_literals;

class ProgressBar {
 public:
  explicit ProgressBar(const char* label) : label_(label) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_) std::cerr << "\r\033[K" << std::flush;
  }

  void show(int64_t done, int64_t total) {
    constexpr int64_t width = 30;
    if (!on_terminal_ || std::chrono::steady_clock::now() < start_ + 500ms) return;
    std::string bar(static_cast<std::size_t>(done * width / total), '#');
    bar.resize(width, '.');
    std::cerr << '\r' << label_ << " [" << bar << "] " << done * 100 / total << '%' << std::flush;
    drawn_ = true;
  }

 private:
  const char* label_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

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
    while (worker.wait_for(100ms) == std::future_status::timeout) bar.show(done, count);
  }
  if (error) std::rethrow_exception(error);
}

void run_in_parallel(const Plan& plan, const void* src, void* dst, int threads) {
  // More parts than threads, so that progress shows and one slow page holds up little.
  const int parts = std::min(plan.max_parts(), std::max(256, threads));
  for_each_in_parallel(parts, threads, "converting", [&](int64_t part) {
    require(plan.run_part(src, dst, static_cast<int>(part), parts));
  });
}

}  // namespace restride::cli
