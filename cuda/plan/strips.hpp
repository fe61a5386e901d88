// Chooses the loop that a StripWalk cuts into strips, and the order of its threads.
#pragma once

#include "cuda/kernels/walk.hpp"
#include "cuda/plan/placed_work.hpp"

namespace restride::detail::gpu {

struct StripCounters {
  Counter first_loop;
  Counter channel;
};

// `loops` are by destination step. Strips run neither along the channels nor along a first loop
// that has padding, since what a thread does must stay the same from step to step.
StripCounters plan_strips(const WorkLoops& loops, bool is_padded, int64_t steps, StripWalk& walk);

}  // namespace restride::detail::gpu
