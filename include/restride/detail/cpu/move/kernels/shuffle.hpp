// Rearranges bytes within small pixels: RGB to BGR, RGB to RGBX and back, grey to RGB, mirrored
// rows, batches of tiny matrices.
//
// The innermost loops make an item of at most 16 bytes, and rows are items. As many items as fit a
// lane are made by one byte shuffle, whose pattern is worked out when planning. A lane may be
// partly used: its excess is read from, and stored over, the items that come next.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/odometer.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"
#include "restride/detail/cpu/simd/networks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace shuffle {

// How 16 bytes of the destination are made from 16 of the source.
struct BytePattern {
  Byte source_of[16];
  Byte is_padding[16];  // 0xFF or 0.
  int items;            // Whole rows in one pattern.
  int item_begin;       // The bytes that one row reads, relative to its address.
  int item_end;
  bool padded;
};

// Where a lane is loaded from, relative to its first item. Its excess lies towards the later items.
inline int64_t window_offset(const BytePattern& pattern, int64_t src_row_step) {
  return src_row_step > 0 ? pattern.item_begin : pattern.item_end - simd::lane_bytes;
}

// As shuffle indices, the 16 bytes from entry 16 + n on move a lane's bytes n places down.
struct Slider {
  Byte indices[3 * simd::lane_bytes] = {};

  constexpr Slider() {
    for (int i = 0; i < simd::lane_bytes; ++i) indices[simd::lane_bytes + i] = static_cast<Byte>(i);
  }
};

// The lane at `wanted`, of which only the bytes within [begin, end) are read, or matter.
RESTRIDE_INLINE simd::Vector load_within(const Byte* wanted, const Byte* begin, const Byte* end) {
  static constexpr Slider slider;
  if (end - begin >= simd::lane_bytes) {
    const int64_t slide =
        wanted < begin ? wanted - begin : greater(wanted + simd::lane_bytes - end, 0);
    return simd::shuffle_bytes(simd::load_repeated(wanted - slide),
                               simd::load_repeated(slider.indices + simd::lane_bytes + slide));
  }
  Byte copy[3 * simd::lane_bytes] = {};
  move_within_lane(copy + simd::lane_bytes, begin, end - begin);
  return simd::load_repeated(copy + simd::lane_bytes + (wanted - begin));
}

template <bool Padded>
void rearrange(Block& block) {
  const Block b = block;
  const BytePattern& pattern = b.matrix->strategy_data.as<BytePattern>();
  const auto source_of = simd::load_repeated(pattern.source_of);
  const auto is_padding = simd::load_repeated(pattern.is_padding);
  const auto fill = simd::load_repeated(b.fill);
  const auto apply = [&](auto bytes) {
    const auto shuffled = simd::shuffle_bytes(bytes, source_of);
    return Padded ? simd::select_bytes(is_padding, fill, shuffled) : shuffled;
  };

  const int64_t items = pattern.items;
  const int64_t item_bytes = pattern.item_end - pattern.item_begin;
  const int64_t src_pitch = magnitude(b.src_row_step);
  const int64_t window = window_offset(pattern, b.src_row_step);
  // A lane needs this many rows from its first one on, to stay inside the block.
  const int64_t reach = greater(divide_up(simd::lane_bytes, b.dst_row_step),
                                divide_up(simd::lane_bytes - item_bytes, src_pitch) + 1);
  const int64_t second_lane = (simd::lanes - 1) * items;
  const int64_t vector_items = simd::lanes * items;
  // The bytes of the source that a column covers.
  const int64_t last_row_bytes = (b.rows - 1) * b.src_row_step;
  const int64_t col_begin = lesser(last_row_bytes, 0) + pattern.item_begin;
  const int64_t col_end = greater(last_row_bytes, 0) + pattern.item_end;
  for (int64_t c = 0; c < b.cols; ++c) {
    const Byte* src = b.src + c * b.src_col_step;
    Byte* dst = b.dst + b.dst_cols[c];
    int64_t r = 0;
    const auto whole_lanes = [&](int64_t row, int64_t second) RESTRIDE_INLINE_LAMBDA {
      const Byte* from = src + row * b.src_row_step + window;
      Byte* to = dst + row * b.dst_row_step;
      simd::store_lanes(to, to + second * b.dst_row_step,
                        apply(simd::load_lanes(from, from + second * b.src_row_step)));
    };
    for (; r + vector_items + second_lane + reach <= b.rows; r += 2 * vector_items) {
      whole_lanes(r, second_lane);
      whole_lanes(r + vector_items, second_lane);
    }
    for (; r + reach <= b.rows; r += items) whole_lanes(r, 0);
    for (; r < b.rows; r += items) {
      const auto lane =
          apply(load_within(src + r * b.src_row_step + window, src + col_begin, src + col_end));
      Byte bytes[simd::vector_bytes];
      simd::store(bytes, lane);
      move_within_lane(dst + r * b.dst_row_step, bytes, lesser(items, b.rows - r) * b.dst_row_step);
    }
  }
}

