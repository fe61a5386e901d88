// Transposes: one side is contiguous in the source, the other in the destination.
//
// A lane holds K elements, and K registers make a K x K square in each lane. The second lane is
// loaded from K rows further down, so a transposed register is 2K consecutive elements of one
// destination column and nothing has to cross lanes.
//
// In a cache, tiles go across a few lines of the source and then down. From memory they go down a
// panel of K columns, while the next block is prefetched. At an edge, the last tile is shifted back
// over the one before.
//
// To stream, enough tiles are stacked to give each column a whole line.
#pragma once

#include <cstring>
#include <type_traits>

#include "restride/detail/cpu/move/addresses.hpp"
#include "restride/detail/cpu/move/streaming.hpp"
#include "restride/detail/cpu/simd/networks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace tile {

// How far across() goes before it starts on the next rows.
struct Sweep {
  int64_t cols;
};

// The rows that across() covers with whole tiles. Strips take the rest.
constexpr int64_t rows_in_tiles(int64_t rows, int64_t width) {
  const int64_t height = width * simd::lanes;
  const int64_t left_over = rows & (height - 1);
  return rows < height ? 0 : simd::lanes > 1 && left_over <= width ? rows - left_over : rows;
}

inline bool is_one_run(const Matrix& matrix) {
  return matrix.rows.count <= max_listed_block && cols_are_dense(matrix, matrix.rows.count);
}

inline Block rows_of(Block block, int64_t top, int64_t bottom) {
  block.src_rows += top;
  block.dst += top * block.dst_row_step;
  block.rows = bottom - top;
  return block;
}

template <int Bytes>
struct Kernels {
  static constexpr int width = simd::lane_elements<Bytes>;
  static constexpr int height = width * simd::lanes;
  static constexpr int lines = static_cast<int>(divide_up(width * simd::vector_bytes, line_bytes));

  // Leaves `rows` at the next tile down.
  template <class Rows>
  RESTRIDE_INLINE static void load_tile(Rows& rows, simd::Vector* columns) {
    Rows lower = rows.later(height - width);
    RESTRIDE_UNROLL
    for (int i = 0; i < width; ++i) columns[i] = simd::load_lanes(rows.next(), lower.next());
    simd::transpose_lanes<Bytes>(columns);
    rows = lower;
  }

