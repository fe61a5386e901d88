// Moving one unit at a time. `runs` is for units of 16 bytes or more, such as attention heads or
// the rows of a crop, which are a few vector moves each. `strided` is the last resort for smaller
// ones.
#pragma once

#include "restride/detail/cpu/move/strategies/shaping.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace units {

// An inner loop shorter than this is mostly its own overhead.
inline constexpr int64_t enough_units = 8;
inline constexpr int64_t enough_bytes = 512;

// The inner loop should be long. The destination's innermost serves if it fills a line, or several
// where it is so short that the kernel's unrolled loop would never run. Otherwise one of the next
// few takes its place, whose stores are still near each other.
inline int inner_loop(const Matrix& matrix) {
  constexpr int64_t unrolled_units = 4;
  constexpr int near_loops = 3;
  const int64_t count = matrix.outer[0].count;
  if (count * matrix.unit_bytes >= (count < unrolled_units ? unrolled_units : 1) * line_bytes)
    return 0;
  for (int i = 0; i < matrix.outer.size() && i < near_loops; ++i) {
    if (matrix.outer[i].count >= enough_units) return i;
  }
  return 0;
}

template <bool FillsALane>
bool fit(Matrix& matrix, const MoveKernels& /*kernels*/) {
  if ((matrix.unit_bytes + matrix.tail_bytes >= lane_bytes) != FillsALane) return false;
  if (!matrix.outer.empty()) {
    if (tail_follows_loop(matrix)) return false;
    take_loop(matrix, matrix.rows, inner_loop(matrix));
  }
  take_nearest_col_loop(matrix);
  extend_sides(matrix, greater(enough_units, enough_bytes / matrix.unit_bytes));
  matrix.rows.granule = line_bytes / gcd(matrix.unit_bytes, line_bytes);
  if (FillsALane && matrix.rows.granule > 4) matrix.rows.granule = 1;
  matrix.rows.listed = matrix.cols.listed = true;
  return true;
}

inline double cost(const Matrix& matrix, const MoveKernels& kernels) {
  const auto bytes = static_cast<double>(matrix.unit_bytes + matrix.tail_bytes);
  const double unit_cycles = matrix.tail_bytes != 0               ? 8
                             : is_power_of_two(matrix.unit_bytes) ? 1.5
                                                                  : 2.5;
  return unit_cycles / bytes + per_vector(1, kernels) +
         per_matrix_cost(matrix, 6.0 * static_cast<double>(matrix.cols.count));
}

inline void equip(MoveStep& step, const MoveKernels& kernels) {
  const Matrix& matrix = step.matrix;
  const int64_t bytes = matrix.unit_bytes;
  if (matrix.tail_bytes != 0) {
    step.kernel = kernels.units_with_tail;
  } else if (bytes >= line_bytes) {
    step.kernel = kernels.long_units;
  } else {
    step.kernel =
        (is_power_of_two(bytes) ? kernels.whole_units : kernels.split_units)[log2_of(bytes)];
  }
  if (bytes % line_bytes == 0 && has_contiguous_cols(matrix) && share_alignment(matrix.cols.loops))
    step.own_streaming = OwnStreaming::from_line_starts;
}

inline constexpr Strategy runs{
    "runs", "each unit is at least one vector", Traffic::units, fit<true>, cost, equip};
inline constexpr Strategy strided{
    "strided",      "no vector kernel suits these strides; scalar moves",
    Traffic::units, fit<false>,
    cost,           equip};

}  // namespace units

// The last resort for a run of the destination that is gathered from scattered units and ends in
// padding: a few pixels from planes to a padded block, say. The run is a column, and is kept whole.
namespace padded_runs {

inline bool fit(Matrix& matrix, const MoveKernels& /*kernels*/) {
  if (!tail_follows_loop(matrix)) return false;
  take_loop(matrix, matrix.rows, 0);
  take_nearest_col_loop(matrix);
  matrix.rows.least = matrix.rows.count;
  return true;
}

inline double cost(const Matrix& matrix, const MoveKernels& /*kernels*/) {
  const auto col_cycles = static_cast<double>(12 + 3 * matrix.rows.count);
  const int64_t col_bytes = matrix.rows.count * matrix.unit_bytes + matrix.tail_bytes;
  return col_cycles / static_cast<double>(col_bytes) + per_matrix_cost(matrix, 0);
}

inline void equip(MoveStep& step, const MoveKernels& kernels) {
  const int64_t bytes = step.matrix.unit_bytes;
  step.kernel = kernels.padded_runs[is_vector_element(bytes) ? log2_of(bytes) : 4];
}

inline constexpr Strategy strategy{
    "padded runs", "no vector kernel suits this run and its padding", Traffic::units, fit, cost,
    equip};

}  // namespace padded_runs
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
