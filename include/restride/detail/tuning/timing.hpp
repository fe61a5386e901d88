// Times ways to run one conversion, on buffers of its own.
#pragma once

#include <chrono>
#include <cstring>
#include <memory>

#include "restride/detail/cpu/cpu_backend.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class Deadline {
 public:
  explicit Deadline(double seconds) : seconds_(seconds) {}

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  // Whether this fraction of the time has gone.
  bool has_passed(double fraction = 1) const { return elapsed() >= fraction * seconds_; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  double seconds_;
};

// It starts on a cache line, as most tensors do. Its pages have been touched.
class TrialBuffer {
 public:
  Status allocate(ByteRange span) {
    const std::size_t bytes = to_size(span.end - span.begin + line_bytes);
    memory_.reset(new (std::nothrow) Byte[bytes]);
    if (memory_ == nullptr)
      return fail(StatusCode::out_of_memory, "there is no memory for {} bytes to measure on",
                  {span.end - span.begin});
    std::memset(memory_.get(), 1, bytes);
    origin_ = memory_.get() + (line_bytes - bytes_past_line(memory_.get())) - span.begin;
    return {};
  }

  Byte* origin() const { return origin_; }

 private:
  std::unique_ptr<Byte[]> memory_;
  Byte* origin_ = nullptr;
};

// The seconds of one call. It makes enough to outlast the clock's grain, twice: the first series
// warms the caches.
template <class Run>
double time_calls(const Deadline& deadline, Run run) {
  constexpr double enough_seconds = 50e-6;
  bool is_warm = false;
  for (int calls = 1;;) {
    const double before = deadline.elapsed();
    for (int i = 0; i < calls; ++i) run();
    const double seconds = deadline.elapsed() - before;
    if (is_warm || deadline.has_passed()) return seconds / calls;
    is_warm = seconds > enough_seconds;
    if (!is_warm) calls *= 4;
  }
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
