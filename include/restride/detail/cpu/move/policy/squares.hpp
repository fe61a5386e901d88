// The policy for transposes, which have many rows and many columns open at once.
#pragma once

#include "restride/detail/cpu/move/policy/streaming.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace policy {

// Whether a column's lines are written one straight after another.
inline bool goes_down_columns(const MachineProfile& machine) {
  return machine.sweep_bytes <= line_bytes;
}

// Stores to the same few sets of L1 wait for each other. Each step down the columns goes on to the
// next sets, where a step along the rows would stay in these.
inline bool are_cols_crowded(const Matrix& matrix, int64_t sweep_bytes) {
  return are_crowded(lesser(sweep_bytes / matrix.unit_bytes, matrix.cols.count),
                     dst_step(matrix.cols));
}

// Crowded rows want the opposite: few of them at a time, in long runs. If both sides are crowded,
// the stores come first, since they suffer more.
inline int sweep_for_crowds(const Matrix& matrix, const MachineProfile& machine) {
  const int usual_bytes = schedule_bytes(machine.sweep_bytes);
  if (goes_down_columns(machine)) return usual_bytes;
  const bool is_crowded = are_cols_crowded(matrix, short_run_bytes);
  if (!are_rows_crowded(matrix)) return is_crowded ? int{line_bytes} : usual_bytes;
  if (is_crowded) return are_cols_crowded(matrix, line_bytes) ? int{line_bytes} : usual_bytes;
  return matrix.unit_bytes > 2 ? max_schedule_bytes : usual_bytes;
}

// A move to or from a stage has a size of 0, which "always" must cover too.
inline bool do_whole_tiles_pay(const Conditions& conditions) {
  return greater(conditions.side_bytes, always_bytes) >= conditions.machine.whole_tiles_from_bytes;
}

// Whole tiles need fewer loads, which outweighs a few spills. But narrow elements spill everything,
// and where only the columns are crowded, fewer of them at a time are better.
inline bool takes_whole_tiles(const Matrix& matrix, const Conditions& conditions) {
  return are_rows_crowded(matrix) || (do_whole_tiles_pay(conditions) && matrix.unit_bytes > 2 &&
                                      !are_crowded(2 * tile_side(matrix), dst_step(matrix.cols)));
}

// As many columns of one tile as L1 keeps open.
inline int uncrowded_sweep_bytes(const Matrix& matrix) {
  const int64_t cols = lines_kept_in_l1(dst_step(matrix.cols), tile_side(matrix));
  if (cols == tile_side(matrix)) return line_bytes;
  return static_cast<int>(greater(cols * matrix.unit_bytes, lane_bytes));
}

inline void shape_streamed_squares(const MoveStep& step, const Conditions& conditions,
                                   Schedule& schedule) {
  const Matrix& matrix = step.matrix;
  const MachineProfile& machine = conditions.machine;
  const int64_t col_bytes = matrix.rows.count * matrix.unit_bytes;
  const bool is_direct = !streams_from_stage(step, machine);
  schedule.whole_tiles = are_rows_crowded(matrix) ||
                         (do_whole_tiles_pay(conditions) && (is_direct || matrix.unit_bytes > 2));
  schedule.sweep_bytes = goes_down_columns(machine) ? line_bytes : max_schedule_bytes;
  if (step.own_streaming != OwnStreaming::nowhere && do_lines_queue(matrix, machine)) {
    schedule.run_bytes = schedule_bytes(machine.streamed_run_bytes);
    schedule.sweep_bytes = line_bytes;
    schedule.stages = !is_direct;
    // Crowded rows queue too. Where the columns are close together, the rows get the longer runs.
    if (is_direct && are_rows_crowded(matrix) && dst_step(matrix.cols) <= 2 * short_run_bytes)
      schedule.run_bytes = 2 * line_bytes;
  } else if (is_direct) {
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
    // A larger block reads longer runs, if it can be wider. One that could only be higher would
    // push the stage out of L1.
    schedule.block_bytes =
        static_cast<int>(clamp(saturating_product(matrix.cols.count, schedule.run_bytes),
                               usual_block_bytes, 4 * usual_block_bytes));
  }
  const int64_t rows = lesser(matrix.rows.count, schedule.run_bytes / matrix.unit_bytes);
  schedule.prefetches_next_src = (conditions.residence == Residence::memory || !is_direct) &&
                                 !is_followed(matrix, rows, machine);
  if (!schedule.prefetches_next_src || (is_direct && are_rows_crowded(matrix))) {
    schedule.block_bytes *= 2;
  } else if (is_direct && has_dense_rows(matrix) && row_bytes(matrix) <= 2 * short_run_bytes) {
    // Such a block is one run of the source at any size, and a small one is prefetched closer to
    // its use.
    schedule.block_bytes /= 2;
  }
}

