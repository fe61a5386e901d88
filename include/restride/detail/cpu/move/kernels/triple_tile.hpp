// Transposes units of 3 or 6 bytes, such as RGB pixels: rotating an image, or cutting it in
// patches.
//
// Twelve bytes of each lane are spread to units of 4 or 8, go through the tile network, and are
// packed again. The four bytes of excess are read from a neighbouring column, and stored over the
// next rows before those are written.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/kernels/background_work.hpp"
#include "restride/detail/cpu/move/tile_shape.hpp"
#include "restride/detail/cpu/simd/zip_networks.hpp"

#if RESTRIDE_HAS_BYTE_SHUFFLE

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

template <int Bytes>
class TripleTiles {
  static constexpr int used_bytes = triple_lane_bytes;
  static constexpr int excess_bytes = simd::lane_bytes - used_bytes;
  static constexpr int slot_bytes = Bytes / 3 * 4;
  static constexpr int width = used_bytes / Bytes;
  static constexpr int height = width * simd::lanes;
  // So many rows of a panel are about one turn of the background.
  static constexpr int64_t turn_rows = lines_per_turn * line_bytes / used_bytes / height * height;

 public:
  static void run(Block& block) {
    for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA { move(b); });
  }

 private:
  RESTRIDE_INLINE static void move(const Block& b) {
    static constexpr Tables tables;
    const simd::Vector pack = simd::load_table(tables.pack);
    if constexpr (simd::has_masks) {
      if (b.cols >= height) return move_squares(b, simd::load(tables.spread_line), pack);
    }
    for (int64_t panel = 0; panel < b.cols; panel += width) {
      const int64_t c = lesser(panel, b.cols - width);
      const bool at_end = c * Bytes + simd::lane_bytes > b.cols * Bytes;
      const simd::Vector spread = simd::load_repeated(at_end ? tables.spread_late : tables.spread);
      const Byte* src = b.src + c * Bytes - (at_end ? excess_bytes : 0);
      Byte* dst_cols[to_size(width)];
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) dst_cols[i] = b.dst + b.dst_cols[c + i];
      const auto move_panel = [&](int64_t row, bool has_room) RESTRIDE_INLINE_LAMBDA {
        simd::Vector cols[to_size(width)];
        RESTRIDE_UNROLL
        for (int i = 0; i < width; ++i) {
          const auto address = [&](int lane) RESTRIDE_INLINE_LAMBDA {
            return src + b.src_rows[row + i + lane * width];
          };
          cols[i] = simd::shuffle_bytes(simd::load_lanes(address), spread);
        }
        simd::transpose_lanes<slot_bytes>(cols);
        RESTRIDE_UNROLL
        for (int i = 0; i < width; ++i)
          store(dst_cols[i] + row * Bytes, simd::permute_bytes(cols[i], pack), has_room);
      };
      // A panel that starts above this row has room for its excess in the rows below it.
      const int64_t roomy_end = b.rows - height - divide_up(excess_bytes, Bytes) + 1;
      int64_t row = 0;
      while (row < b.rows) {
        const int64_t turn_end = lesser(row + turn_rows, b.rows);
        keep_pace(b, divide_up((turn_end - row) * used_bytes, line_bytes));
        if (b.dst_ahead_bytes != 0) prefetch_next_panel(b, dst_cols, row, turn_end);
        for (const int64_t end = lesser(turn_end, roomy_end); row < end; row += height)
          move_panel(row, true);
        for (; row < turn_end; row += height) move_panel(lesser(row, b.rows - height), false);
      }
    }
  }

  RESTRIDE_INLINE static void prefetch_next_panel(const Block& b, Byte* const* dst_cols,
                                                  int64_t top, int64_t bottom) {
    for (int64_t bytes = top * Bytes; bytes < bottom * Bytes; bytes += line_bytes) {
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i)
        RESTRIDE_PREFETCH_L1(dst_cols[i] + width * b.dst_col_step + bytes);
    }
  }

  // Goes over the block in sweeps, as other tiles do: along some columns, and then along the same
  // ones further down. Each line of the schedule's sweep counts as one square.
  template <class Vector>
  RESTRIDE_INLINE static void move_squares(const Block& b, Vector spread, Vector pack) {
    const int64_t sweep_cols = lesser(greater(b.sweep_bytes / line_bytes, 1) * height, b.cols);
    const int64_t col_bytes = b.rows * Bytes;
    for (int64_t first = 0; first < b.cols; first += sweep_cols) {
      const int64_t end = lesser(first + sweep_cols, b.cols);
      for (int64_t row = 0; row < b.rows; row += height) {
        // After the bottom of these columns comes the top of the next sweep's.
        const bool looks_past_bottom = row * Bytes + b.dst_ahead_bytes >= col_bytes;
        const int64_t ahead_bytes =
            b.dst_ahead_bytes + (looks_past_bottom ? sweep_cols * b.dst_col_step - col_bytes : 0);
        for (int64_t col = first; col < end; col += height) {
          keep_pace(b, height * height * Bytes / line_bytes);
          move_square(b, lesser(row, b.rows - height), lesser(col, b.cols - height), ahead_bytes,
                      spread, pack);
        }
      }
    }
  }

  // Where a permute reaches across a register, each row of a square is one load.
  template <class Vector>
  RESTRIDE_INLINE static void move_square(const Block& b, int64_t row, int64_t col,
                                          int64_t ahead_bytes, Vector spread, Vector pack) {
    Vector by_panel[simd::lanes][to_size(width)];
    RESTRIDE_UNROLL
    for (int i = 0; i < width; ++i) {
      Vector rows[simd::lanes];
      RESTRIDE_UNROLL
      for (int lane = 0; lane < simd::lanes; ++lane) {
        const Byte* src = b.src + col * Bytes + b.src_rows[row + lane * width + i];
        rows[lane] = simd::permute_bytes(simd::load_first(src, height * Bytes), spread);
      }
      simd::transpose_whole_lanes(rows);
      RESTRIDE_UNROLL
      for (int p = 0; p < simd::lanes; ++p) by_panel[p][i] = rows[p];
    }
    RESTRIDE_UNROLL
    for (int p = 0; p < simd::lanes; ++p) {
      simd::transpose_lanes<slot_bytes>(by_panel[p]);
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        Byte* dst = b.dst + row * Bytes + b.dst_cols[col + p * width + i];
        RESTRIDE_PREFETCH_L1(dst + ahead_bytes);
        store(dst, simd::permute_bytes(by_panel[p][i], pack), false);
      }
    }
  }

  struct Tables {
    Byte spread[simd::lane_bytes] = {};
    // For a lane that was loaded with its excess in front.
    Byte spread_late[simd::lane_bytes] = {};
    Byte spread_line[line_bytes] = {};
    Byte pack[line_bytes] = {};

    constexpr Tables() {
      for (int byte = 0; byte < used_bytes; ++byte) {
        const int slot = byte / Bytes * slot_bytes + byte % Bytes;
        spread[slot] = static_cast<Byte>(byte);
        spread_late[slot] = static_cast<Byte>(byte + excess_bytes);
        for (int lane = 0; lane < simd::permuted_bytes / simd::lane_bytes; ++lane) {
          pack[lane * used_bytes + byte] = static_cast<Byte>(lane * simd::lane_bytes + slot);
          spread_line[lane * simd::lane_bytes + slot] = static_cast<Byte>(lane * used_bytes + byte);
        }
      }
    }
  };

  template <class Vector>
  RESTRIDE_INLINE static void store(Byte* dst, Vector packed, bool has_room) {
    if constexpr (simd::has_masks) {
      simd::store_first(dst, simd::lanes * used_bytes, packed);
    } else if (has_room) {
      simd::store_lanes([=](int lane) RESTRIDE_INLINE_LAMBDA { return dst + lane * used_bytes; },
                        packed);
    } else {
      Byte lanes[simd::vector_bytes];
      simd::store(lanes, packed);
      for (int64_t i = 0; i < simd::lanes; ++i)
        move_ends<8>(dst + i * used_bytes, lanes + i * simd::lane_bytes, used_bytes);
    }
  }
};

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

#endif
