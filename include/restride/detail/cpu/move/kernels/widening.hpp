// Pixels that are not dense, or whose number of channels has no network. They go through a buffer
// in which each has `SlotBytes`, a power of two, and a network's kernel does the rest.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/kernels/background_work.hpp"
#include "restride/detail/cpu/move/rotation.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

template <int SlotBytes>
class Widening {
 public:
  static void interleave(Block& block) {
    for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA { to_pixels(b); });
  }

  static void deinterleave(Block& block) {
    for_each_layer(block, [](const Block& b) RESTRIDE_INLINE_LAMBDA { to_planes(b); });
  }

 private:
  static constexpr int64_t buffer_bytes = 2048;

  // Where pixels are dense, a whole slot is stored and the next pixel overwrites its excess.
  RESTRIDE_INLINE static void to_pixels(const Block& b) {
    const int64_t used_bytes = b.rows * b.matrix->unit_bytes;
    const bool is_dense = b.dst_cols == nullptr && b.dst_col_step == used_bytes;
    alignas(line_bytes) Byte buffer[buffer_bytes];
    Block inner = inner_block(b);
    inner.dst = buffer;
    for_each_bufferful(b, b.cols, b.matrix->cols.least, [&](int64_t first, int64_t count) {
      inner.src = b.src + first * b.src_col_step;
      inner.cols = count;
      b.matrix->strategy_data.as<PixelPlan>().network(inner);
      int64_t i = 0;
      for (; b.dst_cols != nullptr && i < count; ++i)
        move_used(b.dst + b.dst_cols[first + i], buffer + i * SlotBytes, used_bytes);
      for (; is_dense && i + 1 < count; ++i)
        move_exactly<SlotBytes>(b.dst + (first + i) * used_bytes, buffer + i * SlotBytes);
      for (; i < count; ++i)
        move_used(b.dst + (first + i) * b.dst_col_step, buffer + i * SlotBytes, used_bytes);
    });
  }

  // Where another pixel follows, a whole slot can be read: its excess stays inside the source.
  RESTRIDE_INLINE static void to_planes(const Block& b) {
    const int64_t used_bytes = b.cols * b.matrix->unit_bytes;
    const bool ascends = b.src_rows == nullptr && b.src_row_step >= used_bytes;
    alignas(line_bytes) Byte buffer[buffer_bytes];
    Block inner = inner_block(b);
    inner.src = buffer;
    inner.src_row_step = 0;
    for_each_bufferful(b, b.rows, b.matrix->rows.least, [&](int64_t first, int64_t count) {
      int64_t i = 0;
      for (; b.src_rows != nullptr && i < count; ++i)
        move_used(buffer + i * SlotBytes, b.src + b.src_rows[first + i], used_bytes);
      for (; ascends && i + 1 < count; ++i)
        move_exactly<SlotBytes>(buffer + i * SlotBytes, b.src + (first + i) * b.src_row_step);
      for (; i < count; ++i)
        move_used(buffer + i * SlotBytes, b.src + (first + i) * b.src_row_step, used_bytes);
      inner.dst = b.dst + first * b.dst_row_step;
      inner.rows = count;
      b.matrix->strategy_data.as<PixelPlan>().network(inner);
    });
  }

  RESTRIDE_INLINE static void move_used(Byte* dst, const Byte* src, int64_t bytes) {
    move_ends<SlotBytes / 2>(dst, src, bytes);
  }

  RESTRIDE_INLINE static Block inner_block(Block block) {
    block.src_ahead_bytes = block.dst_ahead_bytes = 0;
    block.layers.count = 1;
    block.background = nullptr;
    return block;
  }

  // Calls `move(first, count)` for pieces of `total` pixels, none of them shorter than `least`.
  template <class Move>
  RESTRIDE_INLINE static void for_each_bufferful(const Block& b, int64_t total, int64_t least,
                                                 Move move) {
    constexpr int64_t most = buffer_bytes / SlotBytes;
    for (int64_t done = 0; done < total; done += most) {
      const int64_t first = lesser(done, total - least);
      keep_pace(b, buffer_bytes / line_bytes);
      move(first, lesser(most, total - first));
    }
  }
};

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
