// The CPU's dispatcher. A new fast path is one file in kernels/ and one row here.
#pragma once

#include "restride/cpu/driver.hpp"
#include "restride/cpu/kernels/contiguous.hpp"
#include "restride/cpu/kernels/deinterleave.hpp"
#include "restride/cpu/kernels/interleave.hpp"
#include "restride/cpu/kernels/shuffle.hpp"
#include "restride/cpu/kernels/splat.hpp"
#include "restride/cpu/kernels/tile.hpp"
#include "restride/cpu/kernels/triple_tile.hpp"
#include "restride/cpu/kernels/units.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// The cheapest estimate wins, and the earlier row on a tie.
inline constexpr Strategy strategies[] = {
    contiguous::strategy,    //
    interleave::strategy,    //
    deinterleave::strategy,  //
    tile::strategy,          //
    triple_tile::strategy,   //
    splat::strategy,         //
    shuffle::strategy,       //
    units::runs,             //
    units::strided,
};

inline const Strategy* cheapest_strategy(const Box& box, const char* preferred, Plane& scratch) {
  const Strategy* best = nullptr;
  double best_cost = 0;
  for (const Strategy& strategy : strategies) {
    start_plane(box, scratch);
    if (!strategy.fit(scratch)) continue;
    if (strategy.name == preferred) return &strategy;
    const double cost = strategy.cost(scratch);
    if (best == nullptr || cost < best_cost) {
      best = &strategy;
      best_cost = cost;
    }
  }
  return best;
}

inline bool prepare_step(const Box& box, const Conditions& given, Step& step) {
  Plane& plane = step.plane;
  const Strategy* strategy = cheapest_strategy(box, given.strategy, plane);
  if (strategy == nullptr) return false;
  start_plane(box, plane);
  strategy->fit(plane);

  Conditions conditions = given;
  conditions.stream = given.stream && simd::has_streaming;
  step.strategy = strategy->name;
  step.reason = strategy->reason;
  step.fills = box.fills;
  step.streams = step.prefetches = false;
  strategy->prepare(step, conditions);
  step.staged_cols = conditions.stream && !step.streams ? columns_to_stage(plane) : 0;
  step.streams = step.streams || step.staged_cols != 0;
  step.work_items = plane.rows.blocks * plane.cols.blocks * iteration_count(plane.outer);
  return true;
}

inline const char* strategy_name(int index) {
  return to_size(index) < sizeof strategies / sizeof(Strategy) ? strategies[index].name : nullptr;
}

inline constexpr TierTable tier_table{prepare_step, run_step, strategy_name};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
