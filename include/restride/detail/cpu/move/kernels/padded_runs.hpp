// The last resort for a run of the destination that is gathered from scattered units and ends in
// padding: a few pixels from planes to a padded block, say. The run is a column, and is kept whole.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/shaping.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace padded_runs {

// `Bytes` is the unit's size, or 0 for any size.
template <int Bytes>
void gather(Block& block) {
  const Block b = block;
  const int64_t unit_bytes = Bytes != 0 ? Bytes : b.matrix->unit_bytes;
  const int64_t tail_bytes = b.matrix->tail_bytes;
  for (int64_t c = 0; c < b.cols; ++c) {
    const Byte* src = b.src + c * b.src_col_step;
    Byte* dst = b.dst + b.dst_cols[c];
    for (int64_t r = 0; r < b.rows; ++r, dst += unit_bytes) {
      Bytes != 0 ? move_exactly<Bytes>(dst, src + r * b.src_row_step)
                 : move_bytes(dst, src + r * b.src_row_step, unit_bytes);
    }
    move_bytes(dst, b.fill, tail_bytes);
  }
}

inline bool fit(Matrix& matrix) {
  if (!tail_follows_loop(matrix)) return false;
  take_loop(matrix, matrix.rows, 0);
  take_nearest_col_loop(matrix);
  matrix.cols.listed = true;
  return true;
}

inline double cost(const Matrix& matrix) {
  const auto col_cycles = static_cast<double>(12 + 3 * matrix.rows.count);
  const int64_t col_bytes = matrix.rows.count * matrix.unit_bytes + matrix.tail_bytes;
  return col_cycles / static_cast<double>(col_bytes) + per_matrix_cost(matrix, 0);
}

inline void prepare(MoveStep& step, const Conditions& conditions) {
  constexpr Kernel by_size[] = {gather<1>, gather<2>, gather<4>, gather<8>};
  Matrix& matrix = step.matrix;
  set_block(matrix.rows, matrix.rows.count);
  set_block(matrix.cols, conditions.block_bytes / (matrix.rows.count * matrix.unit_bytes));
  step.kernel =
      is_vector_element(matrix.unit_bytes) ? by_size[log2_of(matrix.unit_bytes)] : gather<0>;
}

inline constexpr Strategy strategy{"padded runs", "no vector kernel suits this run and its padding",
                                   fit, cost, prepare};

}  // namespace padded_runs
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
