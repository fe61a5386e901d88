// Transposes: one side is contiguous in the source, the other in the destination.
//
// A lane holds K elements, and K registers make a K x K square in each lane. The second lane is
// loaded from K rows further down, so a transposed register is 2K consecutive elements of one
// destination column and nothing has to cross lanes.
//
// Tiles usually go down a panel of K columns, and then down the next. At an edge, the last tile is
// shifted back over the one before.
#pragma once

#include <cstring>

#include "restride/cpu/block.hpp"
#include "restride/cpu/plane.hpp"
#include "restride/cpu/simd/networks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace tile {

// How far across() goes before it starts on the next rows. Its columns stay open in L1 meanwhile.
inline constexpr int64_t sweep_bytes = 256;

template <int Bytes>
struct Kernels {
  static constexpr int width = simd::lane_elements<Bytes>;
  static constexpr int height = width * simd::lanes;
  static constexpr int lines = static_cast<int>(divide_up(width * simd::vector_bytes, line_bytes));

  // The second lane starts `lane_rows` below the first.
  RESTRIDE_INLINE static void load(const Byte* src, const int64_t* rows, int64_t lane_rows,
                                   simd::Vector* vectors) {
    RESTRIDE_UNROLL
    for (int i = 0; i < width; ++i)
      vectors[i] = simd::load_lanes(src + rows[i], src + rows[i + lane_rows]);
    simd::transpose_lanes<Bytes>(vectors);
  }

  RESTRIDE_INLINE static void move(const Byte* src, const int64_t* rows, Byte* dst,
                                   const int64_t* cols) {
    simd::Vector vectors[to_size(width)];
    load(src, rows, height - width, vectors);
    RESTRIDE_UNROLL
    for (int i = 0; i < width; ++i) simd::store(dst + cols[i], vectors[i]);
  }

  // Writes a few destination streams in order, while the source's lines wait in L1 for later
  // panels.
  template <bool Prefetch>
  static void down(Block& block) {
    const Block b = block;  // A local copy, which stores cannot alias.
    Prefetcher next = b.next;
    const int64_t last_row = b.rows - height;
    for (int64_t panel = 0; panel < b.cols; panel += width) {
      const int64_t c = lesser(panel, b.cols - width);
      const Byte* src = b.src + c * Bytes;
      int64_t cols[to_size(width)];
      std::memcpy(cols, b.dst_cols + c, sizeof cols);
      for (int64_t row = 0, step = 0; row < b.rows; row += height, step += lines) {
        const int64_t r = lesser(row, last_row);
        move(src, b.src_rows + r, b.dst + r * Bytes, cols);
        if constexpr (Prefetch) {
          next.advance(lines);
          // A store that misses holds up all later ones, so the next panel's lines are fetched now,
          // a few of its columns with each tile.
          if (!b.prefetch_dst) continue;
          const int64_t* later = b.dst_cols + c + width + step % width;
          RESTRIDE_UNROLL
          for (int i = 0; i < lines; ++i) RESTRIDE_PREFETCH_L1(b.dst + r * Bytes + later[i]);
        }
      }
    }
    block.next = next;
  }

  // Finishes each source line in one visit, for rows that are few or collide in L1.
  static void across(Block& block) {
    const Block b = block;
    for (int64_t first = 0; first < b.cols; first += sweep_bytes / Bytes) {
      const int64_t end = lesser(first + sweep_bytes / Bytes, b.cols);
      for (int64_t row = 0; row < b.rows; row += height) {
        const int64_t r = lesser(row, b.rows - height);
        int64_t rows[to_size(height)];
        std::memcpy(rows, b.src_rows + r, sizeof rows);
        for (int64_t panel = first; panel < end; panel += width) {
          const int64_t c = lesser(panel, b.cols - width);
          move(b.src + c * Bytes, rows, b.dst + r * Bytes, b.dst_cols + c);
        }
      }
    }
  }

  // For fewer rows than a tile has: the two lanes overlap, and are stored apart.
  static void short_rows(Block& block) {
    const Block b = block;
    const int64_t lane_rows = b.rows - width;
    for (int64_t panel = 0; panel < b.cols; panel += width) {
      const int64_t c = lesser(panel, b.cols - width);
      simd::Vector vectors[to_size(width)];
      load(b.src + c * Bytes, b.src_rows, lane_rows, vectors);
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        Byte* dst = b.dst + b.dst_cols[c + i];
        simd::store_lanes(dst, dst + lane_rows * Bytes, vectors[i]);
      }
    }
  }

  static Kernel choose(const Step& step, bool go_across) {
    if constexpr (simd::lanes > 1) {
      if (step.plane.rows.count < height) return short_rows;
    }
    return step.prefetches ? down<true> : go_across ? across : down<false>;
  }
};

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
  const int64_t units = conditions.block_bytes / plane.unit_bytes;
  const int64_t live_rows = conditions.block_bytes / line_bytes / 4;
  set_block(plane.rows, greater(live_rows, units / plane.cols.count));
  const bool whole_lines = dst_step(plane.cols) % line_bytes == 0;
  if (conditions.stream && plane.rows.blocks > 1 && whole_lines) {
    // Streamed lines need no neighbours, so the shape can favour long reads.
    set_block(plane.rows, 2 * line_bytes / plane.unit_bytes);
  }
  set_block(plane.cols, units / plane.rows.block);
  // With few columns there are few streams. The hardware follows those well enough from a cache.
  const bool few_streams = plane.cols.count <= 16 && plane.rows.blocks > 1;
  step.prefetches = few_streams ? conditions.far_beyond_l2 : conditions.beyond_l2;
}

// How many lines a pitch apart fit in L1. Addresses 4 KiB apart compete for the same few places.
inline int64_t lines_that_fit(int64_t pitch_bytes, const Conditions& conditions) {
  constexpr int64_t way_bytes = 4096;
  const int64_t pitch = pitch_bytes | way_bytes;
  return conditions.block_bytes / greater(pitch & -pitch, line_bytes);
}

inline void prepare(Step& step, const Conditions& conditions) {
  constexpr Kernel (*choose[])(const Step&, bool) = {Kernels<1>::choose, Kernels<2>::choose,
                                                     Kernels<4>::choose, Kernels<8>::choose};
  const Plane& plane = step.plane;
  set_blocks(step, conditions);
  // A panel of a few rows is over before it has paid for its set-up, and they need no prefetcher.
  const bool few_rows = plane.rows.count <= 24 && plane.cols.count > 2 * plane.rows.count;
  const bool rows_collide = lines_that_fit(src_step(plane.rows), conditions) < plane.rows.block;
  const bool go_across =
      (few_rows || rows_collide) &&
      lines_that_fit(dst_step(plane.cols), conditions) * plane.unit_bytes >= sweep_bytes;
  if (go_across && few_rows && plane.cols.blocks > 1) step.prefetches = false;
  step.kernel = choose[log2_of(plane.unit_bytes)](step, go_across);
}

inline constexpr Strategy strategy{"tile", "each side is contiguous along a different axis", fit,
                                   cost, prepare};

}  // namespace tile
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
