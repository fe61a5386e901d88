// The CPU's back end with its casts. Only the entry points that take a transform include this.
#pragma once

#include "restride/detail/base/float_environment.hpp"
#include "restride/detail/cpu/cast_tiers.hpp"
#include "restride/detail/cpu/cpu_backend.hpp"
#include "restride/detail/cpu/nests/casting.hpp"
#include "restride/detail/cpu/nests/nest_backend.hpp"
#include "restride/detail/cpu/staged/caster_builder.hpp"
#include "restride/detail/cpu/staged/slice_runner.hpp"
#include "restride/detail/cpu/staged/slicer.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline void build_caster(const Recipe& recipe, Tier tier, Caster& caster) {
  CasterBuilder(recipe, find_casts(tier), caster).build();
}

inline bool slice(const Work& work, const Recipe& recipe, const Caster& caster,
                  Sink<SlicedWork> sink) {
  return Slicer(work, recipe, caster).for_each_step(sink);
}

inline void run_slices(const StagedRun& run, const Buffers& buffers, Interval items) {
  const DefaultFloatEnvironment environment;
  SliceRunner(run, buffers).run(items);
}

inline constexpr Stager stager{build_caster, slice, SliceRunner::scratch_bytes, run_slices};
inline constexpr CpuBackend transforming_cpu(&stager);
inline constexpr NestBackend nest_casting_cpu(cast_nest);

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
