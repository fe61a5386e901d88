// The last resort, for any strides at all: one scalar move for each unit of under 16 bytes, or two
// that overlap where its size is not a power of two.
#pragma once

#include "restride/detail/cpu/move/kernels/units.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace strided {

inline Kernel kernel_for(const Matrix& matrix) {
  constexpr Kernel whole[] = {units::move_whole<1>, units::move_whole<2>, units::move_whole<4>,
                              units::move_whole<8>};
  constexpr Kernel in_two[] = {units::move_in_two<2>, units::move_in_two<4>, units::move_in_two<8>};
  const int64_t bytes = matrix.unit_bytes;
  if (matrix.tail_bytes != 0) return units::move_with_tail;
  return is_power_of_two(bytes) ? whole[log2_of(bytes)] : in_two[log2_of(bytes) - 1];
}

inline bool fit(Matrix& matrix) { return !units::fills_a_lane(matrix) && units::fit(matrix); }

inline void prepare(MoveStep& step, const Conditions& conditions) {
  units::set_blocks(step, conditions);
  step.kernel = kernel_for(step.matrix);
}

inline constexpr Strategy strategy{"strided", "no vector kernel suits these strides; scalar moves",
                                   fit, units::cost, prepare};

}  // namespace strided
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
