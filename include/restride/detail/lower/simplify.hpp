// Brings a box to the fewest, longest loops, so that equal work looks equal to the dispatcher.
#pragma once

#include "restride/detail/lower/box.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Afterwards every count is over 1, and the destination steps are positive and ascending.
inline void sort_loops(Box& box) {
  const int count = box.loops.size();
  box.loops.clear();
  for (int i = 0; i < count; ++i) {
    Loop loop = box.loops.items[i];  // The sorted loops never reach this far.
    if (loop.count == 1) continue;
    if (loop.dst_step_bytes < 0) reverse(loop, box.src_offset_bytes, box.dst_offset_bytes);
    box.loops.insert_sorted(
        loop, [](const Loop& a, const Loop& b) { return a.dst_step_bytes < b.dst_step_bytes; });
  }
}

// Afterwards no loop continues the previous one on both sides: H and W become one.
inline void merge_loops(Loops& loops) {
  for (int i = loops.size() - 1; i > 0; --i) {
    Loop& inner = loops[i - 1];
    if (loops[i].src_step_bytes == inner.count * inner.src_step_bytes &&
        loops[i].dst_step_bytes == inner.count * inner.dst_step_bytes) {
      inner.count *= loops.remove(i).count;
    }
  }
}

// Afterwards the unit is the longest run that is contiguous on both sides.
inline void fold_unit(Box& box) {
  if (box.loops.empty()) return;
  const Loop& inner = box.loops[0];
  if (inner.src_step_bytes == box.unit_bytes && inner.dst_step_bytes == box.unit_bytes) {
    box.unit_bytes *= box.loops.remove(0).count;
  }
}

inline void simplify(Box& box) {
  sort_loops(box);
  merge_loops(box.loops);
  fold_unit(box);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
