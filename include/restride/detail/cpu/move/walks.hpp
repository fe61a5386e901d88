// What a step's work items are, and how a thread runs its share of them.
#pragma once

#include "restride/detail/cpu/move/driver.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Where each matrix is one plain block, all are alike but for their addresses. Tiny tensors and
// small matrices would feel the Driver's bookkeeping.
inline void run_whole_matrices(const MoveStep& step, const Buffers& buffers, Interval items) {
  const Matrix& matrix = step.matrix;
  Arena scratch = buffers.scratch;
  const auto list = [&](const Side& side, OffsetTable::Of buffer) -> const int64_t* {
    if (!side.listed) return nullptr;
    OffsetTable table(side, buffer, scratch);
    table.seek(0, side.count);
    return table.entries;
  };
  const int64_t* src_rows = list(matrix.rows, OffsetTable::Of::src);
  const int64_t* dst_cols = list(matrix.cols, OffsetTable::Of::dst);
  Block block;
  start_block(step, buffers.fill, src_rows, dst_cols, block);
  block.rows = matrix.rows.count;
  block.cols = matrix.cols.count;
  block.src = buffers.src;
  block.dst = buffers.dst;
  if (matrix.outer.empty()) return step.kernel(block);
  // The fastest loop becomes the kernel's layers.
  const Loop& fastest = matrix.outer[0];
  block.layers = fastest;
  block.streams = step.schedule.streams && bytes_past_line(buffers.dst) == 0;
  Odometer position(matrix.outer, items.begin);
  for (int64_t left = items.count; left > 0; left -= block.layers.count) {
    block.src = buffers.src + position.src_bytes;
    block.dst = buffers.dst + position.dst_bytes;
    block.layers.count = lesser(left, position.left_in_fastest_loop());
    step.kernel(block);
    position.finish_fastest_loop();
  }
}

inline void run_blocks(const MoveStep& step, const Buffers& buffers, Interval items) {
  Driver(step, buffers).run(all_columns(step.matrix.cols), items);
}

// A band is one granule of a matrix's columns, from top to bottom. The last has the rest as well.
inline int64_t bands_of(const Side& cols) { return cols.count / cols.granule; }

// A share of bands is some whole matrices, with a part of one at either end.
inline void run_bands(const MoveStep& step, const Buffers& buffers, Interval items) {
  const Side& cols = step.matrix.cols;
  const int64_t bands = bands_of(cols);
  for (int64_t item = items.begin, left = items.count; left > 0;) {
    const int64_t first = item % bands;
    const int64_t end = lesser(first + left, bands);
    const int64_t matrices = end - first == bands ? left / bands : 1;
    const ColumnRange range =
        columns_between(cols, first * cols.granule, end == bands ? cols.count : end * cols.granule);
    const int64_t blocks = step.matrix.rows.blocks * range.blocks.count;
    Driver(step, buffers).run(range, {item / bands * blocks, matrices * blocks});
    item += matrices * (end - first);
    left -= matrices * (end - first);
  }
}

// Threads that took blocks from the same short columns would write between each other's lines, and
// each one's prefetching would take those lines from the others' caches. Bands keep threads apart,
// and where there are more bands than blocks, they also share out more evenly. Streamed
// lines are in no cache to be taken from, and bands would shorten the runs that are read.
inline bool is_shared_in_bands(const MoveStep& step) {
  return step.traffic == Traffic::squares && !step.schedule.streams && blocks_of(step.matrix) > 1 &&
         bands_of(step.matrix.cols) > blocks_of(step.matrix);
}

inline bool is_one_plain_block(const MoveStep& step) {
  const Matrix& matrix = step.matrix;
  const Schedule& schedule = step.schedule;
  return blocks_of(matrix) == 1 && !schedule.prefetches_next_src && !schedule.prefetches_next_dst &&
         step.staging.cols == 0 && matrix.padding_rows == 0 &&
         (!schedule.streams || (!matrix.outer.empty() && share_alignment(matrix.outer)));
}

// Gives the step its walk, and the work items that this walk counts in.
inline void choose_walk(MoveStep& step) {
  const Matrix& matrix = step.matrix;
  const bool takes_bands = is_shared_in_bands(step);
  step.walk = takes_bands ? run_bands : is_one_plain_block(step) ? run_whole_matrices : run_blocks;
  step.work_items =
      (takes_bands ? bands_of(matrix.cols) : blocks_of(matrix)) * iteration_count(matrix.outer);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
