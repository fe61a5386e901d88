// Boxes that write padding. Their source is the padding value, repeated for max_tail_bytes.
#pragma once

#include "restride/detail/lower/box.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Removes the first loop if it is contiguous in the destination. Returns the bytes of that run.
inline int64_t take_run(Box& box) {
  const bool contiguous = !box.loops.empty() && box.loops[0].dst_step_bytes == box.unit_bytes;
  return box.unit_bytes * (contiguous ? box.loops.remove(0).count : 1);
}

// Makes a short contiguous run the unit, and a long one a loop over single repeats of the value.
inline void fit_to_fill(Box& box, int64_t repeat_bytes) {
  const int64_t run_bytes = take_run(box);
  box.unit_bytes = run_bytes <= max_tail_bytes ? run_bytes : repeat_bytes;
  if (run_bytes > max_tail_bytes) box.loops.insert(0, {run_bytes / repeat_bytes, 0, repeat_bytes});
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
