// How one permute makes a register of the destination from a window of the source.
#pragma once

#include "restride/detail/cpu/move/kernel_table.hpp"

namespace restride::detail {

// Only the first MoveKernels::permuted_bytes of each line count.
struct BytePattern {
  Byte source_of[line_bytes];
  Byte is_padding[line_bytes];  // 0xFF or 0.
  int items;                    // Whole rows in one pattern.
  int item_begin;               // The bytes that one row reads, relative to its address.
  int item_end;
  // Where the window starts, relative to its first item. Its excess lies towards the later items.
  int window_offset;
  bool is_padded;
};

}  // namespace restride::detail
