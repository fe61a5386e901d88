// Fits a schedule to a matrix: the sizes of its blocks and of their stage, and the order of its
// outer loops. The limits here come from the kernels, the stage and the arena, and hold on any CPU.
#pragma once

#include "restride/detail/cpu/move/move_step.hpp"

namespace restride::detail {

// Bounds the driver's tables, and so its share of the arena.
inline constexpr int64_t max_listed_block = 256;
// The most padding that a kernel reads for one padding row of a block.
inline constexpr int64_t max_padding_row_bytes = 4096;
// What each half of a stage takes, unless the kernel needs more.
inline constexpr int64_t usual_move_stage_bytes = int64_t{4} * 1024;

// Bounds a stage's own tables.
inline constexpr int64_t max_staged_listed_cols = 64;
// A stage would gain nothing for runs so short that they are mostly their two partial lines.
inline constexpr int64_t min_staged_run_bytes = 8 * line_bytes;

inline namespace RESTRIDE_ISA {

// Blocks of about `target`. A side up to half as long again stays whole. The driver may lengthen
// the last block by `most_skew`.
RESTRIDE_NOINLINE inline void set_block(Side& side, int64_t target, int64_t most_skew = 0) {
  if (side.listed) target = lesser(target, max_listed_block);
  side.block = side.longest_block = side.count;
  side.blocks = 1;
  if (side.count <= target) return;
  // Blocks of whole periods all have the same table.
  const int64_t period = period_of(side);
  const int64_t common = period / gcd(period, side.granule) * side.granule;
  const int64_t multiple = common <= target ? common : side.granule;
  const int64_t block = greater(target - target % multiple, round_up(2 * side.least, side.granule));
  if (2 * side.count < 3 * block) return;
  side.block = block;
  side.blocks = (side.count + block / 2) / block;
  side.longest_block = greater(block, side.count - (side.blocks - 1) * block + most_skew);
}

inline void set_blocks(Matrix& matrix, int64_t block_bytes, int64_t run_bytes, int64_t most_rows) {
  const int64_t unit_bytes = matrix.unit_bytes + matrix.tail_bytes;
  const int64_t units = divide_down(block_bytes, unit_bytes);
  const bool is_one_block = matrix.rows.count * matrix.cols.count <= units;
  const int64_t rows = is_one_block ? matrix.rows.count
                                    : greater(divide_down(run_bytes, unit_bytes),
                                              divide_down(units, matrix.cols.count));
  set_block(matrix.rows, lesser(rows, most_rows), divide_down(line_bytes - 1, unit_bytes));
  const int64_t cols = divide_down(units, matrix.rows.block);
  // A block can be half as long again as its target.
  set_block(matrix.cols, matrix.padding_rows == 0
                             ? cols
                             : lesser(cols, max_padding_row_bytes / 2 / matrix.unit_bytes));
}

// For each half of a stage: what the tables of offsets and the padding may leave of the arena.
inline int64_t max_half_stage_bytes(const Matrix& matrix) {
  const auto table_bytes = [](const Side& side) {
    return side.listed ? 8 * lesser(side.count, 2 * max_listed_block) + 2 * Arena::alignment : 0;
  };
  const int64_t others =
      2 * table_bytes(matrix.rows) + 2 * table_bytes(matrix.cols) +
      3 * Arena::room_for<int64_t>(matrix.cols.listed ? max_staged_listed_cols : 0) +
      (matrix.padding_rows != 0 ? max_padding_row_bytes : 0);
  return (Arena::max_bytes - others) / 2 - Arena::alignment;
}

// The most rows to aim for, if the fewest columns that the kernel takes are to fit a stage.
inline int64_t most_staged_rows(const Matrix& matrix) {
  const int64_t col_bytes = max_half_stage_bytes(matrix) / matrix.cols.least - 2 * line_bytes;
  const int64_t rows = col_bytes / matrix.unit_bytes;
  return matrix.rows.count <= rows ? rows
                                   : (col_bytes - 2 * line_bytes) * 2 / 3 / matrix.unit_bytes;
}

// Enough for a line, and for whatever the kernel does at a time.
inline int64_t rows_to_overlap(const Matrix& matrix) {
  if (matrix.rows.blocks == 1) return 0;
  return round_up(divide_up(line_bytes - 1, matrix.unit_bytes),
                  lesser(matrix.rows.least, matrix.rows.granule));
}

inline Staging staging_for(const Matrix& matrix, bool streams) {
  const Side& cols = matrix.cols;
  const int64_t overlap_rows = streams ? rows_to_overlap(matrix) : 0;
  const bool is_one_run = matrix.rows.blocks == 1 && has_dense_cols(matrix);
  const int64_t col_bytes = (matrix.rows.longest_block + overlap_rows) * matrix.unit_bytes;
  // Columns that are an odd number of lines apart do not compete for L1's sets.
  const int64_t step_bytes = is_one_run ? col_bytes : round_up(col_bytes, line_bytes) | line_bytes;
  const int64_t fitting = lesser(max_half_stage_bytes(matrix) / step_bytes,
                                 cols.listed ? max_staged_listed_cols : max_bytes);
  const int64_t run_bytes = col_bytes * (is_one_run ? cols.count : 1);
  const bool is_short = matrix.rows.blocks == 1 && run_bytes < min_staged_run_bytes &&
                        !(run_bytes % line_bytes == 0 && share_alignment(cols.loops));
  if (fitting < cols.least || is_short) return {};
  const int64_t multiple = fitting >= cols.granule ? cols.granule : cols.least;
  const int64_t usual = lesser(usual_move_stage_bytes / step_bytes, fitting) / multiple * multiple;
  return {lesser(greater(usual, multiple), cols.longest_block), step_bytes, overlap_rows,
          is_one_run};
}

// The loops come sorted by the destination. Where either side may be the near one, the source
// counts for more, since reads cannot be put off as stores can.
inline void order_loops(Loops& outer, LoopOrder order) {
  if (order == LoopOrder::destination) return;
  const auto distance = [=](const Loop& loop) {
    const int64_t in_src = magnitude(loop.src_step_bytes);
    return order == LoopOrder::source ? in_src : lesser(in_src, 2 * magnitude(loop.dst_step_bytes));
  };
  const Loops unsorted = outer;
  outer.clear();
  for (const Loop& loop : unsorted)
    outer.insert_sorted(loop,
                        [&](const Loop& a, const Loop& b) { return distance(a) < distance(b); });
}

// Afterwards the step's schedule asks only for what the step can do.
inline void apply_schedule(MoveStep& step, bool may_stage) {
  Matrix& matrix = step.matrix;
  Schedule& schedule = step.schedule;
  if (!step.kernels->has_streaming) schedule.streams = false;
  // Only tiles of half a line to a register have that choice.
  const int64_t vector_bytes = step.kernels->vector_bytes;
  if (2 * vector_bytes != line_bytes) schedule.whole_tiles = vector_bytes == line_bytes;
  const bool has_stage = may_stage && has_contiguous_cols(matrix) &&
                         step.own_streaming != OwnStreaming::anywhere &&
                         (schedule.stages || schedule.streams);
  set_blocks(matrix, schedule.block_bytes, schedule.run_bytes,
             has_stage ? most_staged_rows(matrix) : max_bytes);
  step.staging = has_stage ? staging_for(matrix, schedule.streams) : Staging{};
  matrix.rows.longest_block += step.staging.overlap_rows;
  if (step.staging.cols == 0) {
    schedule.stages = false;
    if (step.own_streaming == OwnStreaming::nowhere) schedule.streams = false;
  }
  if (schedule.streams) {
    // A line that has been fetched is slower to stream over.
    schedule.prefetches_next_dst = false;
    schedule.dst_ahead_bytes = 0;
  }
  order_loops(matrix.outer, schedule.loop_order);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
