// What the driver hands to a kernel.
#pragma once

#include "restride/detail/cpu/move/move_step.hpp"

namespace restride::detail {

// Walks the lines of the next block's source, so that a kernel can ask for a few with each step.
// Spread out like that, the misses overlap the work; in one burst they would stall it.
struct Prefetcher {
  const Byte* line = nullptr;
  const Byte* row_end = nullptr;
  const Byte* base = nullptr;
  const int64_t* next_row = nullptr;
  const int64_t* last_row = nullptr;
  int64_t row_bytes = 0;

  // Two at a time, which halves the bookkeeping.
  RESTRIDE_INLINE void advance(int64_t lines) {
    for (int64_t i = 0; i < lines; i += 2) {
      if (line >= row_end) {
        if (next_row == last_row) return;
        start_row(base + *next_row++);
      }
      RESTRIDE_PREFETCH_L2(line);
      RESTRIDE_PREFETCH_L2(line + line_bytes);
      line += 2 * line_bytes;
    }
  }

  RESTRIDE_INLINE void start_row(const Byte* row) {
    line = row - reinterpret_cast<std::uintptr_t>(row) % line_bytes;
    row_end = row + row_bytes;
  }
};

// The column table runs this far past the block, for prefetching the destination.
inline constexpr int64_t col_lookahead = 32;

// A rectangle of a Matrix, which explains rows and columns. A kernel may write a byte of it twice,
// and nothing outside it.
struct Block {
  const Byte* src;
  Byte* dst;
  int64_t rows;
  int64_t cols;
  const int64_t* src_rows;  // For a listed side, its offsets from `src` or `dst`.
  const int64_t* dst_cols;
  int64_t src_row_step;  // For a side that is not listed, which has at most one loop.
  int64_t dst_col_step;
  int64_t dst_row_step;
  int64_t src_col_step;
  const Matrix* matrix;
  const Byte* fill;  // At least max_tail_bytes of padding.
  bool prefetch_dst;
  Prefetcher next;
};

}  // namespace restride::detail
