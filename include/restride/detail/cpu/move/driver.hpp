// Goes through a step's blocks, and gives each to the kernel.
//
// Everything that kernels have in common is here: block order, offset tables, padding rows, the
// prefetching of the next block, and the way through a stage.
#pragma once

#include <cstring>

#include "restride/detail/cpu/move/block_cursor.hpp"
#include "restride/detail/cpu/move/write_stage.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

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
  block.layers = {1, 0, 0};
  block.matrix = &matrix;
  block.fill = fill;
  block.sweep_bytes = step.schedule.sweep_bytes;
  block.src_ahead_bytes = step.schedule.src_ahead_bytes;
  block.dst_ahead_bytes = step.schedule.dst_ahead_bytes;
  block.whole_tiles = step.schedule.whole_tiles;
  block.streams = false;
  block.background = nullptr;
}

class Driver {
 public:
  Driver(const MoveStep& step, const Buffers& buffers)
      : step_(step),
        matrix_(step.matrix),
        schedule_(step.schedule),
        src_(buffers.src),
        dst_(buffers.dst),
        scratch_(buffers.scratch),
        src_rows_(matrix_.rows, OffsetTable::Of::src, scratch_),
        dst_cols_(matrix_.cols, OffsetTable::Of::dst, scratch_),
        next_src_rows_(prefetched_rows(step), OffsetTable::Of::src, scratch_),
        next_dst_cols_(prefetched_cols(step), OffsetTable::Of::dst, scratch_),
        stage_(step, background_, scratch_),
        padding_row_(scratch_.take<Byte>(padding_row_bytes(matrix_))) {
    start_block(step, buffers.fill, src_rows_.entries, dst_cols_.entries, block_);
    for (int64_t i = 0; i < padding_row_bytes(matrix_); i += line_bytes)
      std::memcpy(padding_row_ + i, buffers.fill, line_bytes);
  }

  static int64_t scratch_bytes(const MoveStep& step) {
    const Matrix& matrix = step.matrix;
    return OffsetTable::scratch_bytes(matrix.rows) + OffsetTable::scratch_bytes(matrix.cols) +
           OffsetTable::scratch_bytes(prefetched_rows(step)) +
           OffsetTable::scratch_bytes(prefetched_cols(step)) + WriteStage::scratch_bytes(step) +
           padding_row_bytes(matrix);
  }

  RESTRIDE_NOINLINE void run(const ColumnRange& range, Interval blocks) {
    const int64_t skew = row_skew();
    overlap_rows_ = blocks_start_on_lines(skew) ? 0 : step_.staging.overlap_rows;
    BlockCursor cursor(matrix_, range, schedule_.block_order, blocks.begin,
                       overlap_rows_ == 0 ? skew : 0);
    const bool prefetches = schedule_.prefetches_next_src || schedule_.prefetches_next_dst;
    if (prefetches) block_.background = &background_;
    for (int64_t left = blocks.count; left > 0; --left) {
      place_block(cursor);
      cursor.advance();
      if (prefetches && left > 1) aim_prefetchers(cursor);
      block_.streams = schedule_.streams && can_kernel_stream();
      const bool wants_stage =
          schedule_.stages || overlap_rows_ != 0 || (schedule_.streams && !block_.streams);
      if (wants_stage && step_.staging.cols != 0) {
        stage_.run(block_, ends_);
      } else {
        step_.kernel(block_);
      }
      background_.next_src.finish();
      background_.next_dst.finish();
    }
    stage_.finish();
  }

 private:
  static constexpr Side no_side{};

  static const Side& prefetched_rows(const MoveStep& step) {
    return step.schedule.prefetches_next_src ? step.matrix.rows : no_side;
  }

  static const Side& prefetched_cols(const MoveStep& step) {
    return step.schedule.prefetches_next_dst ? step.matrix.cols : no_side;
  }

  static int64_t padding_row_bytes(const Matrix& matrix) {
    if (matrix.padding_rows == 0) return 0;
    return round_up(matrix.cols.longest_block * matrix.unit_bytes, line_bytes);
  }

  // Puts the boundaries between row blocks on the destination's cache lines, wherever the buffer
  // starts. Then only the two ends of a column are partial lines.
  int64_t row_skew() const {
    const Side& rows = matrix_.rows;
    if (rows.blocks == 1 || !has_contiguous_cols(matrix_)) return 0;
    const int64_t skew = bytes_past_line(dst_) / matrix_.unit_bytes;
    return rows.block - skew >= rows.least ? skew : 0;
  }

