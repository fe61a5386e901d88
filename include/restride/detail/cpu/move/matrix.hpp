// How the CPU sees a box: as a matrix of units, inside outer loops, cut into blocks.
#pragma once

#include "restride/detail/base/opaque.hpp"
#include "restride/detail/cpu/move/kernel_table.hpp"
#include "restride/detail/lower/box.hpp"

namespace restride::detail {

inline constexpr int max_side_loops = 4;

// A matrix's rows or its columns. They may come from several axes: for OIHW weights with a 3 x 3
// window, I, H and W together give I x 9 rows, enough to fill whole tiles.
struct Side {
  FixedVector<Loop, max_side_loops> loops;  // Innermost first.
  int64_t count = 1;
  int64_t least = 1;    // The kernel needs at least this many at a time,
  int64_t granule = 1;  // and is fastest with a multiple of this.
  int64_t block = 1;    // The first and the last block may be shorter or longer.
  int64_t longest_block = 1;
  int64_t blocks = 1;
  bool listed = false;  // The kernel reads this side's offsets from a table.
};

// Rows are a constant step apart in the destination, and columns in the source. So unit (r, c) goes
//
//     from  source offset of row r + c * src_col_step
//     to    destination offset of column c + r * dst_row_step
struct Matrix {
  int64_t src_offset_bytes;
  int64_t dst_offset_bytes;
  int64_t unit_bytes;
  int64_t tail_bytes;    // The box's tail, unless it has become `padding_rows`.
  int64_t padding_rows;  // The last rows of `rows.count`, whose source is the padding value.
  Side rows;
  Side cols;
  Loops outer;
  Opaque<208> strategy_data;  // Whatever else the strategy works out for its own kernel.
};

inline namespace RESTRIDE_ISA {

inline int64_t src_step(const Side& side) { return side.loops.items[0].src_step_bytes; }
inline int64_t dst_step(const Side& side) { return side.loops.items[0].dst_step_bytes; }

// The units after which a side's pattern of offsets repeats.
inline int64_t period_of(const Side& side) {
  int64_t period = 1;
  for (int i = 0; i + 1 < side.loops.size(); ++i) period *= side.loops[i].count;
  return period;
}

inline int64_t blocks_of(const Matrix& matrix) { return matrix.rows.blocks * matrix.cols.blocks; }

// Whether each column is one run of the destination.
inline bool has_contiguous_cols(const Matrix& matrix) {
  return matrix.tail_bytes == 0 && dst_step(matrix.rows) == matrix.unit_bytes;
}

// Whether each column directly follows the previous one in the destination.
inline bool has_dense_cols(const Matrix& matrix) {
  return matrix.cols.loops.size() <= 1 &&
         dst_step(matrix.cols) == matrix.rows.count * matrix.unit_bytes;
}

// Whether all positions of the loops are at the same place in a line of the destination.
template <class AnyLoops>
bool share_alignment(const AnyLoops& loops) {
  for (const Loop& loop : loops) {
    if (loop.dst_step_bytes % line_bytes != 0) return false;
  }
  return true;
}

inline int64_t bytes_past_line(const Byte* address) {
  return static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(address) % line_bytes);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
