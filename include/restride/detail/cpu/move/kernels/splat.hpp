// Repeats one element along a contiguous run of the destination: broadcasts, and long padding.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/plane.hpp"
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

inline bool fit(Plane& plane) {
  const int64_t bytes = plane.unit_bytes;
  if (!is_power_of_two(bytes) || bytes > simd::lane_bytes || plane.tail_bytes != 0) return false;
  if (!take_row_loop(plane, bytes) || src_step(plane.rows) != 0) return false;
  take_nearest_col_loop(plane);
  plane.rows.granule = simd::vector_bytes / bytes;
  plane.cols.listed = true;
  return plane.rows.count >= plane.rows.granule;
}

inline double cost(const Plane& plane) {
  return 1.0 / simd::vector_bytes +
         per_plane_cost(plane, 5.0 * static_cast<double>(plane.cols.count));
}

inline void prepare(Step& step, const Conditions& conditions) {
  constexpr Kernel kernels[] = {repeat<1>, repeat<2>, repeat<4>, repeat<8>, repeat<16>};
  Plane& plane = step.plane;
  const int64_t units = conditions.block_bytes / 4 / plane.unit_bytes;
  set_block(plane.rows, units);
  set_block(plane.cols, units / plane.rows.block);
  step.kernel = kernels[log2_of(plane.unit_bytes)];
}

inline constexpr Strategy strategy{"splat", "one value repeats along a contiguous run", fit, cost,
                                   prepare};

}  // namespace splat
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
