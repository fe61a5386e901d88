// Repeats one element along a contiguous run of the destination: broadcasts, and long padding.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/shaping.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace splat {

template <int Bytes>
void repeat(Block& block) {
  const Block b = block;
  const int64_t last = b.rows * Bytes - simd::vector_bytes;
  for (int64_t c = 0; c < b.cols; ++c) {
    Byte repeated[simd::vector_bytes];
    RESTRIDE_UNROLL
    for (int i = 0; i < simd::vector_bytes; i += Bytes) {
      move_exactly<Bytes>(repeated + i, b.src + c * b.src_col_step);
    }
    const simd::Vector vector = simd::load(repeated);
    Byte* dst = b.dst + b.dst_cols[c];
    for (int64_t i = 0; i < last; i += simd::vector_bytes) simd::store(dst + i, vector);
    simd::store(dst + last, vector);
  }
}

inline bool fit(Matrix& matrix) {
  const int64_t bytes = matrix.unit_bytes;
  if (!is_power_of_two(bytes) || bytes > simd::lane_bytes || matrix.tail_bytes != 0) return false;
  if (!take_row_loop(matrix, bytes) || src_step(matrix.rows) != 0) return false;
  take_nearest_col_loop(matrix);
  matrix.rows.granule = simd::vector_bytes / bytes;
  matrix.cols.listed = true;
  return matrix.rows.count >= matrix.rows.granule;
}

inline double cost(const Matrix& matrix) {
  return 1.0 / simd::vector_bytes +
         per_matrix_cost(matrix, 5.0 * static_cast<double>(matrix.cols.count));
}

inline void prepare(MoveStep& step, const Conditions& conditions) {
  constexpr Kernel kernels[] = {repeat<1>, repeat<2>, repeat<4>, repeat<8>, repeat<16>};
  Matrix& matrix = step.matrix;
  const int64_t units =
      conditions.block_bytes / thresholds::splat_block_divisor / matrix.unit_bytes;
  set_block(matrix.rows, units);
  set_block(matrix.cols, units / matrix.rows.block);
  step.kernel = kernels[log2_of(matrix.unit_bytes)];
}

inline constexpr Strategy strategy{"splat", "one value repeats along a contiguous run", fit, cost,
                                   prepare};

}  // namespace splat
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
