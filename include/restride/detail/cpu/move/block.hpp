// What the driver hands to a kernel.
#pragma once

#include "restride/detail/cpu/move/background.hpp"

namespace restride::detail {

// A rectangle of a Matrix, which explains rows and columns. A kernel may write a byte of it twice,
// and nothing outside it.
struct Block {
  const Byte* src;
  Byte* dst;
  int64_t rows;
  int64_t cols;
  const int64_t* src_rows;  // For a listed side, its offsets from `src` or `dst`; or else null.
  const int64_t* dst_cols;
  int64_t src_row_step;  // Of a side's first loop. A side that is not listed has no other.
  int64_t dst_col_step;
  int64_t dst_row_step;
  int64_t src_col_step;
  // The same rectangle of further matrices. With small ones, a kernel would spend its time
  // starting.
  Loop layers;
  const Matrix* matrix;
  const Byte* fill;  // At least max_tail_bytes of padding.

  // The kernel's share of the Schedule.
  int sweep_bytes;
  int src_ahead_bytes;
  int dst_ahead_bytes;
  bool whole_tiles;
  bool streams;            // Only where the step's OwnStreaming allows it.
  Background* background;  // Or null. The driver does whatever of it the kernel leaves.
};

inline namespace RESTRIDE_ISA {

// Whether the kernel has anything to do but load and store.
RESTRIDE_INLINE bool is_aided(const Block& block) {
  return block.background != nullptr || block.streams ||
         (block.src_ahead_bytes | block.dst_ahead_bytes) != 0;
}

// Calls `move` with each layer as a block. That is a local copy, which stores cannot alias.
template <class Move>
RESTRIDE_INLINE void for_each_layer(const Block& block, Move move) {
  Block layer = block;
  for (int64_t left = layer.layers.count; left > 0; --left) {
    move(static_cast<const Block&>(layer));
    layer.src += layer.layers.src_step_bytes;
    layer.dst += layer.layers.dst_step_bytes;
  }
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
