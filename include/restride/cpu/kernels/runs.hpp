// Units of 16 bytes or more: attention heads, one block size to another, rows of a crop.
//
// Such a unit is a few vector moves, and nothing within it needs rearranging. A size that is not a
// power of two ends with a move that overlaps the one before.
#pragma once

#include "restride/cpu/kernels/units.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace runs {

inline void move_long(Block& block) {
  const int64_t bytes = block.plane->unit_bytes;
  units::for_each_unit<1>(block, bytes,
                          [=](Byte* dst, const Byte* src) { move_lines(dst, src, bytes); });
}

inline Kernel kernel_for(const Plane& plane) {
  const int64_t bytes = plane.unit_bytes;
  if (plane.tail_bytes != 0) return units::move_with_tail;
  if (bytes >= line_bytes) return bytes == 64 ? units::move_whole<64> : move_long;
  if (bytes >= 32) return bytes == 32 ? units::move_whole<32> : units::move_in_two<32>;
  return bytes == 16 ? units::move_whole<16> : units::move_in_two<16>;
}

inline bool fit(Plane& plane) { return units::fills_a_lane(plane) && units::fit(plane); }

inline void prepare(Step& step, const Conditions& conditions) {
  units::set_blocks(step, conditions);
  step.kernel = kernel_for(step.plane);
}

inline constexpr Strategy strategy{"runs", "each unit is at least one vector", fit, units::cost,
                                   prepare};

}  // namespace runs
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