// Moves leading loops into `item` while it stays dense in the destination and fits a lane on both
// sides. One loop is always left for the rows. Returns the item's bytes in the destination.
inline int64_t take_item(Matrix& matrix, Side& item, BytePattern& pattern) {
  int64_t bytes = matrix.unit_bytes;
  int64_t begin = 0;
  int64_t end = bytes;
  while (matrix.outer.size() > 1 && !item.loops.full()) {
    const Loop& loop = matrix.outer[0];
    const int64_t reach = (loop.count - 1) * loop.src_step_bytes;
    if (loop.dst_step_bytes != bytes || bytes * loop.count > simd::lane_bytes) break;
    if (end - begin + magnitude(reach) > simd::lane_bytes) break;
    (reach < 0 ? begin : end) += reach;
    bytes *= loop.count;
    take_loop(matrix, item, 0);
  }
  pattern.item_begin = static_cast<int>(begin);
  pattern.item_end = static_cast<int>(end);
  return bytes + matrix.tail_bytes;
}

inline void write_pattern(const Matrix& matrix, const Side& item, BytePattern& pattern) {
  std::memset(pattern.source_of, 0, sizeof pattern.source_of);
  std::memset(pattern.is_padding, 0xFF, sizeof pattern.is_padding);
  const int64_t window = window_offset(pattern, src_step(matrix.rows));
  Odometer unit(item.loops, 0);
  for (int64_t u = 0; u < item.count; ++u, unit.advance()) {
    for (int64_t row = 0; row < pattern.items; ++row) {
      const int64_t from = row * src_step(matrix.rows) + unit.src_bytes - window;
      const int64_t to = row * dst_step(matrix.rows) + unit.dst_bytes;
      for (int64_t byte = 0; byte < matrix.unit_bytes; ++byte) {
        pattern.source_of[to + byte] = static_cast<Byte>(from + byte);
        pattern.is_padding[to + byte] = 0;
      }
    }
  }
}

inline bool fit(Matrix& matrix) {
  if (!simd::has_byte_shuffle || matrix.unit_bytes >= simd::lane_bytes) return false;
  Side item;
  BytePattern& pattern = matrix.strategy_data.make<BytePattern>();
  const int64_t item_bytes = take_item(matrix, item, pattern);
  if (item_bytes > simd::lane_bytes || matrix.outer.empty()) return false;
  if (matrix.outer[0].dst_step_bytes != item_bytes || matrix.outer[0].src_step_bytes == 0)
    return false;
  take_loop(matrix, matrix.rows, 0);

  const int64_t spare_bytes = simd::lane_bytes - (pattern.item_end - pattern.item_begin);
  const int64_t src_pitch = magnitude(src_step(matrix.rows));
  pattern.items =
      static_cast<int>(lesser(simd::lane_bytes / item_bytes, spare_bytes / src_pitch + 1));
  // Rows far apart would each bring in a line for one item. Blocked strategies do better there.
  if (src_pitch > line_bytes) return false;
  write_pattern(matrix, item, pattern);
  take_nearest_col_loop(matrix);
  pattern.padded = matrix.tail_bytes != 0;
  matrix.unit_bytes = item_bytes;
  matrix.tail_bytes = 0;
  matrix.cols.listed = true;
  return true;
}

inline double cost(const Matrix& matrix) {
  constexpr double edge_cycles = 40;
  return 2.2 /
             static_cast<double>(matrix.strategy_data.as<BytePattern>().items * matrix.unit_bytes) +
         per_matrix_cost(matrix, 60 + edge_cycles * static_cast<double>(matrix.cols.count));
}

template <bool Available = simd::has_byte_shuffle>
void prepare(MoveStep& step, const Conditions& conditions) {
  Matrix& matrix = step.matrix;
  const int64_t units =
      conditions.block_bytes / thresholds::pixel_block_divisor / matrix.unit_bytes;
  set_block(matrix.rows, units);
  set_block(matrix.cols, units / matrix.rows.block);
  if constexpr (Available)
    step.kernel =
        matrix.strategy_data.as<BytePattern>().padded ? rearrange<true> : rearrange<false>;
}

inline constexpr Strategy strategy{"shuffle", "bytes move within small neighbouring pixels", fit,
                                   cost, prepare<>};

}  // namespace shuffle
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