  // Tiles, one below the other. Each column's stores follow one another, so they share a line's
  // visit. `before_column(column, i)` can prefetch if it is forced inline: GCC drops a call that
  // does no more.
  template <int Tiles, class Rows, class Cols, class BeforeColumn>
  RESTRIDE_INLINE static void move(Rows rows, Cols cols, BeforeColumn before_column) {
    if constexpr (Tiles > 1 && width > 8) {
      // One such tile takes all the registers.
      move<1>(rows, cols, before_column);
      move<1>(rows.later(height), cols.moved(simd::vector_bytes),
              [](Byte* /*column*/, int /*i*/) {});
    } else {
      simd::Vector vectors[to_size(Tiles)][to_size(width)];
      RESTRIDE_UNROLL
      for (int t = 0; t < Tiles; ++t) load_tile(rows, vectors[t]);
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        Byte* column = cols.next();
        before_column(column, i);
        RESTRIDE_UNROLL
        for (int t = 0; t < Tiles; ++t) simd::store(column + t * simd::vector_bytes, vectors[t][i]);
      }
    }
  }

  // Calls `visit(row, tiles)` down a block's rows, with two tiles at a time while there is room.
  template <class Visit>
  RESTRIDE_INLINE static void for_each_stack(int64_t rows, Visit visit) {
    int64_t row = 0;
    for (; row + 2 * height <= rows; row += 2 * height)
      visit(row, std::integral_constant<int, 2>());
    for (; row < rows; row += height)
      visit(lesser(row, rows - height), std::integral_constant<int, 1>());
  }

  // Writes a few destination streams in order, while the source's lines wait in L1 for later
  // panels.
  static void down(Block& block) {
    const Block b = block;  // A local copy, which stores cannot alias.
    Prefetcher next = b.next;
    for (int64_t panel = 0; panel < b.cols; panel += width) {
      const int64_t c = lesser(panel, b.cols - width);
      int64_t cols[to_size(width)];
      std::memcpy(cols, b.dst_cols + c, sizeof cols);
      // A store that misses holds up all later ones, so a later panel's lines are fetched now.
      const int64_t* later = b.dst_cols + c + greater(width, 4);
      for_each_stack(b.rows, [&](int64_t r, auto tiles) RESTRIDE_INLINE_LAMBDA {
        Byte* dst = b.dst + r * Bytes;
        move<tiles()>(rows_from<ByTable>(b, r, c * Bytes), ByTable<Byte>{dst, cols},
                      [&](Byte* /*column*/, int i)
                          RESTRIDE_INLINE_LAMBDA { RESTRIDE_PREFETCH_L1(dst + later[i]); });
        next.advance(tiles() * lines);
      });
    }
  }

  // A strip of K rows, which would leave half of a tile empty. So here the second lane holds the
  // next K columns, and the lanes are stored apart.
  template <template <class> class By>
  RESTRIDE_INLINE static void strip(const Block& b, int64_t row, int64_t first, int64_t end) {
    for (int64_t panel = first; panel < end; panel += height) {
      const int64_t left = lesser(panel, b.cols - width);
      const int64_t gap = lesser(panel + width, b.cols - width) - left;
      auto rows = rows_from<By>(b, row, left * Bytes);
      simd::Vector vectors[to_size(width)];
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        const Byte* src = rows.next();
        vectors[i] = simd::load_lanes(src, src + gap * Bytes);
      }
      simd::transpose_lanes<Bytes>(vectors);
      auto cols = cols_from<By>(b, left, row * Bytes);
      auto right = cols.later(gap);
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) simd::store_lanes(cols.next(), right.next(), vectors[i]);
    }
  }

  // Finishes each source line in one visit, so rows may collide in L1.
  template <template <class> class By>
  static void across(Block& block) {
    const Block b = block;
    const int64_t tiled_rows = rows_in_tiles(b.rows, width);
    const int64_t sweep_cols = b.matrix->strategy_data.as<Sweep>().cols;
    for (int64_t first = 0; first < b.cols; first += sweep_cols) {
      const int64_t end = lesser(first + sweep_cols, b.cols);
      for_each_stack(tiled_rows, [&](int64_t r, auto tiles) RESTRIDE_INLINE_LAMBDA {
        for (int64_t panel = first; panel < end; panel += width) {
          const int64_t c = lesser(panel, b.cols - width);
          move<tiles()>(rows_from<By>(b, r, c * Bytes), cols_from<By>(b, c, r * Bytes),
                        [&](Byte* column, int /*i*/) RESTRIDE_INLINE_LAMBDA {
                          if (tiles() > 1) RESTRIDE_PREFETCH_L1(column + line_bytes);
                        });
        }
      });
      if constexpr (simd::lanes > 1) {
        for (int64_t row = tiled_rows; row < b.rows; row += width)
          strip<By>(b, lesser(row, b.rows - width), first, end);
      }
    }
  }

  // As down(), for a block whose columns are whole lines, or that is one tile high and dense.
  template <int Tiles>
  static void stream_down(const Block& block) {
    const Block b = block;
    Prefetcher next = b.next;
    for (int64_t panel = 0; panel < b.cols; panel += width) {
      const int64_t c = lesser(panel, b.cols - width);
      for (int64_t r = 0; r < b.rows; r += Tiles * height) {
        auto rows = rows_from<ByTable>(b, r, c * Bytes);
        simd::Vector vectors[to_size(Tiles)][to_size(width)];
        if constexpr (Tiles * width <= 16) {
          RESTRIDE_UNROLL
          for (int t = 0; t < Tiles; ++t) load_tile(rows, vectors[t]);
        } else {
          for (int t = 0; t < Tiles; ++t) load_tile(rows, vectors[t]);
        }
        auto cols = cols_from<ByTable>(b, c, r * Bytes);
        RESTRIDE_UNROLL
        for (int i = 0; i < width; ++i) {
          Byte* column = cols.next();
          RESTRIDE_UNROLL
          for (int t = 0; t < Tiles; ++t)
            simd::stream(column + t * simd::vector_bytes, vectors[t][i]);
        }
        next.advance(Tiles * lines);
      }
    }
  }

  static void move_rows(const Block& block, int64_t top, int64_t bottom) {
    if (bottom - top < width) return move_edge(block, top, bottom, 0, block.cols);
    Block edge = rows_of(block, top, bottom);
    across<ByTable>(edge);
  }

  // Each column has its own two edges.
  static void streamed(Block& block) {
    const int64_t top = steps_to_line(block.dst + block.dst_cols[0], Bytes, block.rows);
    const int64_t bottom = block.rows - (block.rows - top) % (line_bytes / Bytes);
    move_rows(block, 0, top);
    stream_down<line_vectors>(rows_of(block, top, bottom));
    move_rows(block, bottom, block.rows);
  }

  // Where each column follows the last, so that a line may hold the end of one and the start of the
  // next, the block is cut at lines instead. Its first rows go to the bottom, read one column
  // later.
  static void streamed_dense(Block& block) {
    const int64_t skipped = steps_to_line(block.dst, Bytes, block.rows * block.cols);
    const int64_t left = skipped / block.rows;
    const int64_t top = skipped % block.rows;
    const bool is_half_line = block.rows * Bytes < line_bytes;
    Block cut = block;
    cut.cols = (block.cols - left - (top != 0 ? 1 : 0)) & (is_half_line ? ~1 : ~0);
    if (cut.cols < width) return across<ByTable>(block);
    int64_t src_rows[max_listed_block];
    for (int64_t r = 0; r < block.rows; ++r)
      src_rows[r < top ? r + block.rows - top : r - top] =
          block.src_rows[r] + (r < top ? Bytes : 0);
    cut.src_rows = src_rows;
    cut.src += left * Bytes;
    cut.dst += skipped * Bytes;
    move_edge(block, 0, block.rows, 0, left);
    move_edge(block, 0, top, left, left + 1);
    if constexpr (line_vectors == 2) {
      if (is_half_line) stream_down<1>(cut);
    }
    if (!is_half_line) stream_down<line_vectors>(cut);
    const int64_t right = left + cut.cols;
    move_edge(block, top, block.rows, right, lesser(right + 1, block.cols));
    move_edge(block, 0, block.rows, right + 1, block.cols);
  }

  static Kernel choose(const MoveStep& step) {
    if constexpr (simd::has_streaming) {
      if (step.streams) return is_one_run(step.matrix) ? streamed_dense : streamed;
    }
    if (step.prefetches && step.matrix.rows.count >= height) return down;
    return is_evenly_spaced(step.matrix) ? across<ByStep> : across<ByTable>;
  }
};

