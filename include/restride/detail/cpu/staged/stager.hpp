// The CPU back end's only way to the code that converts elements. Being pointers, they keep all of
// that code out of a program that uses no transform.
#pragma once

#include "restride/detail/cpu/move/policy.hpp"
#include "restride/detail/cpu/staged/caster.hpp"
#include "restride/detail/cpu/staged/staged_step.hpp"
#include "restride/detail/element/recipe.hpp"
#include "restride/tier.hpp"

namespace restride::detail {

// A staged step with all that it refers to. A move is null if its side has no stage.
struct StagedRun {
  const StagedStep& step;
  const MoveStep* read;
  const MoveStep* write;
  const Recipe& recipe;
  const Caster& caster;
  const MoveKernels& kernels;
  SliceSchedule schedule;
};

struct Stager {
  void (*build_caster)(const Recipe& recipe, Tier tier, Caster& caster);
  bool (*slice)(const Work& work, const Recipe& recipe, const Caster& caster,
                Sink<SlicedWork> sink);
  int64_t (*scratch_bytes)(const StagedRun& run);
  void (*run)(const StagedRun& run, const Buffers& buffers, Interval items);
};

inline namespace RESTRIDE_ISA {

inline bool casts_stream(const StagedRun& run) {
  return run.schedule.streams && run.write == nullptr && run.caster.streams &&
         policy::is_cast_worth_streaming(run.step.run_length * run.caster.dst_bytes);
}

inline bool streams_result(const StagedRun& run) {
  return run.write != nullptr ? run.write->schedule.streams : casts_stream(run);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
