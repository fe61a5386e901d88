// Transposes elements of 1, 2, 4 or 8 bytes, by covering a block with the pieces of tile_parts.hpp.
// At an edge, the last piece is shifted back over the one before.
#pragma once

#include <type_traits>

#include "restride/detail/cpu/move/kernels/tile_parts.hpp"
#include "restride/detail/cpu/move/tile_shape.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

// The tile whose destination is prefetched: one further on for each line of dst_ahead_bytes.
template <int Bytes, template <class> class By>
class LaterTile {
 public:
  RESTRIDE_INLINE LaterTile(const Block& b, int64_t rows, int64_t tile_rows, int64_t sweep_cols)
      : rows_(rows),
        tile_rows_(tile_rows),
        cols_(b.cols),
        sweep_cols_(lesser(sweep_cols, b.cols)) {}

  // How far it lies from the tile at (row, col). Then it moves on.
  RESTRIDE_INLINE int64_t next_distance(const Block& b, int64_t row, int64_t col) {
    const int64_t later_col = first_ + col_;
    const bool is_listed = std::is_same_v<By<Byte>, ByTable<Byte>> && later_col < b.cols;
    const int64_t bytes =
        (row_ - row) * Bytes +
        (is_listed ? b.dst_cols[later_col] - b.dst_cols[col] : (later_col - col) * b.dst_col_step);
    advance();
    return bytes;
  }

  RESTRIDE_INLINE void advance() {
    col_ += line_bytes / Bytes;
    // The last sweep may be narrower than the others. Past the block's end, where the columns may
    // be another thread's, a sweep is only one tile wide.
    if (col_ < sweep_cols_ && first_ + col_ < cols_) return;
    col_ = 0;
    if ((row_ += tile_rows_) < rows_) return;
    row_ = 0;
    first_ += sweep_cols_;
  }

 private:
  int64_t rows_;
  int64_t tile_rows_;
  int64_t cols_;
  int64_t sweep_cols_;
  int64_t first_ = 0;
  int64_t row_ = 0;
  int64_t col_ = 0;
};

// Goes over a block in sweeps: along some columns, and then along the same ones further down.
template <int Bytes, template <class> class By, bool Aided>
class TileSweeps {
  using Parts = TileParts<Bytes, By, Aided>;
  using Later = LaterTile<Bytes, By>;
  static constexpr int width = Parts::width;
  static constexpr int height = Parts::height;
  static constexpr int side = Parts::side;
  static constexpr int stack = Parts::stack;

 public:
  RESTRIDE_NOINLINE static void run(const Block& block) {
    for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA { move(b); });
  }

 private:
  RESTRIDE_INLINE static void move(const Block& b) {
    const int64_t tiled_rows = rows_in_tiles(b.rows, width, simd::lanes);
    // Rounded down to tiles, or to panels if it is under a line.
    const int64_t sweep_cols = b.sweep_bytes >= line_bytes
                                   ? b.sweep_bytes / line_bytes * side
                                   : greater(b.sweep_bytes / lane_bytes, 1) * width;
    Later later(b, tiled_rows, stack * height, sweep_cols);
    for (int bytes = 0; Aided && bytes < b.dst_ahead_bytes; bytes += line_bytes) later.advance();
    for (int64_t first = 0; first < b.cols; first += sweep_cols) {
      const int64_t end = lesser(first + sweep_cols, b.cols);
      int64_t row = 0;
      if constexpr (stack > 1) {
        for (; row + stack * height <= tiled_rows; row += stack * height)
          sweep<stack>(b, row, first, end, later);
      }
      if constexpr (stack > 2 && simd::batches_narrow_vectors) {
        if (row + 2 * height <= tiled_rows) {
          sweep<2>(b, row, first, end, later);
          row += 2 * height;
        }
      }
      for (; row < tiled_rows; row += height)
        sweep<1>(b, lesser(row, tiled_rows - height), first, end, later);
      if constexpr (simd::lanes > 1) {
        for (row = tiled_rows; row < b.rows; row += width)
          Parts::move_strip(b, lesser(row, b.rows - width), first, end);
      }
    }
  }

  // One row of tiles, for the columns [first, end).
  template <int Stack>
  RESTRIDE_INLINE static void sweep(const Block& b, int64_t row, int64_t first, int64_t end,
                                    Later& later) {
    int64_t col = first;
    if constexpr (simd::lanes > 1 && Stack == line_vectors) {
      const int64_t whole_end = Parts::takes_whole_tiles(b) ? end - side : first - 1;
      for (; col <= whole_end; col += side) {
        RESTRIDE_HIDE("+r", col);  // Or the compiler steps a dozen addresses, on the stack.
        Parts::move_whole_tile(b, row, col, start_tile<Stack>(b, row, col, side, later));
      }
    }
    while (col < end) {
      const int64_t stop = Aided ? lesser(col + side, end) : end;
      const TileStores stores = start_tile<Stack>(b, row, col, stop - col, later);
      for (; col < stop; col += width) {
        RESTRIDE_HIDE("+r", col);
        if (side > lines_per_turn) Parts::pace(b, Stack * height / Parts::panels);
        Parts::template move_panel<Stack>(b, row, lesser(col, b.cols - width), stores);
      }
    }
  }

  // Does whatever the schedule asks for beside the moving of so many columns.
  template <int Stack>
  RESTRIDE_INLINE static TileStores start_tile(const Block& b, int64_t row, int64_t col,
                                               int64_t cols, Later& later) {
    if constexpr (!Aided) return {};
    if (side <= lines_per_turn) keep_pace(b, Stack * height * cols / side);
    if (b.src_ahead_bytes != 0) {
      auto rows = rows_from<By>(b, row, col * Bytes + b.src_ahead_bytes);
      for (int i = 0; i < Stack * height; ++i) RESTRIDE_PREFETCH_L2(rows.next());
    }
    return {b.streams && row % side == 0,
            b.dst_ahead_bytes != 0 ? later.next_distance(b, row, col) : 0};
  }
};

