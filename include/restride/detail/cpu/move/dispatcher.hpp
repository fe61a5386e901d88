// Turns a box into a step: a strategy by its cost, and a schedule by the policy.
#pragma once

#include <cstring>

#include "restride/detail/cpu/move/policy.hpp"
#include "restride/detail/cpu/move/strategies/contiguous.hpp"
#include "restride/detail/cpu/move/strategies/pixels.hpp"
#include "restride/detail/cpu/move/strategies/shuffle.hpp"
#include "restride/detail/cpu/move/strategies/splat.hpp"
#include "restride/detail/cpu/move/strategies/tiles.hpp"
#include "restride/detail/cpu/move/strategies/two_passes.hpp"
#include "restride/detail/cpu/move/strategies/units.hpp"
#include "restride/detail/cpu/move/walks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// The cheapest estimate wins, and the earlier row on a tie. Between them, `runs`, `strided` and
// `padded_runs` take every box.
inline constexpr Strategy strategies[] = {
    contiguous::strategy,    //
    tile::strategy,          //
    interleave::strategy,    //
    deinterleave::strategy,  //
    triple_tile::strategy,   //
    splat::strategy,         //
    shuffle::strategy,       //
    units::runs,             //
    units::strided,          //
    padded_runs::strategy,   //
    two_passes::strategy,
};

// Leaves the matrix fitted to the strategy that it returns. A measured strategy that does not
// apply, or that this release lacks, is left to the estimate.
inline const Strategy& choose_strategy(const Box& box, const Conditions& conditions,
                                       Matrix& matrix) {
  const MoveKernels& kernels = *conditions.kernels;
  const Strategy* best = nullptr;
  const Strategy* last_tried = nullptr;
  double best_cost = 0;
  for (const Strategy& strategy : strategies) {
    const bool is_wanted =
        conditions.is_measured && std::strcmp(strategy.name, conditions.measured.strategy) == 0;
    if (strategy.least_vector_cycles != 0 && !is_wanted &&
        (conditions.search != Search::full ||
         best_cost * static_cast<double>(kernels.vector_bytes) <= strategy.least_vector_cycles)) {
      continue;
    }
    last_tried = &strategy;
    start_matrix(box, matrix);
    if (!strategy.fit(matrix, kernels)) continue;
    if (is_wanted || conditions.search == Search::first_fit) return strategy;
    const double cost = strategy.cost(matrix, kernels);
    if (best == nullptr || cost < best_cost) {
      best = &strategy;
      best_cost = cost;
    }
  }
  RESTRIDE_ASSERT(best != nullptr);
  if (best != last_tried) {
    start_matrix(box, matrix);
    best->fit(matrix, kernels);
  }
  return *best;
}

inline double cost_of_one_pass(const Box& box, const MoveKernels& kernels) {
  Matrix matrix;
  return choose_strategy(box, for_stage(kernels, {}, false), matrix).cost(matrix, kernels);
}

// It takes any box that has been simplified.
inline void prepare_step(const Box& box, const Conditions& conditions, MoveStep& step) {
  Matrix& matrix = step.matrix;
  const Strategy& strategy = choose_strategy(box, conditions, matrix);
  step.strategy = strategy.name;
  step.reason = strategy.reason;
  step.traffic = strategy.traffic;
  step.kernels = conditions.kernels;
  step.fills = box.fills;
  step.walk = nullptr;
  step.own_streaming = OwnStreaming::nowhere;
  strategy.equip(step, *conditions.kernels);
  step.schedule = schedule_for(step, conditions);
  if (step.walk != nullptr) return;
  apply_schedule(step, conditions.search != Search::one_pass);
  choose_walk(step);
  step.scratch_bytes = Driver::scratch_bytes(step);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
