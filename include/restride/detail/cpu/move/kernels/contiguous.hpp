// Long runs that are contiguous on both sides, down to the case where everything merged away.
//
// The run's bytes become the rows, so that even a single run is cut into blocks for threads.
#pragma once

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/plane.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace contiguous {

// From here on the hardware's prefetcher does well by itself, and a call of memcpy is cheap.
inline constexpr int64_t min_run_bytes = 2048;
inline constexpr int64_t block_bytes = int64_t{64} * 1024;

inline void copy_block(Block& block) { std::memcpy(block.dst, block.src, to_size(block.rows)); }
inline void stream_block(Block& block) { stream_bytes(block.dst, block.src, block.rows); }

inline bool fit(Plane& plane) {
  if (plane.tail_bytes != 0) return false;
  if (plane.unit_bytes < min_run_bytes && !plane.outer.empty()) return false;
  plane.rows.loops.push_back({plane.unit_bytes, 1, 1});
  plane.rows.count = plane.unit_bytes;
  plane.unit_bytes = 1;
  return true;
}

inline double cost(const Plane& /*plane*/) { return 0; }

inline void prepare(Step& step, const Conditions& conditions) {
  step.streams = conditions.streaming == Streaming::all;
  step.kernel = step.streams ? stream_block : copy_block;
  set_block(step.plane.rows, block_bytes);
  set_block(step.plane.cols, 1);
}

inline constexpr Strategy strategy{"contiguous", "long runs are contiguous on both sides", fit,
                                   cost, prepare};

}  // namespace contiguous
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
