// Repeats each column's one element for at least a lane.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/kernels/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

template <int Bytes>
void splat(Block& block) {
  const int64_t bytes = block.rows * Bytes;
  for_each_layer(block, [&](const Block& b) RESTRIDE_INLINE_LAMBDA {
    for (int64_t c = 0; c < b.cols; ++c) {
      Byte lane[simd::lane_bytes];
      RESTRIDE_UNROLL
      for (int i = 0; i < simd::lane_bytes; i += Bytes)
        move_exactly<Bytes>(lane + i, b.src + c * b.src_col_step);
      const simd::Vector vector = simd::load_repeated(lane);
      Byte* dst = b.dst + c * b.dst_col_step;
      if (bytes < simd::vector_bytes) {
        const auto address = [=](int i) RESTRIDE_INLINE_LAMBDA {
          return dst + lesser(i * lane_bytes, bytes - lane_bytes);
        };
        simd::store_lanes(address, vector);
        continue;
      }
      const int64_t last = bytes - simd::vector_bytes;
      for (int64_t i = 0; i < last; i += simd::vector_bytes) simd::store(dst + i, vector);
      simd::store(dst + last, vector);
    }
  });
}

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
