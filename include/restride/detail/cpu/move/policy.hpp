// Chooses a schedule, from the shape of a step and the profile of the machine. It alone decides
// what is likely to be fast, and measured planning can overrule all of it.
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

#include "restride/detail/cpu/move/conditions.hpp"
#include "restride/detail/cpu/move/move_step.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace policy {

// Larger blocks have longer runs and fewer calls. Smaller ones share out more evenly, and a
// prefetched one is less likely to be evicted before its turn.
inline constexpr int usual_block_bytes = 64 << 10;
// A shorter run is over before the hardware has started to follow it.
inline constexpr int followed_run_bytes = 3072;
inline constexpr int page_bytes = 4096;
// Of a column in one block. Longer ones have fewer partial lines, and need more rows at once.
inline constexpr int long_run_bytes = 1024;
inline constexpr int short_run_bytes = 256;
// Far enough ahead to hide a hit in L2, a hit in a shared cache, and the pause that the hardware's
// prefetcher makes at the end of each page.
inline constexpr int near_bytes = 256;
inline constexpr int far_bytes = 1024;
inline constexpr int past_pause_bytes = 2048;
// A shared cache holds at least so many times what a core's own does.
inline constexpr int least_shared_caches = 5;
// A smaller matrix is over before a prefetcher has paid for being aimed.
inline constexpr int64_t min_prefetched_matrix_bytes = 2048;

inline bool should_stream(const MoveStep& step, const Conditions& conditions) {
  if (conditions.stores != Stores::automatic) return conditions.stores == Stores::streaming;
  const MachineProfile& machine = conditions.machine;
  const bool is_scattered =
      !has_dense_cols(step.matrix) && step.matrix.cols.count > machine.followed_streams;
  if (is_scattered) return conditions.side_bytes >= machine.stream_scattered_from_bytes;
  return conditions.side_bytes >= machine.stream_runs_from_bytes &&
         (step.own_streaming != OwnStreaming::nowhere ||
          conditions.side_bytes >= machine.stream_staged_from_bytes);
}

// Whether the hardware follows the source, when a block has so many rows.
inline bool is_followed(const Matrix& matrix, int64_t rows, const MachineProfile& machine) {
  return rows <= machine.followed_streams &&
         matrix.cols.count * matrix.unit_bytes >= followed_run_bytes;
}

inline bool has_short_rows(const Matrix& matrix) {
  return magnitude(src_step(matrix.rows)) <= short_run_bytes;
}

inline int64_t matrix_bytes(const Matrix& matrix) {
  return matrix.rows.count * matrix.cols.count * matrix.unit_bytes;
}

inline int schedule_bytes(int64_t from_profile) {
  return static_cast<int>(lesser(from_profile, max_schedule_bytes));
}

// Whether a column's lines are written one straight after another.
inline bool goes_down_columns(const MachineProfile& machine) {
  return machine.sweep_bytes <= line_bytes;
}

inline void shape_streamed_squares(const MoveStep& step, const Conditions& conditions,
                                   Schedule& schedule) {
  const Matrix& matrix = step.matrix;
  const MachineProfile& machine = conditions.machine;
  const int64_t col_bytes = matrix.rows.count * matrix.unit_bytes;
  const bool is_in_place = step.own_streaming != OwnStreaming::nowhere;
  if (is_in_place) {
    // Memory takes neighbouring lines faster than lone ones. And a column on a page of its own
    // costs an address translation for each visit.
    const bool takes_two_lines =
        (goes_down_columns(machine) || dst_step(matrix.cols) >= page_bytes) &&
        2 * line_bytes / matrix.unit_bytes <= machine.followed_streams;
    schedule.run_bytes = takes_two_lines ? 2 * line_bytes : line_bytes;
  } else if (has_dense_cols(matrix) && col_bytes <= short_run_bytes * matrix.unit_bytes) {
    // A stage is better off with whole columns, which have no edges to overlap.
    schedule.run_bytes = long_run_bytes;
  } else {
    // The next block then finds the rows that it overlaps still in the cache.
    schedule.run_bytes = matrix.unit_bytes == 1 ? 2 * line_bytes : short_run_bytes;
    schedule.block_order = BlockOrder::along_destination;
    schedule.block_bytes *= 2;
  }
  schedule.sweep_bytes = goes_down_columns(machine) ? line_bytes : max_schedule_bytes;
  const int64_t rows = lesser(matrix.rows.count, schedule.run_bytes / matrix.unit_bytes);
  schedule.prefetches_next_src = (conditions.residence == Residence::memory || !is_in_place) &&
                                 !is_followed(matrix, rows, machine);
  if (!schedule.prefetches_next_src || !is_in_place) schedule.block_bytes *= 2;
}

