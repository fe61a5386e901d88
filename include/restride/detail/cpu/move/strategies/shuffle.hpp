// Rearranges bytes within small items: RGB to BGR, RGB to RGBX and back, grey to RGB, mirrored
// rows, batches of tiny matrices.
//
// The innermost loops make an item of no more bytes than the tier can permute, and rows are items.
// As many items as fit are made by one permute, whose pattern is worked out when planning.
#pragma once

#include <cstring>

#include "restride/detail/cpu/move/byte_pattern.hpp"
#include "restride/detail/cpu/move/odometer.hpp"
#include "restride/detail/cpu/move/strategies/shaping.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace shuffle {

// Moves leading loops into `item` while it stays dense in the destination and within `most_bytes`
// on both sides. One loop is always left for the rows. Returns the item's bytes in the destination.
inline int64_t take_item(Matrix& matrix, int64_t most_bytes, Side& item, BytePattern& pattern) {
  int64_t bytes = matrix.unit_bytes;
  int64_t begin = 0;
  int64_t end = bytes;
  while (matrix.outer.size() > 1 && !item.loops.full()) {
    const Loop& loop = matrix.outer[0];
    const int64_t reach = (loop.count - 1) * loop.src_step_bytes;
    if (loop.dst_step_bytes != bytes || bytes * loop.count > most_bytes) break;
    if (end - begin + magnitude(reach) > most_bytes) break;
    // A loop that the next one cannot follow serves better as the rows.
    const Loop& next = matrix.outer[1];
    if (next.dst_step_bytes != bytes * loop.count + matrix.tail_bytes ||
        magnitude(next.src_step_bytes) > line_bytes)
      break;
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
  Odometer unit(item.loops, 0);
  for (int64_t u = 0; u < item.count; ++u, unit.advance()) {
    for (int64_t row = 0; row < pattern.items; ++row) {
      const int64_t from = row * src_step(matrix.rows) + unit.src_bytes - pattern.window_offset;
      const int64_t to = row * dst_step(matrix.rows) + unit.dst_bytes;
      for (int64_t byte = 0; byte < matrix.unit_bytes; ++byte) {
        pattern.source_of[to + byte] = static_cast<Byte>(from + byte);
        pattern.is_padding[to + byte] = 0;
      }
    }
  }
}

inline bool fit(Matrix& matrix, const MoveKernels& kernels) {
  const int64_t window_bytes = kernels.permuted_bytes;
  if (matrix.unit_bytes >= lesser(window_bytes, lane_bytes)) return false;
  Side item;
  BytePattern& pattern = matrix.strategy_data.make<BytePattern>();
  const int64_t item_bytes = take_item(matrix, window_bytes, item, pattern);
  if (item_bytes > window_bytes || matrix.outer.empty()) return false;
  const Loop rows = matrix.outer[0];
  const int64_t src_pitch = magnitude(rows.src_step_bytes);
  // Rows far apart would each bring in a line for one item. Blocked strategies do better there.
  if (rows.dst_step_bytes != item_bytes || src_pitch == 0 || src_pitch > line_bytes) return false;
  take_loop(matrix, matrix.rows, 0);

  const int64_t spare_bytes = window_bytes - (pattern.item_end - pattern.item_begin);
  pattern.items = static_cast<int>(lesser(window_bytes / item_bytes, spare_bytes / src_pitch + 1));
  pattern.window_offset = rows.src_step_bytes > 0
                              ? pattern.item_begin
                              : pattern.item_end - static_cast<int>(window_bytes);
  pattern.is_padded = matrix.tail_bytes != 0;
  write_pattern(matrix, item, pattern);
  take_nearest_col_loop(matrix);
  matrix.unit_bytes = item_bytes;
  matrix.tail_bytes = 0;
  matrix.rows.granule = line_bytes / gcd(item_bytes, line_bytes);
  return true;
}

inline double cost(const Matrix& matrix, const MoveKernels& kernels) {
  const int64_t items = matrix.strategy_data.as<BytePattern>().items;
  const double edge_cycles = kernels.has_masks ? 6 : 40;
  return (kernels.has_masks ? 3 : 2.2) / static_cast<double>(items * matrix.unit_bytes) *
             overlap_factor(matrix.rows.count, items) +
         per_matrix_cost(matrix, edge_cycles * static_cast<double>(matrix.cols.count), 40);
}

inline void equip(MoveStep& step, const MoveKernels& kernels) {
  const bool is_padded = step.matrix.strategy_data.as<BytePattern>().is_padded;
  step.kernel = is_padded ? kernels.padding_shuffle : kernels.shuffle;
}

inline constexpr Strategy strategy{
    "shuffle", "bytes move within small neighbouring pixels", Traffic::in_order, fit, cost, equip};

}  // namespace shuffle
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
