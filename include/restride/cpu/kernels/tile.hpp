// Transposes: one side is contiguous in the source, the other in the destination.
//
// A lane holds K elements, and K registers make a K x K square in each lane. The second lane is
// loaded from K rows further down, so a transposed register is 2K consecutive elements of one
// destination column and nothing has to cross lanes.
//
// Tiles go down a panel of K columns, which writes K destination streams in order while the block's
// source lines wait in L1 for the next panels. At an edge, the last tile is shifted back over the
// one before.
#pragma once

#include "restride/cpu/block.hpp"
#include "restride/cpu/plane.hpp"
#include "restride/cpu/simd/networks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace tile {

// The second lane starts `lane_rows` below the first.
template <int Bytes>
RESTRIDE_INLINE void load_transposed(const Byte* src, const int64_t* rows, int64_t lane_rows,
                                     simd::Vector* cols) {
  RESTRIDE_UNROLL
  for (int i = 0; i < simd::lane_elements<Bytes>; ++i) {
    cols[i] = simd::load_lanes(src + rows[i], src + rows[i + lane_rows]);
  }
  simd::transpose_lanes<Bytes>(cols);
}

// For fewer rows than a tile has: the lanes overlap, and are stored apart.
template <int Bytes>
void transpose_short(const Block& block) {
  constexpr int width = simd::lane_elements<Bytes>;
  const Block b = block;
  const int64_t lane_rows = b.rows - width;
  for (int64_t panel = 0; panel < b.cols; panel += width) {
    const int64_t c = lesser(panel, b.cols - width);
    simd::Vector cols[to_size(width)];
    load_transposed<Bytes>(b.src + c * Bytes, b.src_rows, lane_rows, cols);
    RESTRIDE_UNROLL
    for (int i = 0; i < width; ++i) {
      Byte* dst = b.dst + b.dst_cols[c + i];
      simd::store_lanes(dst, dst + lane_rows * Bytes, cols[i]);
    }
  }
}

template <int Bytes, bool Prefetch>
void transpose(Block& block) {
  constexpr int width = simd::lane_elements<Bytes>;
  constexpr int height = width * simd::lanes;
  constexpr int lines = static_cast<int>(divide_up(width * simd::vector_bytes, line_bytes));
  if constexpr (simd::lanes > 1) {
    if (block.rows < height) return transpose_short<Bytes>(block);
  }
  const Block b = block;  // A local copy, which stores cannot alias.
  Prefetcher next = b.next;
  const int64_t last_row = b.rows - height;
  for (int64_t panel = 0; panel < b.cols; panel += width) {
    const int64_t c = lesser(panel, b.cols - width);
    const Byte* src = b.src + c * Bytes;
    const int64_t* dst_cols = b.dst_cols + c;
    for (int64_t row = 0; row < b.rows; row += height) {
      const int64_t r = lesser(row, last_row);
      Byte* dst = b.dst + r * Bytes;
      if constexpr (Prefetch) next.advance(lines);
      simd::Vector cols[to_size(width)];
      load_transposed<Bytes>(src, b.src_rows + r, simd::lanes > 1 ? width : 0, cols);
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) simd::store(dst + dst_cols[i], cols[i]);
      // A store that misses holds up all later ones, so the next panel's lines are asked for now.
      if (Prefetch && b.prefetch_dst) {
        RESTRIDE_UNROLL
        for (int i = 0; i < width; ++i) RESTRIDE_PREFETCH_L1(dst + dst_cols[i + width]);
      }
    }
  }
  block.next = next;
}

// Shapes the plane for squares of `width` units.
inline bool fit_squares(Plane& plane, int64_t width) {
  if (!take_contiguous_rows(plane) || !take_col_loop(plane, plane.unit_bytes)) return false;
  extend_sides(plane, greater(64, 256 / plane.unit_bytes));
  plane.rows.granule = width * simd::lanes;
  plane.cols.granule = width;
  plane.rows.listed = plane.cols.listed = true;
  return plane.rows.count >= width && plane.cols.count >= width;
}

inline bool fit(Plane& plane) {
  return is_vector_element(plane.unit_bytes) &&
         fit_squares(plane, simd::lane_bytes / plane.unit_bytes);
}

inline double cost(const Plane& plane) {
  const double cycles_per_vector = 1.5 + log2_of(plane.cols.granule);
  return cycles_per_vector / simd::vector_bytes *
             overlap_factor(plane.rows.count, plane.rows.granule) *
             overlap_factor(plane.cols.count, plane.cols.granule) +
         per_plane_cost(plane, 10);
}

// A block is about the size of L1. Only one line of each row is live at a time, so that is no limit
// of the cache's; it is how far ahead the prefetcher works.
inline void set_blocks(Step& step, const Conditions& conditions) {
  Plane& plane = step.plane;
  const int64_t units = conditions.l1_bytes / plane.unit_bytes;
  const int64_t live_rows = conditions.l1_bytes / line_bytes / 4;
  set_block(plane.rows, greater(live_rows, units / plane.cols.count));
  const bool whole_lines = dst_step(plane.cols) % line_bytes == 0;
  if (conditions.stream && plane.rows.blocks > 1 && whole_lines) {
    // Streamed lines need no neighbours, so the shape can favour long reads.
    set_block(plane.rows, 2 * line_bytes / plane.unit_bytes);
  }
  set_block(plane.cols, units / plane.rows.block);
  step.prefetches = conditions.beyond_l2;
}

inline void prepare(Step& step, const Conditions& conditions) {
  constexpr Kernel kernels[][2] = {{transpose<1, false>, transpose<1, true>},
                                   {transpose<2, false>, transpose<2, true>},
                                   {transpose<4, false>, transpose<4, true>},
                                   {transpose<8, false>, transpose<8, true>}};
  set_blocks(step, conditions);
  step.kernel = kernels[log2_of(step.plane.unit_bytes)][step.prefetches ? 1 : 0];
}

inline constexpr Strategy strategy{"tile", "each side is contiguous along a different axis", fit,
                                   cost, prepare};

}  // namespace tile
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