// Shapes the matrix for squares of `width` units.
inline bool fit_squares(Matrix& matrix, int64_t width) {
  if (!take_contiguous_rows(matrix) || !take_col_loop(matrix, matrix.unit_bytes)) return false;
  extend_sides(matrix, greater(thresholds::enough_tile_units,
                               divide_down(thresholds::enough_tile_bytes, matrix.unit_bytes)));
  matrix.rows.granule = width * simd::lanes;
  matrix.cols.granule = width;
  matrix.rows.listed = matrix.cols.listed = true;
  return matrix.rows.count >= width && matrix.cols.count >= width;
}

inline bool fit(Matrix& matrix) {
  return is_vector_element(matrix.unit_bytes) &&
         fit_squares(matrix, simd::lane_bytes >> log2_of(matrix.unit_bytes));
}

inline double cost(const Matrix& matrix) {
  const double cycles_per_vector = 1.5 + log2_of(matrix.cols.granule);
  return cycles_per_vector / simd::vector_bytes *
             overlap_factor(matrix.rows.count, matrix.rows.granule) *
             overlap_factor(matrix.cols.count, matrix.cols.granule) +
         per_matrix_cost(matrix, 10);
}

inline bool should_stream(const Matrix& matrix, const Conditions& conditions) {
  const int64_t col_bytes = matrix.rows.count * matrix.unit_bytes;
  if (conditions.streaming == Streaming::none ||
      col_bytes * matrix.cols.count < thresholds::min_streamed_tiles_bytes)
    return false;
  if (is_one_run(matrix)) {
    return conditions.streaming == Streaming::all &&
           (col_bytes % line_bytes == 0 || (line_vectors == 2 && col_bytes == simd::vector_bytes));
  }
  return (conditions.streaming == Streaming::all ||
          matrix.cols.count > thresholds::max_followed_cols) &&
         cols_share_alignment(matrix) && col_bytes >= thresholds::min_streamed_tile_col_bytes;
}

// Whether so many lines, a pitch apart, are more than L1 holds. Addresses 4 KiB apart compete for
// the same few places.
inline bool lines_collide(int64_t lines, int64_t pitch_bytes, const Conditions& conditions) {
  constexpr int64_t way_bytes = 4096;
  const int64_t pitch = pitch_bytes | way_bytes;
  return lines * greater(pitch & -pitch, line_bytes) > conditions.block_bytes;
}

