// The ways in which a plan could run, for measuring.
#pragma once

#include <algorithm>
#include <vector>

#include "restride/detail/cpu/steps.hpp"
#include "restride/detail/tuning/key.hpp"

namespace restride::detail {

struct Candidate {
  Choice choice;
  Plan plan;
};

inline namespace RESTRIDE_ISA {

inline bool run_alike(const PlanState& a, const PlanState& b) {
  return std::equal(a.steps.begin(), a.steps.end(), b.steps.begin(), b.steps.end(),
                    [](const Step& x, const Step& y) {
                      return x.kernel == y.kernel && x.plane.rows.block == y.plane.rows.block &&
                             x.plane.cols.block == y.plane.cols.block &&
                             x.prefetches == y.prefetches && x.streams == y.streams;
                    });
}

inline Choice choice_of(const char* strategy, int64_t block_bytes, int prefetch, int streaming) {
  Choice choice{{}, block_bytes, prefetch, streaming};
  std::string_view(strategy).copy(choice.strategy, sizeof choice.strategy - 1);
  return choice;
}

// The estimate comes first, then those that differ from it in one respect, then in two and so on,
// so that a short budget goes to the likeliest. No two run alike.
inline std::vector<Candidate> candidates_for(const Plan& estimated, Stores stores) {
  const PlanState& state = Access::state(estimated);
  const Conditions& usual = state.conditions;
  const int usual_prefetch = (usual.beyond_l2 ? 1 : 0) + (usual.far_beyond_l2 ? 1 : 0);
  const auto usual_streaming = static_cast<int>(usual.streaming);
  const bool may_switch_stores = stores == Stores::automatic && usual.beyond_l2;
  std::vector<Candidate> candidates{
      {choice_of("estimate", usual.block_bytes, usual_prefetch, usual_streaming), estimated}};
  const auto consider = [&](const Choice& choice) {
    Candidate candidate{choice, estimated};
    PlanState& changed = Access::state(candidate.plan);
    apply_choice(changed, choice);
    store_steps(changed);
    const auto is_same = [&](const Candidate& known) {
      return run_alike(Access::state(known.plan), changed);
    };
    if (std::none_of(candidates.begin(), candidates.end(), is_same))
      candidates.push_back(candidate);
  };
  for (int changes = 1; changes <= 4; ++changes) {
    for (int i = -1; i < 0 || state.kernels->strategy_name(i) != nullptr; ++i) {
      for (const int64_t block_bytes :
           {usual.block_bytes, usual.block_bytes / 4, usual.block_bytes * 4}) {
        for (int variant = 0; variant < (may_switch_stores ? 9 : 3); ++variant) {
          const int prefetch = variant % 3;
          const int streaming = (usual_streaming + variant / 3) % 3;
          if (int{i >= 0} + int{block_bytes != usual.block_bytes} +
                  int{prefetch != usual_prefetch} + int{streaming != usual_streaming} !=
              changes)
            continue;
          consider(choice_of(i < 0 ? "estimate" : state.kernels->strategy_name(i), block_bytes,
                             prefetch, streaming));
        }
      }
    }
  }
  return candidates;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
