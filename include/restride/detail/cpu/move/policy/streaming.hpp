// The policy for whether stores go past the caches.
#pragma once

#include "restride/detail/cpu/move/odometer.hpp"
#include "restride/detail/cpu/move/policy/terms.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace policy {

// A run's two partial lines get ordinary stores, which outweigh what a shorter one gains.
inline constexpr int64_t min_streamed_run_bytes = 2048;

// Some memories share out their work by address, in such a way that lone lines at a round pitch all
// queue in one place. Then each column must get a longer run at a time.
inline bool do_lines_queue(const Matrix& matrix, const MachineProfile& machine) {
  return machine.streamed_run_bytes > line_bytes &&
         alignment_of(dst_step(matrix.cols)) >= machine.streamed_run_bytes;
}

// A tile has so many columns that at the roundest pitches only a stage keeps each run together.
inline bool streams_from_stage(const MoveStep& step, const MachineProfile& machine) {
  if (step.own_streaming == OwnStreaming::anywhere) return false;
  if (step.own_streaming == OwnStreaming::nowhere || !share_alignment(step.matrix.outer))
    return true;
  return step.traffic == Traffic::squares && do_lines_queue(step.matrix, machine) &&
         alignment_of(dst_step(step.matrix.cols)) >= machine.staged_pitch_bytes;
}

// Whether even the fewest columns that the kernel writes at a time fill a set of L1.
inline bool must_crowd_stores(const MoveStep& step, const MachineProfile& machine) {
  const Matrix& matrix = step.matrix;
  // Narrow elements can go in panels, unless those would come back to crowded rows.
  const bool takes_tiles =
      step.traffic == Traffic::squares && (matrix.unit_bytes > 2 || are_rows_crowded(matrix));
  if (!takes_tiles && step.traffic != Traffic::to_planes) return false;
  const int64_t cols = lesser(matrix.cols.count, takes_tiles ? tile_side(matrix) : line_bytes);
  Byte used_ways[page_bytes / line_bytes] = {};
  Odometer col(matrix.cols.loops, 0);
  for (int64_t i = 0; i < cols; ++i, col.advance()) {
    if (++used_ways[set_of(col.dst_bytes)] >= machine.l1_bytes / page_bytes) return true;
  }
  return false;
}

// Whether the runs are long enough to make up for a trip through a stage.
inline bool is_stage_worthwhile(const MoveStep& step) {
  const Matrix& matrix = step.matrix;
  const int64_t col_bytes = matrix.rows.count * matrix.unit_bytes;
  if (has_dense_cols(matrix) && col_bytes <= long_run_bytes)
    return matrix_bytes(matrix) >= min_streamed_run_bytes;
  if (step.traffic != Traffic::squares) return col_bytes >= min_streamed_run_bytes;
  // A stage's blocks are low, so short rows would make short reads too. And very few columns are
  // cheap to prefetch, and to write through the cache.
  return col_bytes >= long_run_bytes &&
         row_bytes(matrix) >=
             (has_dense_rows(matrix) ? 2 * short_run_bytes : min_streamed_run_bytes);
}

inline bool should_stream(const MoveStep& step, const Conditions& conditions) {
  if (conditions.stores != Stores::automatic) return conditions.stores == Stores::streaming;
  const MachineProfile& machine = conditions.machine;
  const Matrix& matrix = step.matrix;
  const bool is_staged = streams_from_stage(step, machine);
  if (!is_staged && conditions.side_bytes >= machine.stream_crowded_from_bytes &&
      must_crowd_stores(step, machine))
    return true;
  const bool is_scattered = are_stores_scattered(matrix, machine);
  int64_t direct_bytes =
      is_scattered ? machine.stream_scattered_from_bytes : machine.stream_runs_from_bytes;
  // Ordinary stores would occupy the line-fill buffers that scattered reads need.
  if (step.traffic == Traffic::squares && matrix.rows.count > machine.followed_streams)
    direct_bytes = lesser(direct_bytes, machine.stream_scattered_from_bytes);
  if (conditions.side_bytes < direct_bytes) return false;
  if (!is_staged) return true;
  const bool has_partial_lines =
      !share_alignment(matrix.cols.loops) || !share_alignment(matrix.outer);
  if (has_partial_lines && !is_stage_worthwhile(step)) return false;
  // A stage costs time, but scattered stores through the cache cost more than runs do. Not so for
  // narrow elements, whose tiles leave no time to spare.
  const bool pays_sooner = is_scattered && matrix.unit_bytes > 2;
  return conditions.side_bytes >= machine.stream_staged_from_bytes ||
         (pays_sooner && conditions.side_bytes >= 2 * direct_bytes);
}

// The partial lines at the two ends of a cast's run get calls and ordinary stores of their own,
// which outweigh what a short run gains.
inline bool is_cast_worth_streaming(int64_t run_bytes) {
  return run_bytes >= (run_bytes % line_bytes == 0 ? long_run_bytes : page_bytes);
}

}  // namespace policy
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
