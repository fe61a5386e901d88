// Turns works into steps, under one set of conditions.
#pragma once

#include "restride/detail/cpu/families.hpp"
#include "restride/detail/cpu/move/dispatcher.hpp"
#include "restride/detail/cpu/staged/stager.hpp"
#include "restride/detail/cpu/tiers.hpp"
#include "restride/detail/lower/backend.hpp"
#include "restride/detail/lower/fill.hpp"

namespace restride::detail {

// A single run of no more than this is over sooner than the strategies could be compared.
inline constexpr int64_t max_first_fit_bytes = 2048;

enum class Reuse { once, often };

inline namespace RESTRIDE_ISA {

// It is plain data, and is kept in a plan beside the steps that it made.
class StepMaker {
 public:
  // For works that only move, and that read and write so many bytes in all.
  void start(int64_t src_bytes, int64_t dst_bytes, const Settings& settings, Reuse reuse) {
    const MachineProfile& machine = settings.profile ? *settings.profile : built_in_profile();
    conditions_.kernels = find_moves(settings.tier);
    conditions_.machine = machine;
    conditions_.residence = residence_of(src_bytes + dst_bytes, machine);
    conditions_.side_bytes = (src_bytes + dst_bytes) / 2;
    conditions_.stores = settings.stores;
    conditions_.is_measured = settings.measured != nullptr;
    const bool is_brief = reuse == Reuse::once && dst_bytes <= max_first_fit_bytes;
    conditions_.search = is_brief && !conditions_.is_measured ? Search::first_fit : Search::full;
    if (conditions_.is_measured) conditions_.measured = *settings.measured;
  }

  // `stager` may be null if the conversion has no recipe.
  void start(const Conversion& conversion, const Settings& settings, const Stager* stager,
             Reuse reuse) {
    start(saturating_product(element_count(conversion.to), conversion.from.dtype.bytes),
          payload_bytes(conversion.to), settings, reuse);
    add_casts(conversion.recipe, settings.tier, stager);
  }

  // For steps that will each run on so many pairs of buffers.
  void expect_times(int64_t times) {
    conditions_.side_bytes = saturating_product(conditions_.side_bytes, times);
    conditions_.residence = residence_of(2 * conditions_.side_bytes, conditions_.machine);
  }

  void add_casts(const Recipe* recipe, Tier tier, const Stager* stager) {
    stager_ = stager;
    if (recipe != nullptr) stager->build_caster(*recipe, tier, caster_);
  }

  void make_move(const Box& box, const Fill& padding, MoveStep& step) const {
    if (!box.fills) return prepare_step(box, conditions_, step);
    Box fitted = box;
    fit_to_fill(fitted, padding.repeat_bytes);
    prepare_step(fitted, conditions_, step);
  }

  // Hands over the steps of a work that converts. They last only as long as the sink's call.
  bool for_each_staged(const Work& work, const Recipe& recipe, Sink<StagedRun> sink) const {
    return stager_->slice(work, recipe, caster_, [&](const SlicedWork& sliced) {
      MoveStep read;
      MoveStep write;
      return sink({sliced.step, make_stage_move(sliced.step.src, sliced.read, false, read),
                   make_stage_move(sliced.step.dst, sliced.write, slice_schedule().streams, write),
                   recipe, caster_, *conditions_.kernels, slice_schedule()});
    });
  }

  SliceSchedule slice_schedule() const { return slice_schedule_for(conditions_); }
  const Conditions& conditions() const { return conditions_; }
  const Stager& stager() const { return *stager_; }
  const Caster& caster() const { return caster_; }

 private:
  const MoveStep* make_stage_move(const StagedStep::Side& side, const Box& box, bool streams,
                                  MoveStep& step) const {
    if (side.stage_bytes == 0) return nullptr;
    Conditions conditions = for_stage(*conditions_.kernels, conditions_.machine, streams);
    if (conditions_.search == Search::first_fit && !streams) conditions.search = Search::first_fit;
    prepare_step(box, conditions, step);
    return &step;
  }

  Conditions conditions_;
  const Stager* stager_;
  Caster caster_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
