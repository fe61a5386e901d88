// Long runs that are contiguous on both sides, down to the case where everything merged away.
//
// The run's bytes become the rows, so that even a single run is cut into blocks for threads.
#pragma once

#include "restride/detail/cpu/move/strategies/shaping.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace contiguous {

// From this length on, a call for each run costs next to nothing.
inline constexpr int64_t min_run_bytes = 2048;

inline bool fit(Matrix& matrix, const MoveKernels& /*kernels*/) {
  if (matrix.tail_bytes != 0) return false;
  if (matrix.unit_bytes < min_run_bytes && !matrix.outer.empty()) return false;
  matrix.rows.loops.push_back({matrix.unit_bytes, 1, 1});
  matrix.rows.count = matrix.unit_bytes;
  matrix.rows.granule = line_bytes;
  matrix.unit_bytes = 1;
  return true;
}

inline double cost(const Matrix& /*matrix*/, const MoveKernels& /*kernels*/) { return 0; }

inline void equip(MoveStep& step, const MoveKernels& kernels) {
  step.kernel = kernels.contiguous;
  step.own_streaming = OwnStreaming::anywhere;
}

inline constexpr Strategy strategy{
    "contiguous", "long runs are contiguous on both sides", Traffic::in_order, fit, cost, equip};

}  // namespace contiguous
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
