// The three pieces that a transpose is made of: panels, whole tiles and strips.
//
// A lane holds K elements, and K registers make a K x K square in each lane. Each further lane is
// loaded from K rows further down, so a transposed register is consecutive elements of one
// destination column, and the transposing itself never crosses lanes. That is a panel:
//
//     source, K = 4, two lanes                 registers, after transposing
//     rows 0-3:  a0 b0 c0 d0  ...  lane 0      a0 a1 a2 a3 | a4 a5 a6 a7
//     rows 4-7:  a4 b4 c4 d4  ...  lane 1      b0 b1 b2 b3 | b4 b5 b6 b7   and so on
//
// Panels are stacked until each column gets a whole line, if the registers allow. Four stacks side
// by side, a tile, use up a line of each row. A few rows that are left over make a strip.
#pragma once

#include "restride/detail/cpu/move/kernels/addresses.hpp"
#include "restride/detail/cpu/move/kernels/background_work.hpp"
#include "restride/detail/cpu/simd/zip_networks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

// How one tile's columns are written.
struct TileStores {
  bool streams;
  int64_t ahead_bytes;
};

// Without `Aided`, the code has no prefetching, streaming or background work in it.
template <int Bytes, template <class> class By, bool Aided>
class TileParts {
 public:
  static constexpr int width = simd::lane_elements<Bytes>;
  static constexpr int height = width * simd::lanes;
  static constexpr int side = line_bytes / Bytes;  // Of a whole tile.
  static constexpr int panels = side / width;
  static constexpr int live_vectors = 16;  // What the tiers with the fewest registers can hold.
  static constexpr int stack = simd::lanes > 1
                                   ? line_vectors
                                   : static_cast<int>(lesser(live_vectors / width, line_vectors));

  // Where a register is a line, whole tiles cost nothing more. And where a stack of panels is too
  // much for the registers, only they write a line at once, as streaming needs.
  RESTRIDE_INLINE static bool takes_whole_tiles(const Block& b) {
    return line_vectors == 1 || b.whole_tiles ||
           (Aided && stack * width > live_vectors && b.streams);
  }

  RESTRIDE_INLINE static void pace(const Block& b, int64_t lines) {
    if constexpr (Aided) keep_pace(b, lines);
  }

  template <int Stack>
  RESTRIDE_INLINE static void move_panel(const Block& b, int64_t row, int64_t col,
                                         TileStores stores) {
    if constexpr (Stack * width > live_vectors) {
      for (int s = 0; s < Stack; ++s) move_panel<1>(b, row + s * height, col, stores);
    } else {
      simd::Vector vectors[to_size(Stack)][to_size(width)];
      LaneRows rows(b, row, col);
      RESTRIDE_UNROLL
      for (int s = 0; s < Stack; ++s) {
        if (s != 0) rows.go_to_next_panel();
        RESTRIDE_UNROLL
        for (int i = 0; i < width; ++i) vectors[s][i] = simd::load_lanes(rows.next());
        simd::transpose_lanes<Bytes>(vectors[s]);
      }
      auto cols = cols_from<By>(b, col, row * Bytes);
      store_panel<Stack>(cols, vectors, stores);
    }
  }

  // Visits each line of either side once, so it does not matter whether they compete for a set of
  // L1. What does not fit the registers waits on the stack.
  RESTRIDE_INLINE static void move_whole_tile(const Block& b, int64_t row, int64_t col,
                                              TileStores stores) {
    simd::Vector by_panel[panels][line_vectors][to_size(width)];
    LaneRows rows(b, row, col);
    auto cols = cols_from<By>(b, col, row * Bytes);
    repeat<line_vectors>([&](int s) RESTRIDE_INLINE_LAMBDA {
      if (s != 0) rows.go_to_next_panel();
      repeat<width>([&](int i) RESTRIDE_INLINE_LAMBDA {
        simd::Vector by_lane[panels];
        simd::load_lines_by_lane(rows.next(), by_lane);
        RESTRIDE_UNROLL
        for (int p = 0; p < panels; ++p) by_panel[p][s][i] = by_lane[p];
      });
    });
    repeat<panels>([&](int p) RESTRIDE_INLINE_LAMBDA {
      if (side > lines_per_turn) pace(b, width);
      simd::Vector vectors[line_vectors][to_size(width)];
      RESTRIDE_UNROLL
      for (int s = 0; s < line_vectors; ++s) {
        RESTRIDE_UNROLL
        for (int i = 0; i < width; ++i) vectors[s][i] = by_panel[p][s][i];
        simd::transpose_lanes<Bytes>(vectors[s]);
      }
      store_panel<line_vectors>(cols, vectors, stores);
    });
  }

  // K rows would leave a panel's other lanes empty. So here they hold the next columns, and the
  // lanes are stored apart.
  RESTRIDE_INLINE static void move_strip(const Block& b, int64_t row, int64_t first, int64_t end) {
    for (int64_t panel = first; panel < end; panel += height) {
      pace(b, height / panels);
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
      // Unless the edge has shifted a lane back, they follow each other in the source.
      const bool is_whole = panel + height <= b.cols;
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        const Byte* src = rows.next();
        vectors[i] = is_whole ? simd::load(src + panel * Bytes)
                              : simd::load_lanes([&](int lane) RESTRIDE_INLINE_LAMBDA {
                                  return src + lane_offsets[lane];
                                });
      }
      simd::transpose_lanes<Bytes>(vectors);
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i)
        simd::store_lanes([&](int lane) RESTRIDE_INLINE_LAMBDA { return cols[lane].next(); },
                          vectors[i]);
    }
  }

 private:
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

    // After `width` rows, the last lane has come to the top of the panel below.
    RESTRIDE_INLINE void go_to_next_panel() {
      const By<const Byte> top = of_lane[simd::lanes - 1];
      RESTRIDE_UNROLL
      for (int lane = 0; lane < simd::lanes; ++lane) of_lane[lane] = top.later(lane * width);
    }

    By<const Byte> of_lane[simd::lanes];
  };

  // For a whole tile. One of narrow elements is on the stack anyway, and unrolled it would be long.
  template <int Count, class Step>
  RESTRIDE_INLINE static void repeat(Step step) {
    if constexpr (side <= live_vectors) {
      RESTRIDE_UNROLL
      for (int i = 0; i < Count; ++i) step(i);
    } else {
      for (int i = 0; i < Count; ++i) step(i);
    }
  }

  // Each column's stores follow one another, so they share a line's visit.
  template <int Stack>
  RESTRIDE_INLINE static void store_panel(By<Byte>& cols, simd::Vector (*vectors)[to_size(width)],
                                          TileStores stores) {
    if (Aided && simd::has_streaming && Stack == line_vectors && stores.streams) {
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
        if constexpr (Aided) RESTRIDE_PREFETCH_L1(column + stores.ahead_bytes);
        RESTRIDE_UNROLL
        for (int s = 0; s < Stack; ++s) simd::store(column + s * simd::vector_bytes, vectors[s][i]);
      }
    }
  }
};

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
