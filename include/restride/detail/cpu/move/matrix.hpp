// How the CPU sees a box: as a matrix of units, inside outer loops, cut into blocks.
#pragma once

#include "restride/detail/base/opaque.hpp"
#include "restride/detail/lower/box.hpp"

namespace restride::detail {

inline constexpr int64_t line_bytes = 64;
inline constexpr int max_side_loops = 4;

// A matrix's rows or its columns. They may come from several axes: for OIHW weights with a 3 x 3
// window, I, H and W together give I x 9 rows, enough to fill whole tiles.
struct Side {
  FixedVector<Loop, max_side_loops> loops;  // Innermost first.
  int64_t count = 1;
  int64_t granule = 1;  // The kernel needs at least this many at a time.
  int64_t block = 1;    // The last block may be from half of this to one and a half.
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

}  // namespace restride::detail
