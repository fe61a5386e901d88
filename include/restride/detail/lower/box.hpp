// A box: nested loops over two buffers, with no axis or format names.
#pragma once

#include "restride/detail/base/fixed_vector.hpp"
#include "restride/detail/base/integers.hpp"

namespace restride::detail {

// One loop for each axis, one more for each block on either side, and one for a back end's use.
inline constexpr int max_loops = 25;

// Longer padding than this fills whole cache lines by itself, and gets a box of its own.
inline constexpr int64_t max_tail_bytes = 128;

struct Loop {
  int64_t count;
  int64_t src_step_bytes;
  int64_t dst_step_bytes;
};

using Loops = FixedVector<Loop, max_loops>;

// Copies one unit for every combination of the loops' indices.
struct Box {
  int64_t src_offset_bytes = 0;
  int64_t dst_offset_bytes = 0;
  int64_t unit_bytes = 0;
  // Padding to write after each contiguous run of the destination, which is one unit or the whole
  // first loop. Written with its data, a cache line that holds both is visited once.
  int64_t tail_bytes = 0;
  // The source is the padding value instead of the tensor, and its steps are 0.
  bool fills = false;
  Loops loops;
};

inline namespace RESTRIDE_ISA {

template <class AnyLoops>
int64_t iteration_count(const AnyLoops& loops) {
  int64_t count = 1;
  for (const Loop& loop : loops) count *= loop.count;
  return count;
}

// Walks a loop from its other end. The same units go to the same places.
inline void reverse(Loop& loop, int64_t& src_offset_bytes, int64_t& dst_offset_bytes) {
  src_offset_bytes += (loop.count - 1) * loop.src_step_bytes;
  dst_offset_bytes += (loop.count - 1) * loop.dst_step_bytes;
  loop = {loop.count, -loop.src_step_bytes, -loop.dst_step_bytes};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
