// Times candidates against each other, on buffers of its own.
#pragma once

#include <chrono>
#include <memory>

#include "restride/detail/tuning/candidates.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class Contest {
 public:
  using Clock = std::chrono::steady_clock;

  Contest(const Conversion& conversion, const Executor& executor, double seconds)
      : conversion_(conversion),
        src_span_(span_of(conversion.from)),
        dst_span_(span_of(conversion.to)),
        executor_(executor),
        budget_seconds_(seconds) {}

  Status allocate() {
    for (const auto& [buffer, span] : {std::pair{&src_, src_span_}, std::pair{&dst_, dst_span_}}) {
      const std::size_t bytes = to_size(span.end - span.begin);
      buffer->reset(new (std::nothrow) Byte[bytes]);
      if (*buffer == nullptr)
        return fail(StatusCode::out_of_memory, "there is no memory for {} bytes to measure on",
                    {span.end - span.begin});
      std::memset(buffer->get(), 1, bytes);
    }
    start_ = Clock::now();
    return {};
  }

  // Half of the time goes to seeing each candidate once. In the rest the leaders take turns with
  // the estimate, which one of them must beat by more than a clock's noise.
  const Choice& winner(const std::vector<Candidate>& candidates) const {
    struct Score {
      const Candidate* candidate;
      double seconds;
    };
    std::vector<Score> scores;
    for (const Candidate& candidate : candidates) {
      if (scores.size() < 2 || elapsed() < budget_seconds_ / 2)
        scores.push_back({&candidate, time(candidate.prepared)});
    }

    const auto is_faster = [](const Score& a, const Score& b) { return a.seconds < b.seconds; };
    std::sort(scores.begin() + 1, scores.end(), is_faster);
    scores.resize(std::min<std::size_t>(scores.size(), 4));
    for (std::size_t turn = 0; turn < 15 * scores.size() && elapsed() < budget_seconds_; ++turn) {
      Score& score = scores[turn % scores.size()];
      score.seconds = std::min(score.seconds, time(score.candidate->prepared));
    }
    scores[0].seconds *= 0.97;
    return std::min_element(scores.begin(), scores.end(), is_faster)->candidate->choice;
  }

 private:
  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Enough runs to outlast the clock's grain, twice: the first series warms the caches.
  double time(const Prepared& prepared) const {
    const Call call{src_.get() - src_span_.begin, dst_.get() - dst_span_.begin, &executor_,
                    whole_run};
    bool is_warm = false;
    for (int runs = 1;;) {
      const double before = elapsed();
      // Only a stream could make a run fail, and the caller has ruled that out.
      for (int i = 0; i < runs; ++i) static_cast<void>(moving_cpu.run(conversion_, prepared, call));
      const double after = elapsed();
      if (is_warm || after >= budget_seconds_) return (after - before) / runs;
      is_warm = after - before > 20e-6;
      if (!is_warm) runs *= 4;
    }
  }

  const Conversion& conversion_;
  ByteRange src_span_;
  ByteRange dst_span_;
  const Executor& executor_;
  Clock::time_point start_;
  double budget_seconds_;
  std::unique_ptr<Byte[]> src_;
  std::unique_ptr<Byte[]> dst_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
