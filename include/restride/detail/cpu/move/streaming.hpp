// What the kernels' streaming forms share.
//
// A streaming store saves reading the line first, but only if the line is written whole and at
// once: a line in pieces is several times slower than with ordinary stores. So these kernels find
// the destination's lines wherever the buffer starts, and collect each in registers. What is left
// at a block's edges gets ordinary stores.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/shaping.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline constexpr int line_vectors = line_bytes / simd::vector_bytes;

// Whether all columns start at the same place in a line.
inline bool cols_share_alignment(const Matrix& matrix) {
  for (const Loop& loop : matrix.cols.loops) {
    if (loop.dst_step_bytes % line_bytes != 0) return false;
  }
  return true;
}

// The fewest steps from `address` that end at the start of a line, but no more than `most`.
inline int64_t steps_to_line(const Byte* address, int64_t step_bytes, int64_t most) {
  for (int64_t steps = 0; steps < lesser(line_bytes, most); ++steps) {
    if ((bytes_past_line(address) + steps * step_bytes) % line_bytes == 0) return steps;
  }
  return most;
}

// Moves the rows [top, bottom) of the columns [left, right), one element at a time.
RESTRIDE_NOINLINE inline void move_edge(const Block& block, int64_t top, int64_t bottom,
                                        int64_t left, int64_t right) {
  const Block b = block;
  const bool rows_listed = b.matrix->rows.listed;
  const int64_t bytes = b.matrix->unit_bytes;
  for (int64_t c = left; c < right && top < bottom; ++c) {
    const Byte* src = b.src + c * b.src_col_step;
    Byte* dst = b.dst + (b.matrix->cols.listed ? b.dst_cols[c] : c * b.dst_col_step);
    for (int64_t r = top; r < bottom; ++r)
      move_within_lane(dst + r * bytes, src + (rows_listed ? b.src_rows[r] : r * b.src_row_step),
                       bytes);
  }
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
