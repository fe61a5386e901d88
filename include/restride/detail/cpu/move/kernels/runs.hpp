// Units of 16 bytes or more: attention heads, one block size to another, rows of a crop.
//
// Such a unit is a few vector moves, and nothing within it needs rearranging. A size that is not a
// power of two ends with a move that overlaps the one before.
#pragma once

#include "restride/detail/cpu/move/kernels/units.hpp"
#include "restride/detail/cpu/move/streaming.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace runs {

inline void move_long(Block& block) {
  const int64_t bytes = block.matrix->unit_bytes;
  units::for_each_unit<1>(block, bytes,
                          [=](Byte* dst, const Byte* src) { move_lines(dst, src, bytes); });
}

// A line is gathered lane by lane, since it may span two units or more.
inline void stream_column(const Block& block, const Byte* src, Byte* dst) {
  constexpr int lane = simd::lane_bytes;
  const int64_t unit_bytes = block.matrix->unit_bytes;
  const int64_t* row = block.src_rows;
  const Byte* from = nullptr;
  const Byte* unit_end = nullptr;
  const auto next_lane = [&]() RESTRIDE_INLINE_LAMBDA {
    if (from == unit_end) unit_end = (from = src + *row++) + unit_bytes;
    return (from += lane) - lane;
  };
  Byte* const end = dst + block.rows * unit_bytes;
  for (; dst != end && bytes_past_line(dst) != 0; dst += lane) move_exactly<lane>(dst, next_lane());
  for (; end - dst >= line_bytes; dst += line_bytes) {
    simd::Vector vectors[line_vectors];
    RESTRIDE_UNROLL
    for (simd::Vector& vector : vectors) {
      const Byte* low = next_lane();
      vector = simd::load_lanes(low, simd::lanes > 1 ? next_lane() : low);
    }
    RESTRIDE_UNROLL
    for (int i = 0; i < line_vectors; ++i) simd::stream(dst + i * simd::vector_bytes, vectors[i]);
  }
  for (; dst != end; dst += lane) move_exactly<lane>(dst, next_lane());
}

inline void streamed(Block& block) {
  const int64_t col_bytes = block.rows * block.matrix->unit_bytes;
  for (int64_t c = 0; c < block.cols; ++c) {
    Byte* dst = block.dst + block.dst_cols[c];
    if (bytes_past_line(dst) != 0) RESTRIDE_PREFETCH_L1(dst + col_bytes);
    block.next.advance(col_bytes / line_bytes);
    stream_column(block, block.src + c * block.src_col_step, dst);
  }
}

inline bool can_stream(const Matrix& matrix) {
  return matrix.tail_bytes == 0 && matrix.unit_bytes % simd::lane_bytes == 0 &&
         dst_step(matrix.rows) == matrix.unit_bytes &&
         matrix.rows.count * matrix.unit_bytes >= thresholds::min_streamed_units_col_bytes;
}

inline Kernel kernel_for(const Matrix& matrix) {
  const int64_t bytes = matrix.unit_bytes;
  if (matrix.tail_bytes != 0) return units::move_with_tail;
  if (bytes >= line_bytes) return bytes == 64 ? units::move_whole<64> : move_long;
  if (bytes >= 32) return bytes == 32 ? units::move_whole<32> : units::move_in_two<32>;
  return bytes == 16 ? units::move_whole<16> : units::move_in_two<16>;
}

inline bool fit(Matrix& matrix) { return units::fills_a_lane(matrix) && units::fit(matrix); }

inline void prepare(MoveStep& step, const Conditions& conditions) {
  step.streams = conditions.streaming == Streaming::all && can_stream(step.matrix);
  units::set_blocks(step, conditions);
  step.kernel = step.streams ? streamed : kernel_for(step.matrix);
}

inline constexpr Strategy strategy{"runs", "each unit is at least one vector", fit, units::cost,
                                   prepare};

}  // namespace runs
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
