// Transposes: one side is contiguous in the source, and the other in the destination.
#pragma once

#include "restride/detail/cpu/move/strategies/shaping.hpp"
#include "restride/detail/cpu/move/tile_shape.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace tile {

// A side takes in further loops until it has this many units and bytes. Longer sides waste less at
// their edges, but need longer tables of offsets.
inline constexpr int64_t enough_units = 64;
inline constexpr int64_t enough_bytes = 256;

inline bool take_sides(Matrix& matrix) {
  if (!take_contiguous_rows(matrix) || !take_col_loop(matrix, matrix.unit_bytes)) return false;
  extend_sides(matrix, greater(enough_units, divide_down(enough_bytes, matrix.unit_bytes)));
  return true;
}

inline bool fit(Matrix& matrix, const MoveKernels& /*kernels*/) {
  if (!is_vector_element(matrix.unit_bytes) || !take_sides(matrix)) return false;
  const int shift = log2_of(matrix.unit_bytes);
  matrix.rows.least = matrix.cols.least = lane_bytes >> shift;
  matrix.rows.granule = matrix.cols.granule = line_bytes >> shift;
  matrix.rows.listed = matrix.cols.listed =
      matrix.rows.loops.size() > 1 || matrix.cols.loops.size() > 1 || matrix.padding_rows != 0;
  return matrix.rows.count >= matrix.rows.least && matrix.cols.count >= matrix.cols.least;
}

inline double cost(const Matrix& matrix, const MoveKernels& kernels) {
  const int64_t width = matrix.cols.least;
  const int64_t lanes = kernels.vector_bytes / lane_bytes;
  const int64_t tiled = rows_in_tiles(matrix.rows.count, width, lanes);
  const auto rows = static_cast<double>(matrix.rows.count);
  // A vector that straddles two lines is stored twice.
  const bool splits_stores = lanes > 2 && dst_step(matrix.cols) % kernels.vector_bytes != 0;
  // Columns that do not fill a tile go in panels, where each of four lanes is a load of its own.
  const double share_in_panels = static_cast<double>(matrix.cols.count % matrix.cols.granule) /
                                 static_cast<double>(matrix.cols.count);
  const double tile_cycles =
      (splits_stores ? 2.5 : 1.2) + log2_of(width) + (lanes > 2 ? 2.5 * share_in_panels : 0);
  const double strip_cycles = 0.5 + log2_of(width) + static_cast<double>(lanes);
  const double cycles = tile_cycles * static_cast<double>(round_up(tiled, lanes * width)) / rows *
                            overlap_factor(matrix.cols.count, width) +
                        strip_cycles *
                            static_cast<double>(round_up(matrix.rows.count - tiled, width)) / rows *
                            overlap_factor(matrix.cols.count, lanes * width);
  return per_vector(cycles, kernels) + per_matrix_cost(matrix, 35);
}

inline void equip(MoveStep& step, const MoveKernels& kernels) {
  const Matrix& matrix = step.matrix;
  const int size = log2_of(matrix.unit_bytes);
  step.kernel = (matrix.rows.listed ? kernels.listed_tiles : kernels.evenly_spaced_tiles)[size];
  if (kernels.tiles_write_lines[size] && share_alignment(matrix.cols.loops))
    step.own_streaming = OwnStreaming::from_line_starts;
}

inline constexpr Strategy strategy{
    "tile", "each side is contiguous along a different axis", Traffic::squares, fit, cost, equip};

}  // namespace tile

namespace triple_tile {

inline bool fit(Matrix& matrix, const MoveKernels& kernels) {
  const int64_t bytes = matrix.unit_bytes;
  if (kernels.permuted_bytes == 0 || (bytes != 3 && bytes != 6) || matrix.tail_bytes != 0)
    return false;
  if (!tile::take_sides(matrix)) return false;
  const int64_t width = triple_lane_bytes / bytes;
  matrix.rows.least = width * kernels.vector_bytes / lane_bytes;
  matrix.cols.least = 2 * width;  // The last panel needs a neighbour for its excess.
  matrix.rows.granule = 3 * line_bytes / bytes;
  matrix.cols.granule = 4 * width;
  matrix.rows.listed = matrix.cols.listed = true;
  return matrix.rows.count >= matrix.rows.least && matrix.cols.count >= matrix.cols.least;
}

inline double cost(const Matrix& matrix, const MoveKernels& kernels) {
  return per_vector(7, kernels) * overlap_factor(matrix.rows.count, matrix.rows.least) +
         per_matrix_cost(matrix, 10 + 4.0 * static_cast<double>(matrix.cols.count));
}

inline void equip(MoveStep& step, const MoveKernels& kernels) {
  step.kernel = kernels.triple_tiles[step.matrix.unit_bytes == 3 ? 0 : 1];
}

inline constexpr Strategy strategy{
    "triple tile", "a transpose of 3- or 6-byte units", Traffic::squares, fit, cost, equip};

}  // namespace triple_tile
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
