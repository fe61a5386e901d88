// Runs a step: walks its blocks, and gives each to the kernel.
//
// Everything that kernels have in common is here: block order, offset tables, padding rows
// and prefetching. Blocks go along the columns first, which reads the source in order.
#pragma once

#include "restride/detail/cpu/move/odometer.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// `skew` moves every boundary between blocks back.
RESTRIDE_INLINE Interval block_of(const Side& side, int64_t index, int64_t skew) {
  const int64_t begin = index == 0 ? 0 : index * side.block - skew;
  const int64_t end = index + 1 == side.blocks ? side.count : (index + 1) * side.block - skew;
  return {begin, end - begin};
}

// The position of one work item.
class BlockCursor {
 public:
  BlockCursor(const Plane& plane, int64_t item, int64_t row_skew)
      : outer(plane.outer, item == 0 ? 0 : item / (plane.rows.blocks * plane.cols.blocks)),
        plane_(plane),
        row_skew_(row_skew),
        row_block_(item == 0 ? 0 : item / plane.cols.blocks % plane.rows.blocks),
        col_block_(item == 0 ? 0 : item % plane.cols.blocks) {}

  Interval rows() const { return block_of(plane_.rows, row_block_, row_skew_); }
  Interval cols() const { return block_of(plane_.cols, col_block_, 0); }

  RESTRIDE_INLINE void advance() {
    if (++col_block_ < plane_.cols.blocks) return;
    col_block_ = 0;
    if (++row_block_ < plane_.rows.blocks) return;
    row_block_ = 0;
    outer.advance();
  }

  Odometer<max_loops> outer;

 private:
  const Plane& plane_;
  int64_t row_skew_;
  int64_t row_block_;
  int64_t col_block_;
};

// Sets what is the same for all of a step's blocks.
RESTRIDE_INLINE void start_block(const Step& step, const Byte* fill, const OffsetTable& src_rows,
                                 const OffsetTable& dst_cols, Block& block) {
  const Plane& plane = step.plane;
  block.src_rows = src_rows.entries;
  block.dst_cols = dst_cols.entries;
  block.src_row_step = src_step(plane.rows);
  block.dst_row_step = dst_step(plane.rows);
  block.src_col_step = src_step(plane.cols);
  block.dst_col_step = dst_step(plane.cols);
  block.plane = &plane;
  block.fill = fill;
  block.prefetch_dst = step.prefetches;
}

class Driver {
 public:
  Driver(const Step& step, const Byte* src, Byte* dst, const Byte* fill)
      : step_(step),
        plane_(step.plane),
        src_(src),
        dst_(dst),
        src_rows_(plane_.rows, OffsetTable::Of::src),
        next_src_rows_(plane_.rows, OffsetTable::Of::src),
        dst_cols_(plane_.cols, OffsetTable::Of::dst) {
    start_block(step, fill, src_rows_, dst_cols_, block_);
    if (plane_.padding_rows != 0) fill_padding_row(fill);
  }

  RESTRIDE_NOINLINE void run(int64_t first, int64_t last) {
    BlockCursor cursor(plane_, first, row_skew());
    for (int64_t item = first; item < last; ++item) {
      place_block(cursor);
      cursor.advance();
      if (step_.prefetches) aim_prefetcher(cursor);
      step_.kernel(block_);
    }
    // Streaming stores are weakly ordered, so each thread must publish its own.
    if (step_.streams) simd::stream_fence();
  }

 private:
  // Puts the boundaries between row blocks on the destination's cache lines, wherever the buffer
  // starts. Then only the two ends of a column are partial lines.
  int64_t row_skew() const {
    const Side& rows = plane_.rows;
    if (rows.blocks == 1 || dst_step(rows) != plane_.unit_bytes) return 0;
    const int64_t skew = bytes_past_line(dst_) / plane_.unit_bytes;
    return skew <= rows.block / 2 ? skew : 0;
  }

  int64_t data_rows(const Interval& rows) const {
    return clamp(plane_.rows.count - plane_.padding_rows - rows.begin, 0, rows.count);
  }

