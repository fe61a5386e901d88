// The CPU's dispatcher. A new fast path is one file in kernels/ and one row here.
#pragma once

#include "restride/detail/cpu/move/driver.hpp"
#include "restride/detail/cpu/move/kernels/contiguous.hpp"
#include "restride/detail/cpu/move/kernels/deinterleave.hpp"
#include "restride/detail/cpu/move/kernels/interleave.hpp"
#include "restride/detail/cpu/move/kernels/padded_runs.hpp"
#include "restride/detail/cpu/move/kernels/runs.hpp"
#include "restride/detail/cpu/move/kernels/shuffle.hpp"
#include "restride/detail/cpu/move/kernels/splat.hpp"
#include "restride/detail/cpu/move/kernels/strided.hpp"
#include "restride/detail/cpu/move/kernels/tile.hpp"
#include "restride/detail/cpu/move/kernels/triple_tile.hpp"
#include "restride/detail/cpu/move/kernels/two_passes.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// The cheapest estimate wins, and the earlier row on a tie. Between them, `runs`, `strided` and
// `padded_runs` take every box.
inline constexpr Strategy strategies[] = {
    contiguous::strategy,    //
    interleave::strategy,    //
    deinterleave::strategy,  //
    tile::strategy,          //
    triple_tile::strategy,   //
    splat::strategy,         //
    shuffle::strategy,       //
    runs::strategy,          //
    strided::strategy,       //
    padded_runs::strategy,   //
    two_passes::strategy,
};

// Leaves the matrix fitted to the strategy that it returns.
inline const Strategy& choose_strategy(const Box& box, const Conditions& conditions,
                                       Matrix& matrix) {
  const Strategy* best = nullptr;
  const Strategy* last_tried = nullptr;
  double best_cost = 0;
  for (const Strategy& strategy : strategies) {
    const bool is_wanted = strategy.name == conditions.strategy;
    if (strategy.least_cost != 0 && !is_wanted &&
        (conditions.search != Search::full || best_cost <= strategy.least_cost)) {
      continue;
    }
    last_tried = &strategy;
    start_matrix(box, matrix);
    if (!strategy.fit(matrix)) continue;
    if (is_wanted || conditions.search == Search::first_fit) return strategy;
    const double cost = strategy.cost(matrix);
    if (best == nullptr || cost < best_cost) {
      best = &strategy;
      best_cost = cost;
    }
  }
  RESTRIDE_ASSERT(best != nullptr);
  if (best != last_tried) {
    start_matrix(box, matrix);
    best->fit(matrix);
  }
  return *best;
}

inline double cost_of_one_pass(const Box& box) {
  Matrix matrix;
  return choose_strategy(box, in_cache(0), matrix).cost(matrix);
}

inline void prepare_step(const Box& box, const Conditions& given, MoveStep& step) {
  Matrix& matrix = step.matrix;
  const Strategy& strategy = choose_strategy(box, given, matrix);

  Conditions conditions = given;
  if (!simd::has_streaming) conditions.streaming = Streaming::none;
  step.strategy = strategy.name;
  step.reason = strategy.reason;
  step.fills = box.fills;
  step.walk = nullptr;
  step.prefetches = step.streams = false;
  strategy.prepare(step, conditions);
  if (step.prefetches) sort_by_nearness(matrix.outer);
  if (step.walk == nullptr) {
    step.walk = walk_for(step);
    step.scratch_bytes = Driver::scratch_bytes(step);
  }
  step.work_items = matrix.rows.blocks * matrix.cols.blocks * iteration_count(matrix.outer);
}

inline const char* strategy_name(int index) {
  return to_size(index) < sizeof strategies / sizeof(Strategy) ? strategies[index].name : nullptr;
}

inline constexpr MoveKernels move_kernels{prepare_step, strategy_name};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
