// Transposes elements of 1, 2, 4 or 8 bytes.
//
// A lane holds K elements, and K registers make a K x K square in each lane. Each further lane is
// loaded from K rows further down, so a transposed register is consecutive elements of one
// destination column, and the transposing itself never crosses lanes. That is a panel:
//
//     source, K = 4, two lanes                 registers, after transposing
//     rows 0-3:  a0 b0 c0 d0  ...  lane 0      a0 a1 a2 a3 | a4 a5 a6 a7
//     rows 4-7:  a4 b4 c4 d4  ...  lane 1      b0 b1 b2 b3 | b4 b5 b6 b7   and so on
//
// Panels are stacked until each column gets a whole line, if the registers allow. Four of them side
// by side, a tile, use up a line of each row. At an edge, the last is shifted back over the one
// before, and a few rows that are left over make a strip.
#pragma once

#include <type_traits>

#include "restride/detail/cpu/move/kernels/addresses.hpp"
#include "restride/detail/cpu/move/kernels/background_work.hpp"
#include "restride/detail/cpu/move/tile_shape.hpp"
#include "restride/detail/cpu/simd/zip_networks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

template <int Bytes, template <class> class By>
class Tiles {
  static constexpr int width = simd::lane_elements<Bytes>;
  static constexpr int height = width * simd::lanes;
  static constexpr int tile_cols = line_bytes / Bytes;
  static constexpr int panels = tile_cols / width;
  static constexpr int registers = 16;
  static constexpr int stack = static_cast<int>(lesser(registers / width, line_vectors));

 public:
  static constexpr bool writes_lines = stack == line_vectors;

  static void run(Block& block) {
    // Tiny tensors would feel the tiles' preparations, and often have only strips.
    simd::lanes > 1 && block.rows < height ? run_strips(block) : run_tiles(block);
  }