  // All but the first of each column.
  bool blocks_start_on_lines(int64_t skew) const {
    return bytes_past_line(dst_) == skew * matrix_.unit_bytes &&
           matrix_.rows.block * matrix_.unit_bytes % line_bytes == 0 &&
           share_alignment(matrix_.cols.loops) && share_alignment(matrix_.outer);
  }

  bool can_kernel_stream() const {
    if (step_.own_streaming != OwnStreaming::from_line_starts)
      return step_.own_streaming == OwnStreaming::anywhere;
    return bytes_past_line(block_.dst + (block_.dst_cols != nullptr ? block_.dst_cols[0] : 0)) == 0;
  }

  int64_t data_rows(const Interval& rows) const {
    return clamp(matrix_.rows.count - matrix_.padding_rows - rows.begin, 0, rows.count);
  }

  RESTRIDE_INLINE const Byte* seek_src(const BlockCursor& cursor, Interval rows,
                                       OffsetTable& table) const {
    return src_ + (cursor.outer.src_bytes + cursor.cols().begin * block_.src_col_step +
                   table.seek(rows.begin, data_rows(rows)));
  }

  RESTRIDE_INLINE Byte* seek_dst(const BlockCursor& cursor, Interval rows,
                                 OffsetTable& table) const {
    return dst_ + (cursor.outer.dst_bytes + rows.begin * block_.dst_row_step +
                   table.seek(cursor.cols().begin, cursor.cols().count));
  }

  RESTRIDE_INLINE void place_block(const BlockCursor& cursor) {
    const Interval own = cursor.rows();
    const int64_t overlap = lesser(overlap_rows_, own.begin);
    const Interval rows{own.begin - overlap, own.count + overlap};
    ends_ = {overlap * matrix_.unit_bytes,
             overlap_rows_ != 0 && own.begin + own.count != matrix_.rows.count};
    const int64_t with_data = data_rows(rows);
    block_.rows = rows.count;
    block_.cols = cursor.cols().count;
    block_.src = seek_src(cursor, rows, src_rows_);
    block_.dst = seek_dst(cursor, rows, dst_cols_);
    if (with_data != block_.rows) {
      // To a kernel, a padding row is a row like any other that happens to lie elsewhere.
      const auto distance = reinterpret_cast<std::intptr_t>(padding_row_) -
                            reinterpret_cast<std::intptr_t>(block_.src);
      src_rows_.redirect(with_data, block_.rows, distance);
    }
  }

  void aim_prefetchers(const BlockCursor& cursor) {
    const auto offsets_of = [](const Side& side, const OffsetTable& table) {
      return side.loops.size() > 1 ? table.entries : nullptr;
    };
    const int64_t cols = cursor.cols().count;
    if (schedule_.prefetches_next_src) {
      const Byte* src = seek_src(cursor, cursor.rows(), next_src_rows_);
      const Direction down{data_rows(cursor.rows()), block_.src_row_step,
                           offsets_of(matrix_.rows, next_src_rows_)};
      const Direction across{cols, block_.src_col_step, nullptr};
      const bool runs_go_down = down.offsets == nullptr && down.count > 0 &&
                                (cols == 1 || magnitude(down.step_bytes) < across.step_bytes);
      runs_go_down ? background_.next_src.aim(src, down, across, matrix_.unit_bytes)
                   : background_.next_src.aim(src, across, down, matrix_.unit_bytes);
    }
    if (schedule_.prefetches_next_dst) {
      background_.next_dst.aim(
          seek_dst(cursor, cursor.rows(), next_dst_cols_),
          {cursor.rows().count, block_.dst_row_step, nullptr},
          {cols, block_.dst_col_step, offsets_of(matrix_.cols, next_dst_cols_)},
          matrix_.unit_bytes);
    }
  }

  const MoveStep& step_;
  const Matrix& matrix_;
  const Schedule& schedule_;
  const Byte* src_;
  Byte* dst_;
  Arena scratch_;
  Block block_;
  int64_t overlap_rows_ = 0;
  ColumnEnds ends_{};
  Background background_;
  OffsetTable src_rows_;
  OffsetTable dst_cols_;
  OffsetTable next_src_rows_;
  OffsetTable next_dst_cols_;
  WriteStage stage_;
  Byte* padding_row_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
