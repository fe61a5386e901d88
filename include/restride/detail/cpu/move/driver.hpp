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
  BlockCursor(const Matrix& matrix, int64_t item, int64_t row_skew)
      : outer(matrix.outer, item == 0 ? 0 : item / (matrix.rows.blocks * matrix.cols.blocks)),
        matrix_(matrix),
        row_skew_(row_skew),
        row_block_(item == 0 ? 0 : item / matrix.cols.blocks % matrix.rows.blocks),
        col_block_(item == 0 ? 0 : item % matrix.cols.blocks) {}

  Interval rows() const { return block_of(matrix_.rows, row_block_, row_skew_); }
  Interval cols() const { return block_of(matrix_.cols, col_block_, 0); }

  RESTRIDE_INLINE void advance() {
    if (++col_block_ < matrix_.cols.blocks) return;
    col_block_ = 0;
    if (++row_block_ < matrix_.rows.blocks) return;
    row_block_ = 0;
    outer.advance();
  }

  Odometer<max_loops> outer;

 private:
  const Matrix& matrix_;
  int64_t row_skew_;
  int64_t row_block_;
  int64_t col_block_;
};

// Sets what is the same for all of a step's blocks.
RESTRIDE_INLINE void start_block(const MoveStep& step, const Byte* fill, const int64_t* src_rows,
                                 const int64_t* dst_cols, Block& block) {
  const Matrix& matrix = step.matrix;
  block.src_rows = src_rows;
  block.dst_cols = dst_cols;
  block.src_row_step = src_step(matrix.rows);
  block.dst_row_step = dst_step(matrix.rows);
  block.src_col_step = src_step(matrix.cols);
  block.dst_col_step = dst_step(matrix.cols);
  block.matrix = &matrix;
  block.fill = fill;
  block.prefetch_dst = step.prefetches;
}

class Driver {
 public:
  Driver(const MoveStep& step, const Buffers& buffers)
      : step_(step),
        matrix_(step.matrix),
        src_(buffers.src),
        dst_(buffers.dst),
        scratch_(buffers.scratch),
        src_rows_(matrix_.rows, OffsetTable::Of::src, scratch_),
        dst_cols_(matrix_.cols, OffsetTable::Of::dst, scratch_),
        next_src_rows_(step.prefetches ? matrix_.rows : no_side, OffsetTable::Of::src, scratch_),
        padding_row_(scratch_.take<Byte>(padding_row_bytes(matrix_))) {
    start_block(step, buffers.fill, src_rows_.entries, dst_cols_.entries, block_);
    for (int64_t i = 0; i < padding_row_bytes(matrix_); i += line_bytes)
      move_exactly<line_bytes>(padding_row_ + i, buffers.fill);
  }

  static int64_t scratch_bytes(const MoveStep& step) {
    const Matrix& matrix = step.matrix;
    return (step.prefetches ? 2 : 1) * OffsetTable::scratch_bytes(matrix.rows) +
           OffsetTable::scratch_bytes(matrix.cols) + padding_row_bytes(matrix);
  }

  RESTRIDE_NOINLINE void run(Interval items) {
    BlockCursor cursor(matrix_, items.begin, row_skew());
    for (int64_t done = 0; done < items.count; ++done) {
      place_block(cursor);
      cursor.advance();
      if (step_.prefetches) aim_prefetcher(cursor);
      step_.kernel(block_);
    }
    // Streaming stores are weakly ordered, so each thread must publish its own.
    if (step_.streams) simd::stream_fence();
  }

 private:
  static constexpr Side no_side{};

  static int64_t padding_row_bytes(const Matrix& matrix) {
    if (matrix.padding_rows == 0) return 0;
    return round_up(lesser(2 * matrix.cols.block * matrix.unit_bytes, max_padding_row_bytes),
                    line_bytes);
  }

  // Puts the boundaries between row blocks on the destination's cache lines, wherever the buffer
  // starts. Then only the two ends of a column are partial lines.
  int64_t row_skew() const {
    const Side& rows = matrix_.rows;
    if (rows.blocks == 1 || dst_step(rows) != matrix_.unit_bytes) return 0;
    const int64_t skew = bytes_past_line(dst_) / matrix_.unit_bytes;
    return skew <= rows.block / 2 ? skew : 0;
  }

  int64_t data_rows(const Interval& rows) const {
    return clamp(matrix_.rows.count - matrix_.padding_rows - rows.begin, 0, rows.count);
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
    next.row_bytes = (cols.count - 1) * block_.src_col_step + matrix_.unit_bytes;
    next.next_row = next_src_rows_.entries;
    next.last_row = next.next_row + count;
    next.line = next.row_end;
    const int64_t gap_bytes = block_.src_row_step - next.row_bytes;
    if (matrix_.rows.loops.size() == 1 && gap_bytes >= 0 && gap_bytes < line_bytes) {
      // Rows that share lines are walked as one.
      next.row_bytes = count * block_.src_row_step;
      next.last_row = next.next_row + lesser(count, 1);
    }
  }

  const MoveStep& step_;
  const Matrix& matrix_;
  const Byte* src_;
  Byte* dst_;
  Arena scratch_;
  Block block_;
  OffsetTable src_rows_;
  OffsetTable dst_cols_;
  OffsetTable next_src_rows_;
  Byte* padding_row_;
};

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
  Odometer position(matrix.outer, items.begin);
  for (int64_t done = 0; done < items.count; ++done, position.advance()) {
    block.src = buffers.src + position.src_bytes;
    block.dst = buffers.dst + position.dst_bytes;
    step.kernel(block);
  }
}

inline void run_blocks(const MoveStep& step, const Buffers& buffers, Interval items) {
  Driver(step, buffers).run(items);
}

inline Walk walk_for(const MoveStep& step) {
  const Matrix& matrix = step.matrix;
  const bool plain = !step.prefetches && !step.streams && matrix.padding_rows == 0;
  return plain && matrix.rows.blocks == 1 && matrix.cols.blocks == 1 ? run_whole_matrices
                                                                     : run_blocks;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
