// Turns works into steps, under one set of conditions.
#pragma once

#include <cstring>

#include "restride/detail/cpu/machine.hpp"
#include "restride/detail/cpu/staged/stager.hpp"
#include "restride/detail/cpu/tiers.hpp"
#include "restride/detail/lower/backend.hpp"
#include "restride/detail/lower/fill.hpp"

namespace restride::detail {

// A single run of no more than this is over sooner than the strategies could be compared.
inline constexpr int64_t max_first_fit_bytes = 2048;

enum class Reuse { once, often };

inline namespace RESTRIDE_ISA {

inline Conditions estimated_conditions(int64_t src_bytes, int64_t dst_bytes, Stores stores) {
  const CacheSizes& caches = machine_caches();
  const Streaming streaming = stores == Stores::automatic   ? streaming_for(dst_bytes, caches)
                              : stores == Stores::streaming ? Streaming::all
                                                            : Streaming::none;
  const int64_t bytes = src_bytes + dst_bytes;
  return {caches.l1_bytes,
          is_beyond_l2(bytes, caches),
          is_far_beyond_l2(bytes, caches),
          streaming,
          nullptr,
          Search::full};
}

// A strategy that this build lacks is left to the estimate.
RESTRIDE_COLD inline Conditions measured_conditions(const Choice& choice,
                                                    const MoveKernels& kernels) {
  const char* strategy = nullptr;
  for (int i = 0; kernels.strategy_name(i) != nullptr; ++i) {
    if (std::strcmp(kernels.strategy_name(i), choice.strategy) == 0)
      strategy = kernels.strategy_name(i);
  }
  return {choice.block_bytes,
          choice.prefetch >= 1,
          choice.prefetch >= 2,
          static_cast<Streaming>(choice.streaming),
          strategy,
          Search::full};
}

// It is plain data, and is kept in a plan beside the steps that it made.
class StepMaker {
 public:
  // For works that only move, and that read and write so many bytes in all.
  void start(int64_t src_bytes, int64_t dst_bytes, const Settings& settings, Reuse reuse) {
    kernels_ = find_moves(settings.tier);
    if (settings.measured != nullptr) {
      conditions_ = measured_conditions(*settings.measured, *kernels_);
      return;
    }
    conditions_ = estimated_conditions(src_bytes, dst_bytes, settings.stores);
    if (reuse == Reuse::once && dst_bytes <= max_first_fit_bytes)
      conditions_.search = Search::first_fit;
  }

  // `stager` may be null if the conversion has no recipe.
  void start(const Conversion& conversion, const Settings& settings, const Stager* stager,
             Reuse reuse) {
    start(saturating_product(element_count(conversion.to), conversion.from.dtype.bytes),
          payload_bytes(conversion.to), settings, reuse);
    stager_ = stager;
    if (conversion.recipe != nullptr)
      stager->build_caster(*conversion.recipe, settings.tier, caster_);
  }

  void make_move(const Box& box, const Fill& padding, MoveStep& step) const {
    if (!box.fills) return kernels_->prepare(box, conditions_, step);
    Box fitted = box;
    fit_to_fill(fitted, padding.repeat_bytes);
    kernels_->prepare(fitted, conditions_, step);
  }

  // Hands over the steps of a work that converts. They last only as long as the sink's call.
  bool for_each_staged(const Work& work, const Recipe& recipe, Sink<StagedRun> sink) const {
    return stager_->slice(work, recipe, caster_, [&](const SlicedWork& sliced) {
      MoveStep read;
      MoveStep write;
      return sink({sliced.step, make_stage_move(sliced.step.src, sliced.read, read),
                   make_stage_move(sliced.step.dst, sliced.write, write), recipe, caster_,
                   conditions_.beyond_l2});
    });
  }

  const MoveKernels& kernels() const { return *kernels_; }
  const Conditions& conditions() const { return conditions_; }
  const Stager& stager() const { return *stager_; }
  const Caster& caster() const { return caster_; }

 private:
  const MoveStep* make_stage_move(const StagedStep::Side& side, const Box& box,
                                  MoveStep& step) const {
    if (side.stage_bytes == 0) return nullptr;
    const Search search =
        conditions_.search == Search::full ? Search::one_pass : conditions_.search;
    kernels_->prepare(box, in_cache(conditions_.block_bytes, search), step);
    return &step;
  }

  const MoveKernels* kernels_;
  Conditions conditions_;
  const Stager* stager_;
  Caster caster_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
