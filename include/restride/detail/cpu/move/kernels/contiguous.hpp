// Long runs that are contiguous on both sides, down to the case where everything merged away.
//
// The run's bytes become the rows, so that even a single run is cut into blocks for threads.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/shaping.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace contiguous {

inline void copy_block(Block& block) { std::memcpy(block.dst, block.src, to_size(block.rows)); }
inline void stream_block(Block& block) { stream_bytes(block.dst, block.src, block.rows); }

inline bool fit(Matrix& matrix) {
  if (matrix.tail_bytes != 0) return false;
  if (matrix.unit_bytes < thresholds::min_memcpy_run_bytes && !matrix.outer.empty()) return false;
  matrix.rows.loops.push_back({matrix.unit_bytes, 1, 1});
  matrix.rows.count = matrix.unit_bytes;
  matrix.unit_bytes = 1;
  return true;
}

inline double cost(const Matrix& /*matrix*/) { return 0; }

inline void prepare(MoveStep& step, const Conditions& conditions) {
  step.streams = conditions.streaming == Streaming::all;
  step.kernel = step.streams ? stream_block : copy_block;
  set_block(step.matrix.rows, thresholds::memcpy_block_bytes);
  set_block(step.matrix.cols, 1);
}

inline constexpr Strategy strategy{"contiguous", "long runs are contiguous on both sides", fit,
                                   cost, prepare};

}  // namespace contiguous
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