 private:
  RESTRIDE_NOINLINE static void run_strips(const Block& block) {
    for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA {
      for (int64_t row = 0; row < b.rows; row += width)
        strip(b, lesser(row, b.rows - width), 0, b.cols);
    });
  }

  RESTRIDE_NOINLINE static void run_tiles(const Block& block) {
    for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA { move(b); });
  }

  RESTRIDE_INLINE static void move(const Block& b) {
    const int64_t tiled_rows = rows_in_tiles(b.rows, width, simd::lanes);
    // Whole tiles, or less than one.
    const int64_t sweep_cols = b.sweep_bytes >= line_bytes
                                   ? b.sweep_bytes / line_bytes * tile_cols
                                   : greater(b.sweep_bytes / lane_bytes, 1) * width;
    LaterTile later(b, tiled_rows, sweep_cols);
    for (int64_t first = 0; first < b.cols; first += sweep_cols) {
      const int64_t end = lesser(first + sweep_cols, b.cols);
      int64_t row = 0;
      if constexpr (stack > 1) {
        for (; row + stack * height <= tiled_rows; row += stack * height)
          sweep<stack>(b, row, first, end, later);
      }
      for (; row < tiled_rows; row += height)
        sweep<1>(b, lesser(row, tiled_rows - height), first, end, later);
      if constexpr (simd::lanes > 1) {
        for (row = tiled_rows; row < b.rows; row += width)
          strip(b, lesser(row, b.rows - width), first, end);
      }
    }
  }

  // The tile whose destination is prefetched: one further on for each line of dst_ahead_bytes.
  class LaterTile {
   public:
    RESTRIDE_INLINE LaterTile(const Block& b, int64_t rows, int64_t sweep_cols)
        : rows_(rows), sweep_cols_(lesser(sweep_cols, b.cols)) {
      for (int64_t bytes = 0; bytes < b.dst_ahead_bytes; bytes += line_bytes) advance();
    }

    // How far it lies from the tile at (row, col). Then it moves on.
    RESTRIDE_INLINE int64_t next_distance(const Block& b, int64_t row, int64_t col) {
      const int64_t later_col = first_ + col_;
      const bool is_listed = std::is_same_v<By<Byte>, ByTable<Byte>> && later_col < b.cols;
      const int64_t bytes =
          (row_ - row) * Bytes + (is_listed ? b.dst_cols[later_col] - b.dst_cols[col]
                                            : (later_col - col) * b.dst_col_step);
      advance();
      return bytes;
    }

   private:
    RESTRIDE_INLINE void advance() {
      if ((col_ += tile_cols) < sweep_cols_) return;
      col_ = 0;
      if ((row_ += stack * height) < rows_) return;
      row_ = 0;
      first_ += sweep_cols_;
    }

    int64_t rows_;
    int64_t sweep_cols_;
    int64_t first_ = 0;
    int64_t row_ = 0;
    int64_t col_ = 0;
  };

  // How one tile's columns are written.
  struct Stores {
    bool streams;
    int64_t ahead_bytes;
  };

  // A cursor for each lane, which starts `width` rows below the one before.
  struct LaneRows {
    RESTRIDE_INLINE LaneRows(const Block& b, int64_t row, int64_t col) {
      RESTRIDE_UNROLL
      for (int lane = 0; lane < simd::lanes; ++lane)
        of_lane[lane] = rows_from<By>(b, row + lane * width, col * Bytes);
    }

    RESTRIDE_INLINE auto next() {
      return [this](int lane) RESTRIDE_INLINE_LAMBDA { return of_lane[lane].next(); };
    }

    By<const Byte> of_lane[simd::lanes];
  };

  // Each column's stores follow one another, so they share a line's visit.
  template <int Stack>
  RESTRIDE_INLINE static void store_panel(By<Byte>& cols, simd::Vector (*vectors)[to_size(width)],
                                          Stores stores) {
    if (simd::has_streaming && Stack == line_vectors && stores.streams) {
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        Byte* column = cols.next();
        RESTRIDE_UNROLL
        for (int s = 0; s < Stack; ++s)
          simd::stream(column + s * simd::vector_bytes, vectors[s][i]);
      }
    } else {
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        Byte* column = cols.next();
        RESTRIDE_PREFETCH_L1(column + stores.ahead_bytes);
        RESTRIDE_UNROLL
        for (int s = 0; s < Stack; ++s) simd::store(column + s * simd::vector_bytes, vectors[s][i]);
      }
    }
  }

  template <int Stack>
  RESTRIDE_INLINE static void move_panel(const Block& b, int64_t row, int64_t col, Stores stores) {
    simd::Vector vectors[to_size(Stack)][to_size(width)];
    RESTRIDE_UNROLL
    for (int s = 0; s < Stack; ++s) {
      LaneRows rows(b, row + s * height, col);
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) vectors[s][i] = simd::load_lanes(rows.next());
      simd::transpose_lanes<Bytes>(vectors[s]);
    }
    auto cols = cols_from<By>(b, col, row * Bytes);
    store_panel<Stack>(cols, vectors, stores);
  }

  // Where a register is a line, a tile is read in one visit to each row. Then it does not matter
  // whether the rows compete for a set of L1. Tiles of narrow elements wait on the stack.
  RESTRIDE_INLINE static void move_whole_tile(const Block& b, int64_t row, int64_t col,
                                              Stores stores) {
    simd::Vector by_panel[panels][to_size(width)];
    LaneRows rows(b, row, col);
    auto cols = cols_from<By>(b, col, row * Bytes);
    const auto load = [&](int i) RESTRIDE_INLINE_LAMBDA {
      simd::Vector by_lane[panels];
      simd::load_lines_by_lane(rows.next(), by_lane);
      RESTRIDE_UNROLL
      for (int p = 0; p < panels; ++p) by_panel[p][i] = by_lane[p];
    };
    const auto finish = [&](int p) RESTRIDE_INLINE_LAMBDA {
      simd::Vector vectors[1][to_size(width)];
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) vectors[0][i] = by_panel[p][i];
      simd::transpose_lanes<Bytes>(vectors[0]);
      store_panel<1>(cols, vectors, stores);
    };
    if constexpr (panels * width <= registers) {
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) load(i);
      RESTRIDE_UNROLL
      for (int p = 0; p < panels; ++p) finish(p);
    } else {
      for (int i = 0; i < width; ++i) load(i);
      for (int p = 0; p < panels; ++p) {
        keep_pace(b, width);
        finish(p);
      }
    }
  }

  // One row of tiles, for the columns [first, end).
  template <int Stack>
  RESTRIDE_INLINE static void sweep(const Block& b, int64_t row, int64_t first, int64_t end,
                                    LaterTile& later) {
    const bool streams = b.streams && row % tile_cols == 0;
    for (int64_t col = first; col < end; col += tile_cols) {
      // Or the compiler steps a dozen addresses of its own, on the stack.
      RESTRIDE_HIDE("+r", col);
      if (tile_cols <= lines_per_turn)
        keep_pace(b, Stack * height * lesser(end - col, tile_cols) / tile_cols);
      if (b.src_ahead_bytes != 0) {
        auto rows = rows_from<By>(b, row, col * Bytes + b.src_ahead_bytes);
        for (int i = 0; i < Stack * height; ++i) RESTRIDE_PREFETCH_L2(rows.next());
      }
      const Stores stores{streams, b.dst_ahead_bytes != 0 ? later.next_distance(b, row, col) : 0};
      if constexpr (simd::lanes == panels) {
        if (RESTRIDE_USUALLY(col + tile_cols <= end)) {
          move_whole_tile(b, row, col, stores);
          continue;
        }
      }
      for (int64_t panel = col; panel < lesser(col + tile_cols, end); panel += width) {
        if (tile_cols > lines_per_turn) keep_pace(b, Stack * height / panels);
        move_panel<Stack>(b, row, lesser(panel, b.cols - width), stores);
      }
    }
  }

  // A strip of K rows would leave a panel's other lanes empty. So here they hold the next columns,
  // and the lanes are stored apart.
  RESTRIDE_INLINE static void strip(const Block& b, int64_t row, int64_t first, int64_t end) {
    for (int64_t panel = first; panel < end; panel += height) {
      keep_pace(b, width * simd::lanes / panels);
      int64_t lane_offsets[simd::lanes];
      By<Byte> cols[simd::lanes];
      RESTRIDE_UNROLL
      for (int lane = 0; lane < simd::lanes; ++lane) {
        const int64_t col = lesser(panel + lane * width, b.cols - width);
        lane_offsets[lane] = col * Bytes;
        cols[lane] = cols_from<By>(b, col, row * Bytes);
      }
      auto rows = rows_from<By>(b, row, 0);
      simd::Vector vectors[to_size(width)];
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        const Byte* src = rows.next();
        vectors[i] = simd::load_lanes(
            [&](int lane) RESTRIDE_INLINE_LAMBDA { return src + lane_offsets[lane]; });
      }
      simd::transpose_lanes<Bytes>(vectors);
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i)
        simd::store_lanes([&](int lane) RESTRIDE_INLINE_LAMBDA { return cols[lane].next(); },
                          vectors[i]);
    }
  }
};

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
