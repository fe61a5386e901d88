// The definitions for restride/tuning.hpp: measuring. tuning_file.hpp has saving and loading.
#pragma once

#include <chrono>

#include <memory>

#include "restride/detail/base/bits.hpp"
#include "restride/detail/tuning/candidates.hpp"
#include "restride/detail/tuning/file.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

class Contest {
 public:
  using Clock = std::chrono::steady_clock;

  Contest(const PlanState& plan, const Executor& executor, double seconds)
      : plan_(plan), executor_(executor), budget_seconds_(seconds) {}

  Status allocate() {
    for (const auto& [buffer, span] :
         {std::pair{&src_, plan_.src_span}, std::pair{&dst_, plan_.dst_span}}) {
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
        scores.push_back({&candidate, time(candidate.plan)});
    }

    const auto is_faster = [](const Score& a, const Score& b) { return a.seconds < b.seconds; };
    std::sort(scores.begin() + 1, scores.end(), is_faster);
    scores.resize(std::min<std::size_t>(scores.size(), 4));
    for (std::size_t turn = 0; turn < 15 * scores.size() && elapsed() < budget_seconds_; ++turn) {
      Score& score = scores[turn % scores.size()];
      score.seconds = std::min(score.seconds, time(score.candidate->plan));
    }
    scores[0].seconds *= 0.97;
    return std::min_element(scores.begin(), scores.end(), is_faster)->candidate->choice;
  }

 private:
  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Enough runs to outlast the clock's grain, twice: the first series warms the caches.
  double time(const Plan& plan) const {
    bool is_warm = false;
    for (int runs = 1;;) {
      const double before = elapsed();
      for (int i = 0; i < runs; ++i) {
        static_cast<void>(plan.run(src_.get() - plan_.src_span.begin,
                                   dst_.get() - plan_.dst_span.begin, executor_));
      }
      const double after = elapsed();
      if (is_warm || after >= budget_seconds_) return (after - before) / runs;
      is_warm = after - before > 20e-6;
      if (!is_warm) runs *= 4;
    }
  }

  const PlanState& plan_;
  const Executor& executor_;
  Clock::time_point start_;
  double budget_seconds_;
  std::unique_ptr<Byte[]> src_;
  std::unique_ptr<Byte[]> dst_;
};

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Status Tuning::measure(const Layout& from, const Layout& to, double seconds,
                                    const Options& options) {
  return measure(from, to, seconds, executor(1, [](int /*parts*/, Task /*task*/) {}), options);
}

RESTRIDE_API Status Tuning::measure(const Layout& from, const Layout& to, double seconds,
                                    const Executor& executor, const Options& options) {
  using detail::fail;
  Options untuned = options;
  untuned.tuning = nullptr;
  const Plan estimated = make_plan(from, to, untuned);
  const detail::PlanState& plan = detail::Access::state(estimated);
  RESTRIDE_TRY(estimated.status());
  if (plan.backend != nullptr)
    return fail(StatusCode::unsupported, "only conversions on the CPU can be measured");
  RESTRIDE_TRY(detail::check_not_a_stream(executor));
  if (!detail::is_finite(seconds) || seconds <= 0)
    return fail(StatusCode::invalid_argument,
                "the time to measure for must be a positive number of seconds");

  const std::uint64_t key = detail::key_of(plan, options);
  const auto known = std::find_if(state_.begin(), state_.end(),
                                  [&](const Entry& entry) { return entry.key == key; });
  if (known == state_.end() && size() == detail::max_tuned_conversions) {
    return fail(StatusCode::unsupported, "a Tuning holds at most {} conversions",
                {detail::max_tuned_conversions});
  }
  detail::Contest contest(plan, executor, seconds);
  RESTRIDE_TRY(contest.allocate());
  const detail::Text label = detail::text(
      "{} from {} to {}", {detail::text_of(plan.from), detail::spell_by_stride(plan.from),
                           detail::spell_by_stride(plan.to)});
  const Entry entry{key, contest.winner(detail::candidates_for(estimated, options.stores)),
                    label.chars};
  if (known != state_.end()) {
    *known = entry;
  } else {
    state_.push_back(entry);
  }
  return {};
}

}  // namespace restride
