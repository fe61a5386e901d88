// Applies a BytePattern along each column.
//
// A window may be only partly used. With masks, the rest is not touched. Without them, a window is
// a lane, whose excess is read from, and stored over, the items that come next.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/byte_pattern.hpp"
#include "restride/detail/cpu/move/kernels/background_work.hpp"

#if RESTRIDE_HAS_BYTE_SHUFFLE

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

template <bool Padded>
class Shuffle {
 public:
  static void run(Block& block) {
    const Shuffle shuffle(block);
    for_each_layer(block, [&](const Block& b) RESTRIDE_INLINE_LAMBDA {
      for (int64_t c = 0; c < b.cols; ++c) {
        // Without masks, a piece has an end that is slow.
        const int64_t turn_rows =
            b.background == nullptr ? b.rows
                                    : (simd::has_masks ? 1 : 16) * lines_per_turn * shuffle.items_;
        for (int64_t row = 0; row < b.rows; row += turn_rows) {
          const Byte* src = b.src + c * b.src_col_step + row * b.src_row_step;
          Byte* dst = b.dst + c * b.dst_col_step + row * b.dst_row_step;
          const int64_t rows = lesser(turn_rows, b.rows - row);
          keep_pace(b, (rows * b.dst_row_step + line_bytes - 1) / line_bytes);
          if constexpr (simd::has_masks) {
            shuffle.move_by_masks(src, dst, rows);
          } else {
            shuffle.move_by_lanes(src, dst, rows);
          }
        }
      }
    });
  }

 private:
  RESTRIDE_INLINE explicit Shuffle(const Block& block)
      : Shuffle(block, block.matrix->strategy_data.as<BytePattern>()) {}

  RESTRIDE_INLINE Shuffle(const Block& block, const BytePattern& pattern)
      : source_of_(simd::load_table(pattern.source_of)),
        fill_(simd::load_table(block.fill)),
        is_padding_(simd::bytes_with_bit<7>(simd::load_table(pattern.is_padding))),
        b_(block),
        items_(pattern.items),
        item_begin_(pattern.item_begin),
        item_end_(pattern.item_end),
        window_offset_(pattern.window_offset),
        // A lane needs this many rows from its first one on, to stay inside the block.
        reach_(simd::has_masks ? 0
                               : greater(divide_up(lane_bytes, b_.dst_row_step),
                                         divide_up(lane_bytes - (item_end_ - item_begin_),
                                                   magnitude(b_.src_row_step)) +
                                             1)) {}

  RESTRIDE_INLINE simd::Vector apply(simd::Vector window) const {
    const simd::Vector permuted = simd::permute_bytes(window, source_of_);
    return Padded ? simd::select_bytes(is_padding_, fill_, permuted) : permuted;
  }

  RESTRIDE_INLINE void move_by_masks(const Byte* src, Byte* dst, int64_t rows) const {
    const auto move = [&](int64_t row, int64_t items) RESTRIDE_INLINE_LAMBDA {
      const Byte* window = src + row * b_.src_row_step + window_offset_;
      const int64_t bytes = (items - 1) * magnitude(b_.src_row_step) + item_end_ - item_begin_;
      Byte* to = dst + row * b_.dst_row_step;
      RESTRIDE_PREFETCH_L1(to + b_.dst_ahead_bytes);
      simd::store_first(to, items * b_.dst_row_step,
                        apply(b_.src_row_step > 0 ? simd::load_first(window, bytes)
                                                  : simd::load_last(window, bytes)));
    };
    int64_t row = 0;
    for (; row + items_ <= rows; row += items_) move(row, items_);
    if (row < rows) move(row, rows - row);
  }

  RESTRIDE_INLINE void move_by_lanes(const Byte* src, Byte* dst, int64_t rows) const {
    const auto move = [&](int64_t row, int64_t lane_items) RESTRIDE_INLINE_LAMBDA {
      const auto from = [&](int lane) RESTRIDE_INLINE_LAMBDA {
        return src + (row + lane * lane_items) * b_.src_row_step + window_offset_;
      };
      const auto to = [&](int lane) RESTRIDE_INLINE_LAMBDA {
        return dst + (row + lane * lane_items) * b_.dst_row_step;
      };
      simd::store_lanes(to, apply(simd::load_lanes(from)));
    };
    constexpr int vectors = 2 * line_vectors;
    const int64_t vector_items = simd::lanes * items_;
    int64_t row = 0;
    for (; row + vectors * vector_items - items_ + reach_ <= rows; row += vectors * vector_items) {
      RESTRIDE_PREFETCH_L1(dst + row * b_.dst_row_step + b_.dst_ahead_bytes);
      RESTRIDE_UNROLL
      for (int i = 0; i < vectors; ++i) move(row + i * vector_items, items_);
    }
    for (; row + reach_ <= rows; row += items_) move(row, 0);

    // The bytes of the source that the column covers.
    const int64_t last_row_bytes = (rows - 1) * b_.src_row_step;
    const Byte* begin = src + lesser(last_row_bytes, 0) + item_begin_;
    const Byte* end = src + greater(last_row_bytes, 0) + item_end_;
    for (; row < rows; row += items_) {
      Byte bytes[simd::vector_bytes];
      simd::store(bytes,
                  apply(load_within(src + row * b_.src_row_step + window_offset_, begin, end)));
      move_within_lane(dst + row * b_.dst_row_step, bytes,
                       lesser(items_, rows - row) * b_.dst_row_step);
    }
  }

  // As shuffle indices, the 16 bytes from entry 16 + n on move a lane's bytes n places down.
  struct Slider {
    Byte indices[3 * lane_bytes] = {};

    constexpr Slider() {
      for (int i = 0; i < lane_bytes; ++i) indices[lane_bytes + i] = static_cast<Byte>(i);
    }
  };

  // The lane at `wanted`, of which only the bytes within [begin, end) are read, or matter.
  RESTRIDE_INLINE static simd::Vector load_within(const Byte* wanted, const Byte* begin,
                                                  const Byte* end) {
    static constexpr Slider slider;
    if (end - begin >= lane_bytes) {
      const int64_t slide = wanted < begin ? wanted - begin : greater(wanted + lane_bytes - end, 0);
      return simd::shuffle_bytes(simd::load_repeated(wanted - slide),
                                 simd::load_repeated(slider.indices + lane_bytes + slide));
    }
    Byte copy[3 * lane_bytes] = {};
    move_within_lane(copy + lane_bytes, begin, end - begin);
    return simd::load_repeated(copy + lane_bytes + (wanted - begin));
  }

  simd::Vector source_of_;
  simd::Vector fill_;
  simd::Mask is_padding_;
  Block b_;  // A local copy, which stores cannot alias.
  int64_t items_;
  int64_t item_begin_;
  int64_t item_end_;
  int64_t window_offset_;
  int64_t reach_;
};

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

#endif
