// What runs and strided share: moving one unit at a time, in blocks that keep both sides in cache.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/shaping.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace units {

// `move(dst, src)` moves one unit.
template <int Unrolled, class Move>
RESTRIDE_INLINE void for_each_unit(Block& block, int64_t unit_bytes, Move move) {
  const Block b = block;  // A local copy, which stores cannot alias.
  Prefetcher next = b.next;
  const int64_t lines_per_col = divide_up(b.rows * unit_bytes, line_bytes);
  for (int64_t c = 0; c < b.cols; ++c) {
    const Byte* src = b.src + c * b.src_col_step;
    Byte* dst = b.dst + b.dst_cols[c];
    if (b.prefetch_dst) {
      const Byte* ahead = b.dst + b.dst_cols[c + 2];
      for (int64_t i = 0; i < lines_per_col; ++i) RESTRIDE_PREFETCH_L1(ahead + i * line_bytes);
    }
    next.advance(lines_per_col);
    int64_t r = 0;
    for (; r + Unrolled <= b.rows; r += Unrolled) {
      RESTRIDE_UNROLL
      for (int i = 0; i < Unrolled; ++i, dst += b.dst_row_step) move(dst, src + b.src_rows[r + i]);
    }
    for (; Unrolled > 1 && r < b.rows; ++r, dst += b.dst_row_step) move(dst, src + b.src_rows[r]);
  }
}

template <int Bytes>
void move_whole(Block& block) {
  for_each_unit<4>(block, Bytes, [](Byte* dst, const Byte* src) { move_exactly<Bytes>(dst, src); });
}

// For a size between Bytes and twice that.
template <int Bytes>
void move_in_two(Block& block) {
  const int64_t bytes = block.matrix->unit_bytes;
  for_each_unit<4>(block, bytes,
                   [=](Byte* dst, const Byte* src) { move_ends<Bytes>(dst, src, bytes); });
}

inline void move_with_tail(Block& block) {
  const int64_t bytes = block.matrix->unit_bytes;
  const int64_t tail_bytes = block.matrix->tail_bytes;
  const Byte* fill = block.fill;
  for_each_unit<1>(block, bytes + tail_bytes, [=](Byte* dst, const Byte* src) {
    move_bytes(dst, src, bytes);
    move_bytes(dst + bytes, fill, tail_bytes);
  });
}

// The inner loop should be long. Where the destination's is not, a longer one takes its place.
inline int inner_loop(const Matrix& matrix) {
  const int64_t run_bytes = matrix.outer[0].count * matrix.unit_bytes;
  if (run_bytes >= (matrix.outer[0].count < 4 ? 4 : 1) * line_bytes) return 0;
  for (int i = 0; i < matrix.outer.size() && i < 3; ++i) {
    if (matrix.outer[i].count >= thresholds::enough_units) return i;
  }
  return 0;
}

inline bool fills_a_lane(const Matrix& matrix) {
  return matrix.unit_bytes + matrix.tail_bytes >= simd::lane_bytes;
}

inline bool fit(Matrix& matrix) {
  if (!matrix.outer.empty()) {
    if (tail_follows_loop(matrix)) return false;
    take_loop(matrix, matrix.rows, inner_loop(matrix));
  }
  take_nearest_col_loop(matrix);
  extend_sides(matrix, greater(thresholds::enough_units,
                               thresholds::enough_units_bytes / matrix.unit_bytes));
  matrix.rows.listed = matrix.cols.listed = true;
  return true;
}

inline double cost(const Matrix& matrix) {
  const auto bytes = static_cast<double>(matrix.unit_bytes + matrix.tail_bytes);
  const double unit_cycles = matrix.tail_bytes != 0               ? 8
                             : is_power_of_two(matrix.unit_bytes) ? 1.5
                                                                  : 2.5;
  return unit_cycles / bytes + 1.0 / simd::vector_bytes +
         per_matrix_cost(matrix, 6.0 * static_cast<double>(matrix.cols.count));
}

inline void set_blocks(MoveStep& step, const Conditions& conditions) {
  Matrix& matrix = step.matrix;
  const int64_t unit_bytes = matrix.unit_bytes + matrix.tail_bytes;
  step.prefetches = conditions.far_beyond_l2 && dst_step(matrix.rows) == unit_bytes &&
                    src_step(matrix.cols) - matrix.unit_bytes < line_bytes;
  const int64_t col_bytes = step.prefetches && !step.streams ? thresholds::prefetched_col_bytes
                                                             : thresholds::unprefetched_col_bytes;
  set_block(matrix.rows, lesser(col_bytes / unit_bytes, fills_a_lane(matrix)
                                                            ? thresholds::max_rows_of_long_units
                                                            : thresholds::max_rows_of_short_units));
  const int64_t block_bytes = (conditions.far_beyond_l2 ? 2 : 1) * conditions.block_bytes;
  set_block(matrix.cols, block_bytes / (matrix.rows.block * unit_bytes));
}

}  // namespace units
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
