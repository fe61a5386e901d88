// What runs and strided share: moving one unit at a time, in blocks that keep both sides in cache.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/plane.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace units {

// `move(dst, src)` moves one unit.
template <int Unrolled, class Move>
RESTRIDE_INLINE void for_each_unit(Block& block, int64_t unit_bytes, Move move) {
  const Block b = block;  // A local copy, which stores cannot alias.
  Prefetcher next = b.next;
  const int64_t lines_per_col = divide_up(b.rows * unit_bytes, line_bytes);
  for (int64_t c = 0; c < b.cols; ++c) {
    const Byte* src = b.src + c * b.src_col_step;
    Byte* dst = b.dst + b.dst_cols[c];
    if (b.prefetch_dst) {
      const Byte* ahead = b.dst + b.dst_cols[c + 2];
      for (int64_t i = 0; i < lines_per_col; ++i) RESTRIDE_PREFETCH_L1(ahead + i * line_bytes);
    }
    next.advance(lines_per_col);
    int64_t r = 0;
    for (; r + Unrolled <= b.rows; r += Unrolled) {
      RESTRIDE_UNROLL
      for (int i = 0; i < Unrolled; ++i, dst += b.dst_row_step) move(dst, src + b.src_rows[r + i]);
    }
    for (; Unrolled > 1 && r < b.rows; ++r, dst += b.dst_row_step) move(dst, src + b.src_rows[r]);
  }
}

template <int Bytes>
void move_whole(Block& block) {
  for_each_unit<4>(block, Bytes, [](Byte* dst, const Byte* src) { move_exactly<Bytes>(dst, src); });
}

// For a size between Bytes and twice that.
template <int Bytes>
void move_in_two(Block& block) {
  const int64_t bytes = block.plane->unit_bytes;
  for_each_unit<4>(block, bytes,
                   [=](Byte* dst, const Byte* src) { move_ends<Bytes>(dst, src, bytes); });
}

inline void move_with_tail(Block& block) {
  const int64_t bytes = block.plane->unit_bytes;
  const int64_t tail_bytes = block.plane->tail_bytes;
  const Byte* fill = block.fill;
  for_each_unit<1>(block, bytes + tail_bytes, [=](Byte* dst, const Byte* src) {
    move_bytes(dst, src, bytes);
    move_bytes(dst + bytes, fill, tail_bytes);
  });
}

// The inner loop should be long. Where the destination's is not, a longer one takes its place.
inline int inner_loop(const Plane& plane) {
  constexpr int64_t long_enough = 8;
  const int64_t run_bytes = plane.outer[0].count * plane.unit_bytes;
  if (run_bytes >= (plane.outer[0].count < 4 ? 4 : 1) * line_bytes) return 0;
  for (int i = 0; i < plane.outer.size() && i < 3; ++i) {
    if (plane.outer[i].count >= long_enough) return i;
  }
  return 0;
}

inline bool fills_a_lane(const Plane& plane) {
  return plane.unit_bytes + plane.tail_bytes >= simd::lane_bytes;
}

inline bool fit(Plane& plane) {
  if (!plane.outer.empty()) {
    const bool tail_follows_loop = plane.outer[0].dst_step_bytes == plane.unit_bytes;
    if (plane.tail_bytes != 0 && tail_follows_loop) return false;
    take_loop(plane, plane.rows, inner_loop(plane));
  }
  take_nearest_col_loop(plane);
  extend_sides(plane, greater(8, 512 / plane.unit_bytes));
  plane.rows.listed = plane.cols.listed = true;
  return true;
}

inline double cost(const Plane& plane) {
  const auto bytes = static_cast<double>(plane.unit_bytes + plane.tail_bytes);
  const double unit_cycles = plane.tail_bytes != 0               ? 8
                             : is_power_of_two(plane.unit_bytes) ? 1.5
                                                                 : 2.5;
  return unit_cycles / bytes + 1.0 / simd::vector_bytes +
         per_plane_cost(plane, 6.0 * static_cast<double>(plane.cols.count));
}

inline void set_blocks(Step& step, const Conditions& conditions) {
  Plane& plane = step.plane;
  const int64_t unit_bytes = plane.unit_bytes + plane.tail_bytes;
  step.prefetches = conditions.far_beyond_l2 && dst_step(plane.rows) == unit_bytes &&
                    src_step(plane.cols) - plane.unit_bytes < line_bytes;
  // A column of the destination is prefetched in one burst, which should be only a few lines.
  const int64_t col_bytes = step.prefetches && !step.streams ? 1024 : 4096;
  // Each row keeps a line of the source in L1. Short units need more rows to make a run.
  set_block(plane.rows, lesser(col_bytes / unit_bytes, fills_a_lane(plane) ? 64 : 128));
  const int64_t block_bytes = (conditions.far_beyond_l2 ? 2 : 1) * conditions.block_bytes;
  set_block(plane.cols, block_bytes / (plane.rows.block * unit_bytes));
}

}  // namespace units
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
