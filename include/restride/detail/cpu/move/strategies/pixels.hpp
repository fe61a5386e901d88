// A few planes to interleaved pixels, and back. A tile would leave most of its rows or columns
// empty here. Instead one register for each plane goes through a network.
//
// A network needs dense pixels. Others go through a buffer, each widened to a power of two.
#pragma once

#include "restride/detail/cpu/move/rotation.hpp"
#include "restride/detail/cpu/move/strategies/shaping.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace pixels {

// A row of pixels that goes through the buffer anyway takes in further loops until it is this long,
// and the pixels' places then come from a table.
inline constexpr int64_t enough_pixels = 128;

// What both directions see of a matrix.
struct Shape {
  int64_t pixels;
  int64_t channels;
  int64_t slots;  // The channels of the network, which may be more.
  bool is_widened;
  int64_t pixel_step_bytes;
};

inline const PixelKernels& fixed_network(const Matrix& matrix, int64_t slots,
                                         const MoveKernels& kernels) {
  return kernels.fixed_networks[log2_of(matrix.unit_bytes)][slots];
}

inline bool has_network(const Matrix& matrix, int64_t slots, const MoveKernels& kernels) {
  return slots >= 2 && slots <= max_network_channels &&
         (kernels.rotating[slots].interleave != nullptr ||
          fixed_network(matrix, slots, kernels).interleave != nullptr);
}

// Enough for one step of any network.
inline int64_t min_pixels(const Matrix& matrix, const MoveKernels& kernels) {
  return (kernels.permuted_bytes != 0 ? 1 : 2) * kernels.vector_bytes >> log2_of(matrix.unit_bytes);
}

// The most channels that several loops may make up. With more, a tile is as good.
inline int64_t max_channels(const Matrix& matrix, const MoveKernels& kernels) {
  const int64_t pixel_bytes = greater(kernels.permuted_bytes, lane_bytes);
  return clamp(pixel_bytes >> log2_of(matrix.unit_bytes), 4, max_network_channels);
}

inline bool can_run(const Shape& shape, const Matrix& matrix) {
  return !shape.is_widened ||
         (shape.channels >= 2 && shape.channels * matrix.unit_bytes <= lane_bytes);
}

inline double cost(const Shape& shape, Towards towards, const Matrix& matrix,
                   const MoveKernels& kernels) {
  const bool rotates = fixed_network(matrix, shape.slots, kernels).interleave == nullptr;
  const int rounds = log2_of(ceil_power_of_two(shape.slots));
  const int permutes = shape.slots % 2 == 0 ? 2 : 1;
  const double vector_cycles = rotates ? 0.5 + (permutes + rounds) * (kernels.has_masks ? 0.5 : 0.8)
                               : shape.slots == 3 && kernels.permuted_bytes == 0 ? 5
                                                                                 : 1 + rounds;
  // Pixels that rotate within lanes are loaded one lane at a time. That shows once there are so
  // many channels that the registers spill.
  const bool loads_by_lanes =
      rotates && towards == Towards::planes && kernels.permuted_bytes < kernels.vector_bytes;
  const double insert_cycles = loads_by_lanes && shape.slots > 8 ? 1.5 : 0;
  const double widening_cycles = matrix.rows.listed && matrix.cols.listed ? 5 : 2;
  const bool has_line_each = magnitude(shape.pixel_step_bytes) > 2 * line_bytes ||
                             (shape.is_widened && magnitude(shape.pixel_step_bytes) > line_bytes);
  const double pixel_cycles = (shape.is_widened ? widening_cycles : 0) + (has_line_each ? 4 : 0) +
                              per_vector(vector_cycles + insert_cycles, kernels) *
                                  static_cast<double>(shape.slots * matrix.unit_bytes);
  const double start_cycles =
      20 + (rotates ? 4.0 * permutes * static_cast<double>(shape.slots) : 0);
  return pixel_cycles / static_cast<double>(shape.channels * matrix.unit_bytes) *
             overlap_factor(shape.pixels, min_pixels(matrix, kernels)) +
         per_matrix_cost(matrix, shape.is_widened ? 30 + start_cycles : 6, start_cycles);
}

inline void equip(const Shape& shape, Towards towards, MoveStep& step, const MoveKernels& kernels) {
  const auto direction =
      towards == Towards::pixels ? &PixelKernels::interleave : &PixelKernels::deinterleave;
  Matrix& matrix = step.matrix;
  PixelPlan& plan = matrix.strategy_data.make<PixelPlan>();
  plan.network = fixed_network(matrix, shape.slots, kernels).*direction;
  if (plan.network == nullptr) {
    plan.network = kernels.rotating[shape.slots].*direction;
    make_rotation(static_cast<int>(shape.slots), static_cast<int>(matrix.unit_bytes),
                  static_cast<int>(kernels.permuted_bytes), towards, plan.rotation);
  }
  step.kernel = shape.is_widened
                    ? kernels.widening[log2_of(shape.slots * matrix.unit_bytes) - 1].*direction
                    : plan.network;
}

}  // namespace pixels

