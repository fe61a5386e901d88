// The position of one work item of a move: a block of one of its matrices.
#pragma once

#include "restride/detail/cpu/move/odometer.hpp"
#include "restride/detail/cpu/move/schedule.hpp"
#include "restride/detail/lower/share.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class BlockCursor {
 public:
  // `row_skew` moves every boundary between the rows' blocks back.
  BlockCursor(const Matrix& matrix, BlockOrder order, int64_t item, int64_t row_skew)
      : outer(matrix.outer, item == 0 ? 0 : item / (matrix.rows.blocks * matrix.cols.blocks)),
        matrix_(matrix),
        row_skew_(row_skew),
        cols_first_(order == BlockOrder::along_source),
        fast_blocks_(cols_first_ ? matrix.cols.blocks : matrix.rows.blocks),
        slow_blocks_(cols_first_ ? matrix.rows.blocks : matrix.cols.blocks),
        fast_(item == 0 ? 0 : item % fast_blocks_),
        slow_(item == 0 ? 0 : item / fast_blocks_ % slow_blocks_) {}

  Interval rows() const { return block_of(matrix_.rows, cols_first_ ? slow_ : fast_, row_skew_); }
  Interval cols() const { return block_of(matrix_.cols, cols_first_ ? fast_ : slow_, 0); }

  // After the last block it starts over.
  RESTRIDE_INLINE void advance() {
    if (++fast_ < fast_blocks_) return;
    fast_ = 0;
    if (++slow_ < slow_blocks_) return;
    slow_ = 0;
    outer.advance();
  }

  Odometer<max_loops> outer;

 private:
  static Interval block_of(const Side& side, int64_t index, int64_t skew) {
    const int64_t begin = index == 0 ? 0 : index * side.block - skew;
    const int64_t end = index + 1 == side.blocks ? side.count : (index + 1) * side.block - skew;
    return {begin, end - begin};
  }

  const Matrix& matrix_;
  int64_t row_skew_;
  bool cols_first_;
  int64_t fast_blocks_;
  int64_t slow_blocks_;
  int64_t fast_;
  int64_t slow_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
