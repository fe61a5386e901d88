// The position of one block of a move, in one of its matrices.
#pragma once

#include "restride/detail/cpu/move/odometer.hpp"
#include "restride/detail/cpu/move/schedule.hpp"
#include "restride/detail/lower/share.hpp"

namespace restride::detail {

// Some of a matrix's columns, and the blocks that they lie in.
struct ColumnRange {
  Interval cols;
  Interval blocks;
};

inline namespace RESTRIDE_ISA {

inline ColumnRange all_columns(const Side& cols) { return {{0, cols.count}, {0, cols.blocks}}; }

inline ColumnRange columns_between(const Side& cols, int64_t begin, int64_t end) {
  const auto block_with = [&](int64_t col) { return lesser(col / cols.block, cols.blocks - 1); };
  const int64_t first = block_with(begin);
  return {{begin, end - begin}, {first, block_with(end - 1) + 1 - first}};
}

class BlockCursor {
 public:
  // It counts and visits only the blocks of `range`, cut to its columns. `row_skew` moves every
  // boundary between the rows' blocks back.
  BlockCursor(const Matrix& matrix, const ColumnRange& range, BlockOrder order, int64_t item,
              int64_t row_skew)
      : outer(matrix.outer, item == 0 ? 0 : item / (matrix.rows.blocks * range.blocks.count)),
        matrix_(matrix),
        range_(range),
        row_skew_(row_skew),
        cols_first_(order == BlockOrder::along_source),
        fast_blocks_(cols_first_ ? range.blocks.count : matrix.rows.blocks),
        slow_blocks_(cols_first_ ? matrix.rows.blocks : range.blocks.count),
        fast_(item == 0 ? 0 : item % fast_blocks_),
        slow_(item == 0 ? 0 : item / fast_blocks_ % slow_blocks_) {}

  Interval rows() const { return block_of(matrix_.rows, cols_first_ ? slow_ : fast_, row_skew_); }

  Interval cols() const {
    const Interval whole =
        block_of(matrix_.cols, range_.blocks.begin + (cols_first_ ? fast_ : slow_), 0);
    const int64_t begin = greater(whole.begin, range_.cols.begin);
    return {begin,
            lesser(whole.begin + whole.count, range_.cols.begin + range_.cols.count) - begin};
  }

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
  ColumnRange range_;
  int64_t row_skew_;
  bool cols_first_;
  int64_t fast_blocks_;
  int64_t slow_blocks_;
  int64_t fast_;
  int64_t slow_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
