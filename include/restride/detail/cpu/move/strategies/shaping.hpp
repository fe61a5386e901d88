// The functions with which strategies shape their matrices. The larger ones are not inlined: every
// strategy uses them, and their copies would be a tenth of a header-only build.
#pragma once

#include <initializer_list>

#include "restride/detail/cpu/move/blocking.hpp"

namespace restride::detail {

// One row of the dispatcher's table.
struct Strategy {
  const char* name;
  const char* reason;
  Traffic traffic;
  // Moves loops from `outer` to the sides. Returns false if the strategy does not apply.
  bool (*fit)(Matrix& matrix, const MoveKernels& kernels);
  // Estimated cycles for each byte written, with the data in cache.
  double (*cost)(const Matrix& matrix, const MoveKernels& kernels);
  // Gives the step its kernel, and says where that can stream. Or it gives the step its own walk.
  void (*equip)(MoveStep& step, const MoveKernels& kernels);
  // If not 0, fit() is slow. It is left to a full search, which has found nothing that takes so few
  // cycles for each vector.
  double least_vector_cycles = 0;
};

inline namespace RESTRIDE_ISA {

RESTRIDE_NOINLINE inline void start_matrix(const Box& box, Matrix& matrix) {
  matrix.src_offset_bytes = box.src_offset_bytes;
  matrix.dst_offset_bytes = box.dst_offset_bytes;
  matrix.unit_bytes = box.unit_bytes;
  matrix.tail_bytes = box.tail_bytes;
  matrix.padding_rows = 0;
  for (Side* side : {&matrix.rows, &matrix.cols}) {
    side->loops.clear();
    side->loops.items[0] = {1, 0, 0};  // So that a side without loops has steps too.
    side->count = side->least = side->granule = 1;
    side->listed = false;
  }
  matrix.outer.clear();
  for (const Loop& loop : box.loops) matrix.outer.push_back(loop);
}

RESTRIDE_NOINLINE inline void take_loop(Matrix& matrix, Side& side, int index) {
  side.loops.push_back(matrix.outer.remove(index));
  side.count *= side.loops.back().count;
}

// Takes the loop with this step in the destination, if there is one that leaves at most `most`
// rows.
RESTRIDE_NOINLINE inline bool take_row_loop(Matrix& matrix, int64_t dst_step_bytes,
                                            int64_t most = max_bytes) {
  for (int i = 0; i < matrix.outer.size() && !matrix.rows.loops.full(); ++i) {
    if (matrix.outer[i].dst_step_bytes != dst_step_bytes ||
        matrix.rows.count * matrix.outer[i].count > most)
      continue;
    take_loop(matrix, matrix.rows, i);
    return true;
  }
  return false;
}

// Takes a loop with this step in the source, turning it round if it runs backwards.
RESTRIDE_NOINLINE inline bool take_col_loop(Matrix& matrix, int64_t src_step_bytes,
                                            int64_t most = max_bytes) {
  for (int i = 0; i < matrix.outer.size() && !matrix.cols.loops.full(); ++i) {
    Loop& loop = matrix.outer[i];
    if (magnitude(loop.src_step_bytes) != src_step_bytes || matrix.cols.count * loop.count > most)
      continue;
    if (loop.src_step_bytes < 0) reverse(loop, matrix.src_offset_bytes, matrix.dst_offset_bytes);
    take_loop(matrix, matrix.cols, i);
    return true;
  }
  return false;
}

// Takes the loop that moves least in the source.
RESTRIDE_NOINLINE inline void take_nearest_col_loop(Matrix& matrix) {
  int64_t nearest = max_bytes;
  for (const Loop& loop : matrix.outer) nearest = lesser(nearest, magnitude(loop.src_step_bytes));
  take_col_loop(matrix, nearest);
}

inline bool extend_rows(Matrix& matrix, int64_t most = max_bytes) {
  return matrix.padding_rows == 0 &&
         take_row_loop(matrix, matrix.rows.count * dst_step(matrix.rows), most);
}

inline bool extend_cols(Matrix& matrix) {
  return take_col_loop(matrix, matrix.cols.count * src_step(matrix.cols));
}

// Lengthens the shorter side first, while a side has fewer than `enough` units.
RESTRIDE_NOINLINE inline void extend_sides(Matrix& matrix, int64_t enough) {
  const auto rows = [&] { return matrix.rows.count < enough && extend_rows(matrix); };
  const auto cols = [&] { return matrix.cols.count < enough && extend_cols(matrix); };
  while (matrix.rows.count < matrix.cols.count ? rows() || cols() : cols() || rows()) {
  }
}

// Whether a tail comes after the whole of the first outer loop, and not after each unit.
inline bool tail_follows_loop(const Matrix& matrix) {
  return matrix.tail_bytes != 0 && !matrix.outer.empty() &&
         matrix.outer[0].dst_step_bytes == matrix.unit_bytes;
}

// Makes the destination's contiguous run the rows, and its tail the last of them.
RESTRIDE_NOINLINE inline bool take_contiguous_rows(Matrix& matrix) {
  const int64_t unit = matrix.unit_bytes;
  if (matrix.tail_bytes == 0) return take_row_loop(matrix, unit);
  if (matrix.tail_bytes % unit != 0) return false;
  if (!take_row_loop(matrix, unit)) matrix.rows.loops.push_back({1, 0, unit});
  matrix.padding_rows = matrix.tail_bytes / unit;
  matrix.rows.count += matrix.padding_rows;
  matrix.tail_bytes = 0;
  return true;
}

// The cycles that each matrix spends on listing a side of several loops. One table can serve all
// matrices, unless the side's period is longer than a block.
RESTRIDE_NOINLINE inline double listing_cycles(const Matrix& matrix, const Side& side) {
  constexpr double cycles_per_run = 12;
  if (side.loops.size() <= 1) return 0;
  const double per_entry = cycles_per_run / static_cast<double>(side.loops[0].count);
  if (side.count > max_listed_block && period_of(side) > max_listed_block)
    return per_entry * static_cast<double>(side.count);
  return per_entry * static_cast<double>(lesser(side.count, max_listed_block)) /
         static_cast<double>(iteration_count(matrix.outer));
}

// The cost of `cycles` that are paid once for each matrix, and of the driver's own work.
// `call_cycles` are paid once for all the layers of a call.
RESTRIDE_NOINLINE inline double per_matrix_cost(const Matrix& matrix, double cycles,
                                                double call_cycles = 0) {
  const int64_t layers =
      matrix.outer.empty() || matrix.padding_rows != 0 ? 1 : matrix.outer[0].count;
  const double driver_cycles = (40 + call_cycles) / static_cast<double>(layers) +
                               listing_cycles(matrix, matrix.rows) +
                               listing_cycles(matrix, matrix.cols);
  const int64_t bytes =
      matrix.rows.count * matrix.cols.count * (matrix.unit_bytes + matrix.tail_bytes);
  return (driver_cycles + cycles) / static_cast<double>(bytes);
}

// The cost of `cycles` for each vector.
inline double per_vector(double cycles, const MoveKernels& kernels) {
  return cycles / static_cast<double>(kernels.vector_bytes);
}

// How much longer a side gets when its last step is shifted back over the one before.
inline double overlap_factor(int64_t count, int64_t step) {
  return static_cast<double>(round_up(count, step)) / static_cast<double>(count);
}

constexpr bool is_vector_element(int64_t bytes) { return bytes <= 8 && is_power_of_two(bytes); }

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
