// Searches for the fastest way to run one conversion.
#pragma once

#include <algorithm>

#include "restride/detail/tuning/candidates.hpp"
#include "restride/detail/tuning/timing.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class Contest {
 public:
  // `settings` has no measured choice.
  Contest(const Conversion& conversion, const Settings& settings, const Executor& executor)
      : conversion_(conversion), settings_(settings), executor_(executor) {}

  Status allocate() {
    RESTRIDE_TRY(src_.allocate(span_of(conversion_.from)));
    return dst_.allocate(span_of(conversion_.to));
  }

  // Most of the time goes to climbing from the estimate. In the rest the leaders take turns with
  // it, since the best of many single samples is partly luck. One must beat it by more than a
  // clock's noise.
  Choice winner(double seconds) {
    constexpr double margin = 0.97;
    constexpr std::size_t finalists = 5;
    constexpr std::size_t rounds = 15;
    const Deadline deadline(seconds);
    climb(deadline);
    std::sort(scores_.begin() + 1, scores_.end(), is_faster);
    scores_.resize(std::min(scores_.size(), finalists));
    for (std::size_t turn = 0; turn < rounds * scores_.size() && !deadline.has_passed(); ++turn) {
      Score& score = scores_[turn % scores_.size()];
      prepare(&score == scores_.data() ? nullptr : &score.choice);
      score.seconds = std::min(score.seconds, time(deadline));
    }
    scores_[0].seconds *= margin;
    return std::min_element(scores_.begin(), scores_.end(), is_faster)->choice;
  }

 private:
  struct Score {
    Choice choice;
    std::uint64_t fingerprint;
    double seconds;
  };

  static bool is_faster(const Score& a, const Score& b) { return a.seconds < b.seconds; }

  // Tries the neighbours of the best so far, until none is better.
  void climb(const Deadline& deadline) {
    constexpr double share_of_time = 0.7;
    const StoredSteps& estimated = prepare(nullptr);
    scores_ = {{choice_of("estimate", main_schedule(estimated, conversion_)),
                fingerprint_of(estimated, conversion_), time(deadline)}};
    for (std::size_t known = 0; known != scores_.size();) {
      known = scores_.size();
      const Choice best = std::min_element(scores_.begin(), scores_.end(), is_faster)->choice;
      for (const Choice& choice : neighbours_of(best, settings_.stores == Stores::automatic)) {
        if (scores_.size() >= 2 && deadline.has_passed(share_of_time)) return;
        const std::uint64_t fingerprint = fingerprint_of(prepare(&choice), conversion_);
        const auto runs_alike = [&](const Score& score) {
          return score.fingerprint == fingerprint;
        };
        if (std::none_of(scores_.begin(), scores_.end(), runs_alike))
          scores_.push_back({choice, fingerprint, time(deadline)});
      }
    }
  }

  // The CPU's back end prepares anything that has been checked.
  const StoredSteps& prepare(const Choice* choice) {
    settings_.measured = choice;
    static_cast<void>(settings_.cpu->prepare(conversion_, settings_, *prepared_));
    return prepared_->for_cpu.as<StoredSteps>();
  }

  // Only a stream could make a run fail, and the caller has ruled that out.
  double time(const Deadline& deadline) const {
    const Call call{src_.origin(), dst_.origin(), &executor_, whole_run};
    return time_calls(
        deadline, [&] { static_cast<void>(settings_.cpu->run(conversion_, *prepared_, call)); });
  }

  const Conversion& conversion_;
  Settings settings_;
  const Executor& executor_;
  TrialBuffer src_;
  TrialBuffer dst_;
  std::unique_ptr<Prepared> prepared_ = std::make_unique<Prepared>();
  std::vector<Score> scores_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