// Rows are channels, and columns are pixels.
namespace interleave {

inline pixels::Shape shape_of(const Matrix& matrix, const MoveKernels& kernels) {
  const int64_t channels = matrix.rows.count;
  const bool is_direct = has_dense_cols(matrix) && pixels::has_network(matrix, channels, kernels);
  return {matrix.cols.count, channels, is_direct ? channels : ceil_power_of_two(channels),
          !is_direct, dst_step(matrix.cols)};
}

inline bool fit(Matrix& matrix, const MoveKernels& kernels) {
  const int64_t bytes = matrix.unit_bytes;
  if (!is_vector_element(bytes)) return false;
  if (!take_contiguous_rows(matrix) || !take_col_loop(matrix, bytes)) return false;
  while (extend_rows(matrix, pixels::max_channels(matrix, kernels))) {
  }
  const int64_t least = pixels::min_pixels(matrix, kernels);
  const bool needs_more = matrix.cols.count < least || shape_of(matrix, kernels).is_widened;
  while (needs_more && matrix.cols.count < pixels::enough_pixels && extend_cols(matrix)) {
  }
  matrix.rows.listed = true;
  matrix.rows.least = matrix.rows.granule = matrix.rows.count;
  matrix.cols.listed = matrix.cols.loops.size() > 1;
  matrix.cols.least = least;
  matrix.cols.granule = line_bytes >> log2_of(bytes);
  return matrix.cols.count >= least && pixels::can_run(shape_of(matrix, kernels), matrix);
}

inline double cost(const Matrix& matrix, const MoveKernels& kernels) {
  return pixels::cost(shape_of(matrix, kernels), Towards::pixels, matrix, kernels);
}

inline void equip(MoveStep& step, const MoveKernels& kernels) {
  const pixels::Shape shape = shape_of(step.matrix, kernels);
  pixels::equip(shape, Towards::pixels, step, kernels);
  if (!shape.is_widened) step.own_streaming = OwnStreaming::from_line_starts;
}

inline constexpr Strategy strategy{
    "interleave", "a few planes become interleaved pixels", Traffic::from_planes, fit, cost, equip};

}  // namespace interleave

// Rows are pixels, and columns are channels. A pixel may have more slots than are wanted, as in
// RGBA to RGB planes; taking every second element is the case of one channel in two slots.
namespace deinterleave {

inline pixels::Shape shape_of(const Matrix& matrix, const MoveKernels& kernels) {
  const int64_t channels = matrix.cols.count;
  const int64_t step_bytes = src_step(matrix.rows);
  const int64_t slots = step_bytes >> log2_of(matrix.unit_bytes);
  const bool is_direct = matrix.rows.loops.size() == 1 && slots * matrix.unit_bytes == step_bytes &&
                         channels <= slots && pixels::has_network(matrix, slots, kernels);
  return {matrix.rows.count, channels, is_direct ? slots : ceil_power_of_two(channels), !is_direct,
          step_bytes};
}

inline bool fit(Matrix& matrix, const MoveKernels& kernels) {
  const int64_t bytes = matrix.unit_bytes;
  if (!is_vector_element(bytes) || matrix.tail_bytes != 0) return false;
  if (!take_row_loop(matrix, bytes)) return false;
  const int64_t least = pixels::min_pixels(matrix, kernels);
  // The first loop alone may have any number that has a network.
  for (int64_t most = max_network_channels; take_col_loop(matrix, matrix.cols.count * bytes, most);)
    most = pixels::max_channels(matrix, kernels);
  const bool needs_more = matrix.rows.count < least || shape_of(matrix, kernels).is_widened;
  while (needs_more && matrix.rows.count < pixels::enough_pixels && extend_rows(matrix)) {
  }
  const pixels::Shape shape = shape_of(matrix, kernels);
  matrix.rows.listed = matrix.rows.loops.size() > 1;
  // The kernel moves the last pixel apart, where its unused slots may lie past the buffer's end.
  matrix.rows.least = least + (!shape.is_widened && shape.channels < shape.slots ? 1 : 0);
  matrix.rows.granule = line_bytes >> log2_of(bytes);
  matrix.cols.listed = true;
  matrix.cols.least = matrix.cols.granule = matrix.cols.count;
  return matrix.rows.count >= matrix.rows.least && pixels::can_run(shape, matrix);
}

inline double cost(const Matrix& matrix, const MoveKernels& kernels) {
  return pixels::cost(shape_of(matrix, kernels), Towards::planes, matrix, kernels);
}

inline void equip(MoveStep& step, const MoveKernels& kernels) {
  const pixels::Shape shape = shape_of(step.matrix, kernels);
  pixels::equip(shape, Towards::planes, step, kernels);
  if (!shape.is_widened && shape.channels == shape.slots && kernels.vector_bytes == line_bytes &&
      share_alignment(step.matrix.cols.loops))
    step.own_streaming = OwnStreaming::from_line_starts;
}

inline constexpr Strategy strategy{
    "deinterleave", "interleaved pixels become a few planes", Traffic::to_planes, fit, cost, equip};

}  // namespace deinterleave
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
