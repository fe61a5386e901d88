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

// Where a lane is loaded from, relative to its first item. Its excess lies towards the later items.
inline int64_t window_offset(const BytePattern& pattern, int64_t src_row_step) {
  return src_row_step > 0 ? pattern.item_begin : pattern.item_end - simd::lane_bytes;
}

template <bool Padded>
void rearrange(Block& block) {
  const Block b = block;
  const BytePattern& pattern = b.plane->pattern;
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
  for (int64_t c = 0; c < b.cols; ++c) {
    const Byte* src = b.src + c * b.src_col_step;
    Byte* dst = b.dst + b.dst_cols[c];
    int64_t r = 0;
    for (; r + second_lane + reach <= b.rows; r += simd::lanes * items) {
      const Byte* from = src + r * b.src_row_step + window;
      Byte* to = dst + r * b.dst_row_step;
      simd::store_lanes(to, to + second_lane * b.dst_row_step,
                        apply(simd::load_lanes(from, from + second_lane * b.src_row_step)));
    }
    for (; r < b.rows; r += items) {
      const int64_t count = lesser(items, b.rows - r);
      const int64_t bytes = (count - 1) * src_pitch + item_bytes;
      const int64_t skipped = b.src_row_step > 0 ? 0 : simd::lane_bytes - bytes;
      Byte lane[simd::vector_bytes] = {};
      move_within_lane(lane + skipped, src + r * b.src_row_step + (window + skipped), bytes);
      simd::store(lane, apply(simd::load_repeated(lane)));
      move_within_lane(dst + r * b.dst_row_step, lane, count * b.dst_row_step);
    }
  }
}

// Moves leading loops into `item` while it stays dense in the destination and fits a lane on both
// sides. One loop is always left for the rows. Returns the item's bytes in the destination.
inline int64_t take_item(Plane& plane, Side& item) {
  BytePattern& pattern = plane.pattern;
  int64_t bytes = plane.unit_bytes;
  int64_t begin = 0;
  int64_t end = bytes;
  while (plane.outer.size() > 1 && !item.loops.full()) {
    const Loop& loop = plane.outer[0];
    const int64_t reach = (loop.count - 1) * loop.src_step_bytes;
    if (loop.dst_step_bytes != bytes || bytes * loop.count > simd::lane_bytes) break;
    if (end - begin + magnitude(reach) > simd::lane_bytes) break;
    (reach < 0 ? begin : end) += reach;
    bytes *= loop.count;
    take_loop(plane, item, 0);
  }
  pattern.item_begin = static_cast<int>(begin);
  pattern.item_end = static_cast<int>(end);
  return bytes + plane.tail_bytes;
}

inline void write_pattern(Plane& plane, const Side& item) {
  BytePattern& pattern = plane.pattern;
  std::memset(pattern.source_of, 0, sizeof pattern.source_of);
  std::memset(pattern.is_padding, 0xFF, sizeof pattern.is_padding);
  const int64_t window = window_offset(pattern, src_step(plane.rows));
  Odometer unit(item.loops, 0);
  for (int64_t u = 0; u < item.count; ++u, unit.advance()) {
    for (int64_t row = 0; row < pattern.items; ++row) {
      const int64_t from = row * src_step(plane.rows) + unit.src_bytes - window;
      const int64_t to = row * dst_step(plane.rows) + unit.dst_bytes;
      for (int64_t byte = 0; byte < plane.unit_bytes; ++byte) {
        pattern.source_of[to + byte] = static_cast<Byte>(from + byte);
        pattern.is_padding[to + byte] = 0;
      }
    }
  }
}

inline bool fit(Plane& plane) {
  if (!simd::has_byte_shuffle || plane.unit_bytes >= simd::lane_bytes) return false;
  Side item;
  const int64_t item_bytes = take_item(plane, item);
  if (item_bytes > simd::lane_bytes || plane.outer.empty()) return false;
  if (plane.outer[0].dst_step_bytes != item_bytes || plane.outer[0].src_step_bytes == 0)
    return false;
  take_loop(plane, plane.rows, 0);

  BytePattern& pattern = plane.pattern;
  const int64_t spare_bytes = simd::lane_bytes - (pattern.item_end - pattern.item_begin);
  const int64_t src_pitch = magnitude(src_step(plane.rows));
  pattern.items =
      static_cast<int>(lesser(simd::lane_bytes / item_bytes, spare_bytes / src_pitch + 1));
  // Rows far apart would each bring in a line for one item. Blocked strategies do better there.
  if (src_pitch > line_bytes) return false;
  write_pattern(plane, item);
  take_nearest_col_loop(plane);
  pattern.padded = plane.tail_bytes != 0;
  plane.unit_bytes = item_bytes;
  plane.tail_bytes = 0;
  plane.cols.listed = true;
  return true;
}

inline double cost(const Plane& plane) {
  constexpr double edge_cycles = 40;
  return 2.2 / static_cast<double>(plane.pattern.items * plane.unit_bytes) +
         per_plane_cost(plane, 60 + edge_cycles * static_cast<double>(plane.cols.count));
}

template <bool Available = simd::has_byte_shuffle>
void prepare(Step& step, const Conditions& conditions) {
  Plane& plane = step.plane;
  const int64_t units = conditions.block_bytes / 2 / plane.unit_bytes;
  set_block(plane.rows, units);
  set_block(plane.cols, units / plane.rows.block);
  if constexpr (Available) step.kernel = plane.pattern.padded ? rearrange<true> : rearrange<false>;
}

inline constexpr Strategy strategy{"shuffle", "bytes move within small neighbouring pixels", fit,
                                   cost, prepare<>};

}  // namespace shuffle
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
