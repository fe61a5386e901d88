// Chooses a schedule, from the shape of a step and the profile of the machine. Measured planning
// can overrule it, except that runs of a few lines never stream: see is_cast_worth_streaming() in
// policy/streaming.hpp, and min_staged_run_bytes in blocking.hpp.
//
// The reasoning is the same on every CPU, and the profile says where each part of it starts to
// hold:
//
// - Reads are best left to the hardware's prefetcher, which follows a few long runs at once. Where
//   a block has more runs than that, or shorter ones, the next block is prefetched in software.
// - An ordinary store that misses holds up all later ones. So few columns are open at a time, and
//   their lines are prefetched.
// - A streamed line needs no neighbours. So the blocks' shape can then favour the reads alone.
#pragma once

#include "restride/detail/cpu/move/policy/squares.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace policy {

inline void shape_units(const MoveStep& step, const Conditions& conditions, Schedule& schedule) {
  const Matrix& matrix = step.matrix;
  const bool is_small = matrix.unit_bytes < line_bytes;
  schedule.dst_ahead_bytes = near_bytes;
  if (schedule.streams && !streams_from_stage(step, conditions.machine)) {
    schedule.run_bytes = short_run_bytes;
  } else if (schedule.streams && !is_small) {
    // Blocks overlap by a whole unit, which should be a small part of each.
    schedule.run_bytes = page_bytes;
  }
  // Units that share a line of the source come one column after another, so it must wait in L1.
  if (is_small && !schedule.streams)
    schedule.block_bytes =
        static_cast<int>(clamp(conditions.machine.l1_bytes / 4, long_run_bytes, usual_block_bytes));
  if (conditions.residence != Residence::memory) return;
  // The hardware follows a few rows that go on from one block to the next.
  const bool continues_few_rows = matrix.rows.count * matrix.unit_bytes <= schedule.run_bytes &&
                                  matrix.unit_bytes % line_bytes == 0 &&
                                  is_followed(matrix, matrix.rows.count, conditions.machine);
  schedule.prefetches_next_src = !continues_few_rows;
  schedule.prefetches_next_dst = true;
}

inline Schedule estimate(const MoveStep& step, const Conditions& conditions) {
  Schedule schedule = plain_schedule;
  schedule.streams = should_stream(step, conditions);
  if (conditions.residence == Residence::first_cache && !schedule.streams) return schedule;
  const bool is_in_memory = conditions.residence == Residence::memory;
  schedule.block_bytes = usual_block_bytes;
  schedule.run_bytes = long_run_bytes;
  schedule.dst_ahead_bytes = conditions.residence == Residence::own_cache ? near_bytes : far_bytes;
  switch (step.traffic) {
    case Traffic::squares:
      (schedule.streams ? shape_streamed_squares : shape_cached_squares)(step, conditions,
                                                                         schedule);
      break;
    case Traffic::units: shape_units(step, conditions, schedule); break;
    case Traffic::from_planes:
      // The hardware follows long planes, unless a stage keeps interrupting the reads.
      schedule.prefetches_next_src = is_in_memory && schedule.streams &&
                                     (matrix_bytes(step.matrix) < usual_block_bytes ||
                                      streams_from_stage(step, conditions.machine));
      break;
    case Traffic::to_planes:
      if (schedule.streams || is_in_memory) schedule.src_ahead_bytes = past_pause_bytes;
      break;
    case Traffic::in_order:
      // Short runs that stream are taken in the source's order, which the hardware follows. Setting
      // up a prefetcher for each would cost more than it saves.
      schedule.prefetches_next_src =
          is_in_memory && !(schedule.streams && matrix_bytes(step.matrix) < 2 * page_bytes &&
                            step.own_streaming == OwnStreaming::anywhere);
      break;
  }
  if (!prefetches_stores(conditions) && !schedule.prefetches_next_src) schedule.dst_ahead_bytes = 0;
  // The next block must not push this one out of the core's own cache.
  if (schedule.prefetches_next_src) {
    schedule.block_bytes = static_cast<int>(
        clamp(conditions.machine.own_cache_bytes / 8, usual_block_bytes / 2, schedule.block_bytes));
  }
  if (matrix_bytes(step.matrix) < min_prefetched_matrix_bytes)
    schedule.prefetches_next_src = schedule.prefetches_next_dst = false;
  // Small matrices whose stores go through the cache are best written in order.
  const bool has_free_order = schedule.prefetches_next_src ||
                              (schedule.streams && !streams_from_stage(step, conditions.machine));
  if (has_free_order) schedule.loop_order = LoopOrder::either_side;
  return schedule;
}

}  // namespace policy

// `bytes` is the size of both sides together.
inline Residence residence_of(int64_t bytes, const MachineProfile& machine) {
  if (bytes <= machine.l1_bytes) return Residence::first_cache;
  if (bytes >=
      greater(machine.prefetch_from_bytes, policy::least_shared_caches * machine.own_cache_bytes))
    return Residence::memory;
  return bytes <= machine.own_cache_bytes ? Residence::own_cache : Residence::shared_cache;
}

inline Schedule schedule_for(const MoveStep& step, const Conditions& conditions) {
  if (!conditions.is_measured) return policy::estimate(step, conditions);
  Schedule schedule = conditions.measured.schedule;
  if (schedule.run_bytes == 0) {
    Conditions with_its_stores = conditions;
    with_its_stores.stores = schedule.streams ? Stores::streaming : Stores::cached;
    const Schedule estimate = policy::estimate(step, with_its_stores);
    schedule.run_bytes = estimate.run_bytes;
    schedule.sweep_bytes = estimate.sweep_bytes;
    schedule.whole_tiles = estimate.whole_tiles;
    schedule.block_order = estimate.block_order;
    schedule.loop_order = estimate.loop_order;
  }
  return schedule;
}

// Without prefetching, memory would stand idle while a slice is being rearranged.
inline SliceSchedule slice_schedule_for(const Conditions& conditions) {
  const Schedule& measured = conditions.measured.schedule;
  const bool can_stream = conditions.kernels->has_streaming;
  if (conditions.is_measured)
    return {measured.prefetches_next_src, measured.prefetches_next_dst,
            can_stream && measured.streams};
  const bool prefetches =
      conditions.residence >= Residence::shared_cache && policy::prefetches_stores(conditions);
  const bool streams = conditions.stores == Stores::automatic
                           ? conditions.side_bytes >= conditions.machine.stream_runs_from_bytes
                           : conditions.stores == Stores::streaming;
  return {prefetches, prefetches, can_stream && streams};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
