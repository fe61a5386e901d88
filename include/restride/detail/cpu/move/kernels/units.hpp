// Kernels that move one unit at a time, with nothing to rearrange inside it. A size that is not a
// power of two takes a masked move, or ends with a move that overlaps the one before.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/kernels/background_work.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

// `move(dst, src)` moves one unit. Both sides are listed.
template <int Unrolled, class Move>
RESTRIDE_INLINE void for_each_unit(const Block& block, int64_t unit_bytes, Move move) {
  const int64_t col_lines = divide_up(block.rows * unit_bytes, line_bytes);
  const int64_t cols_ahead = divide_up(block.dst_ahead_bytes, col_lines * line_bytes);
  for_each_layer(block, [&](const Block& b) RESTRIDE_INLINE_LAMBDA {
    for (int64_t c = 0; c < b.cols; ++c) {
      const Byte* src = b.src + c * b.src_col_step;
      Byte* dst = b.dst + b.dst_cols[c];
      if (cols_ahead != 0 && c + cols_ahead < b.cols) {
        const Byte* later = b.dst + b.dst_cols[c + cols_ahead];
        for (int64_t i = 0; i < col_lines; ++i) RESTRIDE_PREFETCH_L1(later + i * line_bytes);
      }
      keep_pace(b, col_lines);
      int64_t r = 0;
      for (; r + Unrolled <= b.rows; r += Unrolled) {
        RESTRIDE_UNROLL
        for (int i = 0; i < Unrolled; ++i, dst += b.dst_row_step)
          move(dst, src + b.src_rows[r + i]);
      }
      for (; Unrolled > 1 && r < b.rows; ++r, dst += b.dst_row_step) move(dst, src + b.src_rows[r]);
    }
  });
}

template <int Bytes>
void whole_units(Block& block) {
  for_each_unit<4>(block, Bytes, [](Byte* dst, const Byte* src) { move_exactly<Bytes>(dst, src); });
}

// For a size between Bytes and twice that.
template <int Bytes>
void split_units(Block& block) {
  const int64_t bytes = block.matrix->unit_bytes;
  for_each_unit<4>(block, bytes,
                   [=](Byte* dst, const Byte* src) { move_ends<Bytes>(dst, src, bytes); });
}

// For any size up to Most. One masked store replaces two overlapping ones.
template <int Most>
void masked_units(Block& block) {
  const int64_t bytes = block.matrix->unit_bytes;
  for_each_unit<4>(block, bytes,
                   [=](Byte* dst, const Byte* src) { simd::move_first<Most>(dst, src, bytes); });
}

// At least a line. To stream, it is a whole number of them.
inline void long_units(Block& block) {
  const int64_t bytes = block.matrix->unit_bytes;
  if (simd::has_streaming && block.streams) {
    return for_each_unit<1>(block, bytes, [=](Byte* dst, const Byte* src) {
      for (int64_t i = 0; i < bytes; i += line_bytes) stream_line(dst + i, src + i);
    });
  }
  for_each_unit<1>(block, bytes, [=](Byte* dst, const Byte* src) { move_lines(dst, src, bytes); });
}

inline void units_with_tail(Block& block) {
  const int64_t bytes = block.matrix->unit_bytes;
  const int64_t tail_bytes = block.matrix->tail_bytes;
  const Byte* fill = block.fill;
  for_each_unit<1>(block, bytes + tail_bytes, [=](Byte* dst, const Byte* src) {
    move_bytes(dst, src, bytes);
    move_bytes(dst + bytes, fill, tail_bytes);
  });
}

// The tail follows each column. `Bytes` is the unit's size, or 0 for any size.
template <int Bytes>
void padded_runs(Block& block) {
  const int64_t unit_bytes = Bytes != 0 ? Bytes : block.matrix->unit_bytes;
  const int64_t tail_bytes = block.matrix->tail_bytes;
  for_each_layer(block, [&](const Block& b) RESTRIDE_INLINE_LAMBDA {
    for (int64_t c = 0; c < b.cols; ++c) {
      const Byte* src = b.src + c * b.src_col_step;
      Byte* dst = b.dst + c * b.dst_col_step;
      for (int64_t r = 0; r < b.rows; ++r, dst += unit_bytes) {
        Bytes != 0 ? move_exactly<Bytes>(dst, src + r * b.src_row_step)
                   : move_bytes(dst, src + r * b.src_row_step, unit_bytes);
      }
      move_bytes(dst, b.fill, tail_bytes);
    }
  });
}

// The rows are bytes, and there is one column.
inline void contiguous_run(Block& block) {
  for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA {
    if (!b.streams) return static_cast<void>(std::memcpy(b.dst, b.src, to_size(b.rows)));
    for (int64_t done = 0; done < b.rows;) {
      const int64_t bytes =
          lesser(lines_per_turn * line_bytes - bytes_past_line(b.dst + done), b.rows - done);
      keep_pace(b, lines_per_turn);
      stream_bytes(b.dst + done, b.src + done, bytes);
      done += bytes;
    }
  });
}

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