inline void shape_squares_in_own_cache(const Matrix& matrix, const MachineProfile& machine,
                                       Schedule& schedule) {
  const bool is_narrow = matrix.unit_bytes <= 2;
  if (is_narrow || goes_down_columns(machine)) {
    // One tile of narrow elements has as many rows and columns as L1 keeps open. Short rows stay
    // there, so that an even narrower sweep costs little.
    schedule.sweep_bytes = has_short_rows(matrix) ? uncrowded_sweep_bytes(matrix) : int{line_bytes};
    const bool is_cut = schedule.sweep_bytes < line_bytes;
    if (is_cut || !goes_down_columns(machine)) schedule.run_bytes = short_run_bytes;
    schedule.dst_ahead_bytes = is_narrow && !is_cut ? line_bytes : 0;
    // Short rows share lines, which are best used up in one visit.
    if (!is_narrow && !is_cut && has_short_rows(matrix)) schedule.sweep_bytes = short_run_bytes;
  } else if (are_cols_crowded(matrix, short_run_bytes)) {
    schedule.run_bytes = short_run_bytes;
    schedule.dst_ahead_bytes = 0;
    if (has_short_rows(matrix)) schedule.sweep_bytes = uncrowded_sweep_bytes(matrix);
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
  schedule.sweep_bytes = sweep_for_crowds(matrix, machine);
  schedule.whole_tiles = takes_whole_tiles(matrix, conditions);
  if (conditions.residence == Residence::own_cache)
    return shape_squares_in_own_cache(matrix, machine, schedule);
  schedule.block_bytes *= 2;
  // Partial lines, and columns that evict each other, make it worth staying longer with each.
  if (share_alignment(matrix.cols.loops) && !are_crowded(tile_side(matrix), dst_step(matrix.cols)))
    schedule.run_bytes = schedule_bytes(machine.cached_run_bytes);
  // Panels of narrow elements come back to each column's line several times. If L1 cannot keep them
  // all, fewer columns go down as many rows as it can keep.
  const bool is_narrow = matrix.unit_bytes <= 2;
  if (is_narrow && !schedule.whole_tiles && !prefetches_stores(conditions) &&
      uncrowded_sweep_bytes(matrix) < line_bytes) {
    schedule.sweep_bytes = uncrowded_sweep_bytes(matrix);
    schedule.run_bytes = static_cast<int>(2 * line_bytes * matrix.unit_bytes);
  }
  // A tile of narrow elements has more rows than the hardware follows, and crowded rows are slow
  // to arrive.
  if (is_narrow && are_rows_crowded(matrix)) schedule.src_ahead_bytes = near_bytes;
  const bool has_many_cols = matrix.cols.count > machine.followed_streams;
  // The hardware keeps up longer with a source that is read almost in order.
  const bool is_read_in_order =
      (has_short_rows(matrix) && !has_many_cols) || matrix_bytes(matrix) <= usual_block_bytes / 2;
  // It does least for short rows that lie apart, and for tiles that read only part of each line.
  const bool is_read_in_bits = (row_bytes(matrix) < long_run_bytes && !has_dense_rows(matrix)) ||
                               !is_power_of_two(matrix.unit_bytes);
  const bool falls_behind =
      is_read_in_order
          ? conditions.residence == Residence::memory &&
                conditions.side_bytes >= machine.prefetch_from_bytes
          : (is_read_in_bits ? 3 : 2) * conditions.side_bytes >= machine.prefetch_from_bytes;
  schedule.prefetches_next_src = falls_behind && !is_followed(matrix, matrix.rows.count, machine);
  // Once rows have been prefetched, they are close at hand in any order, and it is the stores that
  // gain from fewer open columns. That was timed to hold while about 512 whole rows fit the core's
  // own cache.
  constexpr int64_t rows_in_cache = 512;
  if (schedule.prefetches_next_src && conditions.residence == Residence::memory &&
      magnitude(src_step(matrix.rows)) <= machine.own_cache_bytes / rows_in_cache)
    schedule.sweep_bytes = line_bytes;
  // While the destination is mostly in some cache, the kernel's own prefetching is enough. That
  // falls behind sooner where a tile has more lines: with narrow elements, or at an odd pitch.
  const bool has_more_lines = is_narrow || !share_alignment(matrix.cols.loops);
  const bool is_far =
      conditions.side_bytes >= (has_more_lines ? 1 : 3) * machine.prefetch_from_bytes;
  schedule.prefetches_next_dst =
      are_stores_scattered(matrix, machine) && matrix.rows.count >= tile_side(matrix) &&
      (conditions.residence == Residence::memory ? is_far || has_more_lines
                                                 : is_far && !has_dense_cols(matrix));
}

}  // namespace policy
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