// Pieces a whole number of pages apart use only some of L2's sets, so fewer of them fit.
inline bool crowds_l2(const Matrix& matrix) {
  constexpr int64_t page_bytes = 4096;
  return src_step(matrix.rows) % page_bytes == 0 || dst_step(matrix.cols) % page_bytes == 0;
}

// Only one line of each row is live at a time, so the size of a block is no limit of the cache's.
// It is how far ahead the prefetcher works, and how long the runs are on either side.
inline void set_blocks(MoveStep& step, const Conditions& conditions) {
  Matrix& matrix = step.matrix;
  const bool is_small = step.streams || !conditions.beyond_l2;
  const bool is_far = !is_small && conditions.far_beyond_l2;
  const int64_t scale = is_small ? 1
                        : is_far ? thresholds::tile_block_l1s_far_beyond_l2
                                 : thresholds::tile_block_l1s_beyond_l2;
  const int64_t block_bytes = conditions.block_bytes /
                              (is_far && crowds_l2(matrix) ? thresholds::crowded_block_divisor : 1);
  const int64_t units = divide_down(scale * block_bytes, matrix.unit_bytes);
  if (step.streams) {
    // Streamed lines need no neighbours, so the shape can favour long reads.
    const int64_t line_rows = line_bytes / matrix.unit_bytes;
    const int64_t lines = greater(2, units / matrix.cols.count / line_rows);
    set_block(matrix.rows, is_one_run(matrix) ? matrix.rows.count : lines * line_rows);
  } else {
    const int64_t live_rows = block_bytes / line_bytes / thresholds::live_rows_divisor *
                              (is_small || matrix.unit_bytes == 8 ? 1 : 2);
    // Whole columns give each thread a part of the destination to itself.
    const int64_t rows = matrix.rows.count <= 2 * live_rows ? matrix.rows.count : live_rows;
    set_block(matrix.rows, greater(rows, divide_down(units, matrix.cols.count)));
  }
  set_block(matrix.cols, divide_down(units, matrix.rows.block));
  step.prefetches =
      conditions.far_beyond_l2 && matrix.rows.count * matrix.cols.count * matrix.unit_bytes >=
                                      thresholds::min_prefetched_matrix_bytes;
}

// Where the open columns would soon evict each other, and the source's rows can wait in L1 instead,
// a sweep is only as many columns as a set of L1 holds.
inline int64_t cols_to_sweep(const Matrix& matrix, const Conditions& conditions) {
  constexpr int64_t fewest_ways = 8;
  const int64_t usual = thresholds::sweep_bytes >> log2_of(matrix.unit_bytes);
  const bool is_narrow =
      lines_collide(lesser(matrix.cols.count, usual) / 2, dst_step(matrix.cols), conditions) &&
      !lines_collide(matrix.rows.block, src_step(matrix.rows), conditions);
  return is_narrow ? greater(fewest_ways, matrix.rows.granule) : usual;
}

// Whether one side is a few long streams, which the hardware follows by itself.
inline bool has_few_streams(const MoveStep& step, const Conditions& conditions) {
  const Matrix& matrix = step.matrix;
  const Side& rows = matrix.rows;
  const Side& cols = matrix.cols;
  const bool few_rows = rows.count <= thresholds::max_followed_read_streams && cols.blocks > 1;
  if (step.streams) return few_rows;
  const bool few_cols = cols.count <= thresholds::max_followed_write_streams && rows.blocks > 1 &&
                        src_step(rows) <= 2 * line_bytes;
  const int64_t open_cols =
      lesser(cols.count, thresholds::sweep_bytes >> log2_of(matrix.unit_bytes));
  return (few_rows || few_cols) && !lines_collide(open_cols, dst_step(cols), conditions);
}

inline void prepare(MoveStep& step, const Conditions& conditions) {
  constexpr Kernel (*choose[])(const MoveStep&) = {Kernels<1>::choose, Kernels<2>::choose,
                                                   Kernels<4>::choose, Kernels<8>::choose};
  step.streams = should_stream(step.matrix, conditions);
  set_blocks(step, conditions);
  step.prefetches = step.prefetches && !has_few_streams(step, conditions);
  step.matrix.strategy_data.make<Sweep>().cols = cols_to_sweep(step.matrix, conditions);
  step.kernel = choose[log2_of(step.matrix.unit_bytes)](step);
  if (is_evenly_spaced(step.matrix) && !step.prefetches && !step.streams)
    step.matrix.rows.listed = step.matrix.cols.listed = false;
}

inline constexpr Strategy strategy{"tile", "each side is contiguous along a different axis", fit,
                                   cost, prepare};

}  // namespace tile
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
