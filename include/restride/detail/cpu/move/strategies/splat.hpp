// Repeats one element along a contiguous run of the destination: broadcasts, and long padding.
#pragma once

#include "restride/detail/cpu/move/strategies/shaping.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace splat {

inline bool fit(Matrix& matrix, const MoveKernels& /*kernels*/) {
  const int64_t bytes = matrix.unit_bytes;
  if (!is_power_of_two(bytes) || bytes > lane_bytes || matrix.tail_bytes != 0) return false;
  if (!take_row_loop(matrix, bytes) || src_step(matrix.rows) != 0) return false;
  take_nearest_col_loop(matrix);
  matrix.rows.least = lane_bytes / bytes;
  matrix.rows.granule = line_bytes / bytes;
  return matrix.rows.count >= matrix.rows.least;
}

inline double cost(const Matrix& matrix, const MoveKernels& kernels) {
  return per_vector(1, kernels) +
         per_matrix_cost(matrix, 5.0 * static_cast<double>(matrix.cols.count));
}

inline void equip(MoveStep& step, const MoveKernels& kernels) {
  step.kernel = kernels.splat[log2_of(step.matrix.unit_bytes)];
}

inline constexpr Strategy strategy{
    "splat", "one value repeats along a contiguous run", Traffic::in_order, fit, cost, equip};

}  // namespace splat
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
