// Chooses a schedule, from the shape of a step and the profile of the machine. Measured planning
// can overrule it, except that runs of a few lines never stream: see is_cast_worth_streaming()
// here, and min_staged_run_bytes in blocking.hpp.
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

inline bool should_stream(const MoveStep& step, const Conditions& conditions) {
  if (conditions.stores != Stores::automatic) return conditions.stores == Stores::streaming;
  const MachineProfile& machine = conditions.machine;
  const bool is_scattered = are_stores_scattered(step.matrix, machine);
  const int64_t direct_bytes =
      is_scattered ? machine.stream_scattered_from_bytes : machine.stream_runs_from_bytes;
  if (conditions.side_bytes < direct_bytes) return false;
  if (!streams_from_stage(step, machine)) return true;
  // A stage costs time, but scattered stores through the cache cost more than runs do. Not so for
  // narrow elements, whose tiles leave no time to spare.
  const bool pays_sooner = is_scattered && step.matrix.unit_bytes > 2;
  return conditions.side_bytes >= machine.stream_staged_from_bytes ||
         (pays_sooner && conditions.side_bytes >= 2 * direct_bytes);
}

// The partial lines at the two ends of a cast's run get calls and ordinary stores of their own,
// which outweigh what a short run gains.
inline bool is_cast_worth_streaming(int64_t run_bytes) {
  return run_bytes >= (run_bytes % line_bytes == 0 ? long_run_bytes : page_bytes);
}

inline void shape_units(const MoveStep& step, const Conditions& conditions, Schedule& schedule) {
  const Matrix& matrix = step.matrix;
  const bool are_whole_lines = schedule.streams && step.own_streaming != OwnStreaming::nowhere;
  schedule.dst_ahead_bytes = near_bytes;
  if (are_whole_lines) schedule.run_bytes = short_run_bytes;
  // Units that share a line of the source come one column after another, so it must wait in L1.
  if (matrix.unit_bytes < line_bytes && !schedule.streams)
    schedule.block_bytes =
        static_cast<int>(clamp(conditions.machine.l1_bytes / 4, long_run_bytes, usual_block_bytes));
  schedule.prefetches_next_src =
      conditions.residence == Residence::memory &&
      (schedule.streams || matrix.unit_bytes < line_bytes) &&
      !is_followed(matrix, lesser(matrix.rows.count, schedule.run_bytes / matrix.unit_bytes),
                   conditions.machine);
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
    case Traffic::from_planes: break;
    case Traffic::to_planes:
      if (schedule.streams || is_in_memory) schedule.src_ahead_bytes = past_pause_bytes;
      break;
    case Traffic::in_order: schedule.prefetches_next_src = is_in_memory; break;
  }
  if (!prefetches_stores(conditions)) schedule.dst_ahead_bytes = 0;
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