// Columns that are a multiple of a page apart share one set of L1, and a tile has more of them than
// a set has ways. Short rows stay in L1, so there a narrower sweep costs little.
inline int uncrowded_sweep_bytes(const Matrix& matrix) {
  constexpr int64_t safe_ways = 8;
  const int64_t sets = page_bytes / gcd(magnitude(dst_step(matrix.cols)), page_bytes);
  if (!has_short_rows(matrix)) return line_bytes;
  return static_cast<int>(clamp(sets * safe_ways * matrix.unit_bytes, lane_bytes, line_bytes));
}

inline void shape_squares_in_own_cache(const Matrix& matrix, const MachineProfile& machine,
                                       Schedule& schedule) {
  const bool is_narrow = matrix.unit_bytes <= 2;
  if (is_narrow || goes_down_columns(machine)) {
    // One tile of narrow elements has as many rows and columns as L1 keeps open.
    schedule.sweep_bytes = uncrowded_sweep_bytes(matrix);
    const bool is_crowded = schedule.sweep_bytes < line_bytes;
    if (is_crowded || !goes_down_columns(machine)) schedule.run_bytes = short_run_bytes;
    schedule.dst_ahead_bytes = is_narrow && !is_crowded ? line_bytes : 0;
    // Short rows share lines, which are best used up in one visit.
    if (!is_narrow && !is_crowded && has_short_rows(matrix)) schedule.sweep_bytes = short_run_bytes;
  } else if (share_alignment(matrix.cols.loops)) {
    // Whole lines are done with after one visit, so any number of columns can be open.
    schedule.run_bytes = 2 * line_bytes;
    schedule.sweep_bytes = max_schedule_bytes;
    schedule.dst_ahead_bytes = 0;
  }
}

inline void shape_cached_squares(const MoveStep& step, const Conditions& conditions,
                                 Schedule& schedule) {
  const Matrix& matrix = step.matrix;
  const MachineProfile& machine = conditions.machine;
  schedule.dst_ahead_bytes = goes_down_columns(machine) ? line_bytes : near_bytes;
  schedule.sweep_bytes = schedule_bytes(machine.sweep_bytes);
  if (conditions.residence == Residence::own_cache)
    return shape_squares_in_own_cache(matrix, machine, schedule);
  schedule.block_bytes *= 2;
  if (share_alignment(matrix.cols.loops))
    schedule.run_bytes = schedule_bytes(machine.cached_run_bytes);
  const bool is_in_memory = conditions.residence == Residence::memory;
  const bool has_many_cols = matrix.cols.count > machine.followed_streams;
  // From a shared cache, the hardware keeps up with a source that is read almost in order.
  const bool is_read_in_order =
      (has_short_rows(matrix) && !has_many_cols) || matrix_bytes(matrix) <= usual_block_bytes / 2;
  schedule.prefetches_next_src =
      (is_in_memory ||
       (2 * conditions.side_bytes >= machine.prefetch_from_bytes && !is_read_in_order)) &&
      !is_followed(matrix, matrix.rows.count, machine);
  // While the destination is mostly in some cache, the kernel's own prefetching is enough. That
  // falls behind sooner where a tile has more lines: with narrow elements, or at an odd pitch.
  const bool has_more_lines = matrix.unit_bytes <= 2 || !share_alignment(matrix.cols.loops);
  schedule.prefetches_next_dst =
      !has_dense_cols(matrix) && has_many_cols &&
      conditions.side_bytes >= (has_more_lines ? 1 : 3) * machine.prefetch_from_bytes;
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
  if (matrix_bytes(step.matrix) < min_prefetched_matrix_bytes)
    schedule.prefetches_next_src = schedule.prefetches_next_dst = false;
  // Small matrices whose stores go through the cache are best written in order.
  const bool has_free_order = schedule.prefetches_next_src ||
                              (schedule.streams && step.own_streaming != OwnStreaming::nowhere);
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
  const bool is_far = conditions.residence >= Residence::shared_cache;
  const bool streams = conditions.stores == Stores::automatic
                           ? conditions.side_bytes >= conditions.machine.stream_runs_from_bytes
                           : conditions.stores == Stores::streaming;
  return {is_far, is_far, can_stream && streams};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