// The same sweeps, for a block whose tiles all lie at fixed steps from each other. Where a tile is
// only a few dozen instructions, working out its place and its aids each time would double them.
template <int Bytes>
class EvenTiles {
  using Parts = TileParts<Bytes, ByStep, true>;
  static constexpr int64_t side = Parts::side;

 public:
  RESTRIDE_INLINE static bool can_move(const Block& b) {
    return b.rows % side == 0 && b.cols >= side && b.sweep_bytes >= line_bytes &&
           (b.src_ahead_bytes | b.dst_ahead_bytes) == 0;
  }

  RESTRIDE_NOINLINE static void run(const Block& block) {
    for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA { move(b); });
    if (block.cols % side == 0) return;
    Block rest = block;
    rest.cols = round_up(block.cols % side, Parts::width);
    rest.src += (block.cols - rest.cols) * Bytes;
    rest.dst += (block.cols - rest.cols) * block.dst_col_step;
    TileSweeps<Bytes, ByStep, true>::run(rest);
  }

 private:
  RESTRIDE_INLINE static void move(const Block& b) {
    const Loop down{b.rows / side, side * b.src_row_step, line_bytes};
    const Loop across{b.cols / side, line_bytes, side * b.dst_col_step};
    // Sweeps of one tile are taken as a single one, which goes down before it goes across.
    const bool goes_down = b.sweep_bytes < 2 * line_bytes || across.count == 1;
    const int64_t sweep_tiles = goes_down ? across.count : b.sweep_bytes / line_bytes;
    for (int64_t first = 0; first < across.count; first += sweep_tiles) {
      Loop sweep = across;
      sweep.count = lesser(sweep_tiles, across.count - first);
      const Loop outer = goes_down ? sweep : down;
      for (int64_t i = 0; i < outer.count; ++i) {
        Block tile = b;
        tile.src += first * across.src_step_bytes + i * outer.src_step_bytes;
        tile.dst += first * across.dst_step_bytes + i * outer.dst_step_bytes;
        move_along(tile, goes_down ? down : sweep);
      }
    }
  }

  RESTRIDE_INLINE static void move_along(Block& tile, const Loop line) {
    for (int64_t left = line.count; left > 0; --left) {
      RESTRIDE_HIDE("+r", tile.src);  // Or the compiler steps each row's address, on the stack.
      keep_pace(tile, side);
      Parts::move_whole_tile(tile, 0, 0, {tile.streams, 0});
      tile.src += line.src_step_bytes;
      tile.dst += line.dst_step_bytes;
    }
  }
};

template <int Bytes, template <class> class By>
class Tiles {
  using Parts = TileParts<Bytes, By, true>;
  using PlainParts = TileParts<Bytes, By, false>;

 public:
  static constexpr bool writes_lines = Parts::stack == line_vectors;

  static void run(Block& block) {
    if constexpr (simd::lanes > 1) {
      // Tiny tensors would feel the tiles' preparations, and often have only strips.
      if (block.rows < Parts::height) return run_strips(block);
    }
    if constexpr (has_short_panels && std::is_same_v<By<Byte>, ByStep<Byte>>) {
      if (EvenTiles<Bytes>::can_move(block)) return EvenTiles<Bytes>::run(block);
    }
    if constexpr (has_short_panels) {
      if (block.cols < Parts::side && !is_aided(block)) return run_panels(block);
    }
    // Where a register is a line, a second copy without the aids gains too little for its size.
    if constexpr (simd::has_unaided_loops && line_vectors > 1) {
      if (!is_aided(block)) return TileSweeps<Bytes, By, false>::run(block);
    }
    TileSweeps<Bytes, By, true>::run(block);
  }

 private:
  // Where one panel writes whole lines in a few instructions, a second copy of it costs little.
  static constexpr bool has_short_panels = line_vectors == 1 && Bytes >= 4;

  // For a block that is narrower than a tile, which would feel the preparations too.
  RESTRIDE_NOINLINE static void run_panels(const Block& block) {
    for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA {
      for (int64_t row = 0; row < b.rows; row += Parts::height) {
        for (int64_t col = 0; col < b.cols; col += Parts::width) {
          RESTRIDE_HIDE("+r", col);
          PlainParts::template move_panel<1>(b, lesser(row, b.rows - Parts::height),
                                             lesser(col, b.cols - Parts::width), {});
        }
      }
    });
  }

  RESTRIDE_NOINLINE static void run_strips(const Block& block) {
    for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA {
      for (int64_t row = 0; row < b.rows; row += Parts::width)
        Parts::move_strip(b, lesser(row, b.rows - Parts::width), 0, b.cols);
    });
  }
};

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
