// The ways in which a conversion could run, for measuring.
#pragma once

#include <algorithm>
#include <vector>

#include "restride/detail/cpu/cpu_backend.hpp"
#include "restride/detail/tuning/key.hpp"

namespace restride::detail {

struct Candidate {
  Choice choice;
  Prepared prepared;
};

inline namespace RESTRIDE_ISA {

// As Options::tuning, it makes any plan follow one choice.
class FixedChoice final : public MeasuredChoices {
 public:
  explicit FixedChoice(const Choice& choice) : choice_(choice) {}
  const Choice* find(std::uint64_t /*key*/) const override { return &choice_; }

 private:
  Choice choice_;
};

inline bool run_alike(const Prepared& a, const Prepared& b) {
  const auto& ours = a.for_cpu.as<StoredSteps>().moves();
  const auto& theirs = b.for_cpu.as<StoredSteps>().moves();
  return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                    [](const MoveStep& x, const MoveStep& y) {
                      return x.kernel == y.kernel && x.matrix.rows.block == y.matrix.rows.block &&
                             x.matrix.cols.block == y.matrix.cols.block &&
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
inline std::vector<Candidate> candidates_for(const Conversion& conversion, Settings settings,
                                             const Prepared& estimated) {
  const StepMaker& maker = estimated.for_cpu.as<StoredSteps>().maker();
  const Conditions& usual = maker.conditions();
  const int usual_prefetch = (usual.beyond_l2 ? 1 : 0) + (usual.far_beyond_l2 ? 1 : 0);
  const auto usual_streaming = static_cast<int>(usual.streaming);
  const bool may_switch_stores = settings.stores == Stores::automatic && usual.beyond_l2;
  std::vector<Candidate> candidates{
      {choice_of("estimate", usual.block_bytes, usual_prefetch, usual_streaming), estimated}};
  const auto consider = [&](const Choice& choice) {
    Candidate& added = candidates.emplace_back();
    added.choice = choice;
    settings.measured = &added.choice;
    const auto is_same = [&](const Candidate& known) {
      return run_alike(known.prepared, added.prepared);
    };
    if (!moving_cpu.prepare(conversion, settings, added.prepared).ok() ||
        std::any_of(candidates.begin(), candidates.end() - 1, is_same)) {
      candidates.pop_back();
    }
  };
  const auto strategy_name = maker.kernels().strategy_name;
  for (int changes = 1; changes <= 4; ++changes) {
    for (int i = -1; i < 0 || strategy_name(i) != nullptr; ++i) {
      for (const int64_t block_bytes :
           {usual.block_bytes, usual.block_bytes / 4, usual.block_bytes * 4}) {
        for (int variant = 0; variant < (may_switch_stores ? 9 : 3); ++variant) {
          const int prefetch = variant % 3;
          const int streaming = (usual_streaming + variant / 3) % 3;
          if (int{i >= 0} + int{block_bytes != usual.block_bytes} +
                  int{prefetch != usual_prefetch} + int{streaming != usual_streaming} !=
              changes)
            continue;
          consider(
              choice_of(i < 0 ? "estimate" : strategy_name(i), block_bytes, prefetch, streaming));
        }
      }
    }
  }
  return candidates;
}

// For a Plan on the CPU without a transform. That class belongs to a later layer than this one.
template <class AnyPlan>
std::vector<Candidate> candidates_for(const AnyPlan& estimated, Stores stores) {
  const auto& state = Access::state(estimated);
  Settings settings = state.checked.settings;
  settings.stores = stores;
  return candidates_for(state.conversion(), settings, state.prepared);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