  RESTRIDE_INLINE void place_block(const BlockCursor& cursor) {
    const Interval rows = cursor.rows();
    const Interval cols = cursor.cols();
    const int64_t with_data = data_rows(rows);
    const int64_t lookahead = step_.prefetches ? col_lookahead : 0;
    block_.rows = rows.count;
    block_.cols = cols.count;
    block_.src = src_ + (cursor.outer.src_bytes + src_rows_.seek(rows.begin, with_data) +
                         cols.begin * block_.src_col_step);
    block_.dst = dst_ + (cursor.outer.dst_bytes + rows.begin * block_.dst_row_step +
                         dst_cols_.seek(cols.begin, cols.count + lookahead));
    if (with_data != rows.count) {
      // To a kernel, a padding row is a row like any other that happens to lie elsewhere.
      const auto distance = reinterpret_cast<std::intptr_t>(padding_row_) -
                            reinterpret_cast<std::intptr_t>(block_.src);
      src_rows_.redirect(with_data, rows.count, distance);
    }
  }

  void aim_prefetcher(const BlockCursor& cursor) {
    const Interval rows = cursor.rows();
    const Interval cols = cursor.cols();
    const int64_t count = data_rows(rows);
    Prefetcher& next = block_.next;
    next.base = src_ + (cursor.outer.src_bytes + next_src_rows_.seek(rows.begin, count) +
                        cols.begin * block_.src_col_step);
    next.row_bytes = (cols.count - 1) * block_.src_col_step + plane_.unit_bytes;
    next.next_row = next_src_rows_.entries;
    next.last_row = next.next_row + count;
    next.line = next.row_end;
    const int64_t gap_bytes = block_.src_row_step - next.row_bytes;
    if (plane_.rows.loops.size() == 1 && gap_bytes >= 0 && gap_bytes < line_bytes) {
      // Rows that share lines are walked as one.
      next.row_bytes = count * block_.src_row_step;
      next.last_row = next.next_row + lesser(count, 1);
    }
  }

  void fill_padding_row(const Byte* fill) {
    const int64_t bytes = lesser(2 * plane_.cols.block * plane_.unit_bytes, max_padding_row_bytes);
    for (int64_t i = 0; i < bytes; i += line_bytes)
      move_exactly<line_bytes>(padding_row_ + i, fill);
  }

  const Step& step_;
  const Plane& plane_;
  const Byte* src_;
  Byte* dst_;
  Block block_;
  OffsetTable src_rows_;
  OffsetTable next_src_rows_;
  OffsetTable dst_cols_;
  alignas(line_bytes) Byte padding_row_[max_padding_row_bytes];
};

// Where each plane is one plain block, all are alike but for their addresses. Tiny tensors and
// small planes would feel the Driver's bookkeeping.
inline void run_whole_planes(const Step& step, const Byte* src, Byte* dst, const Byte* fill,
                             int64_t first, int64_t last) {
  const Plane& plane = step.plane;
  OffsetTable src_rows(plane.rows, OffsetTable::Of::src);
  OffsetTable dst_cols(plane.cols, OffsetTable::Of::dst);
  Block block;
  start_block(step, fill, src_rows, dst_cols, block);
  block.rows = plane.rows.count;
  block.cols = plane.cols.count;
  src_rows.seek(0, block.rows);
  dst_cols.seek(0, block.cols);
  Odometer position(plane.outer, first);
  for (int64_t item = first; item < last; ++item, position.advance()) {
    block.src = src + position.src_bytes;
    block.dst = dst + position.dst_bytes;
    step.kernel(block);
  }
}

inline void run_blocks(const Step& step, const Byte* src, Byte* dst, const Byte* fill,
                       int64_t first, int64_t last) {
  Driver(step, src, dst, fill).run(first, last);
}

inline Walk walk_for(const Step& step) {
  const Plane& plane = step.plane;
  const bool plain = !step.prefetches && !step.streams && plane.padding_rows == 0;
  return plain && plane.rows.blocks == 1 && plane.cols.blocks == 1 ? run_whole_planes : run_blocks;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
