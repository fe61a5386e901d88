// What a launch is expected to cost, in the bytes that a plain copy would move in the same time.
#pragma once

#include <algorithm>

#include "cuda/kernels/launch.hpp"
#include "cuda/plan/placed_work.hpp"

namespace restride::detail::gpu {

inline constexpr int64_t sector_bytes = 32;
inline constexpr int64_t line_bytes = 128;

// What each warp of a launch does. Each strategy's figure for the instructions was read off
// nvcc's output for sm_90, and should follow when tests/gpu/ptx/budgets.tsv changes much.
struct Effort {
  int64_t instructions;
  // A pass takes one 128-byte line of a request through the L1 cache, or one request through shared
  // memory.
  int64_t passes;
  // The sectors that its loads ask for, over those that it needs. A cache may have the others, but
  // the estimate does not count on that.
  double load_waste = 1;
};

// An H100 copies 13 bytes for each multiprocessor in each cycle. In that cycle the multiprocessor
// makes one pass, and could issue four instructions but seldom finds more than half of them ready.
inline constexpr double bytes_per_pass = 13;
inline constexpr double bytes_per_instruction = 6.5;

inline double copy_cost(const PlacedWork& work) {
  return static_cast<double>(work.count() * (work.src_bytes + work.dst_bytes));
}

// The slowest of the memory, the instructions and the passes decides. They do not overlap
// perfectly, so a share of the last two is always added.
inline double estimate(const PlacedWork& work, const Grid& grid, const Effort& effort) {
  const double warps = static_cast<double>(grid.blocks) * grid.threads / warp_threads;
  const double issuing = warps * static_cast<double>(effort.instructions) * bytes_per_instruction;
  const double passing = warps * static_cast<double>(effort.passes) * bytes_per_pass;
  const double wasted =
      static_cast<double>(work.count() * work.src_bytes) * (effort.load_waste - 1);
  return std::max({copy_cost(work) + wasted, issuing, passing}) + (issuing + passing) / 8;
}

// What one request of a warp touches.
struct Request {
  int64_t runs;
  int64_t run_bytes;  // With the gaps that are too short to skip a sector.

  int64_t lines() const { return runs * divide_up(run_bytes, line_bytes); }
  int64_t sectors() const { return runs * divide_up(run_bytes, sector_bytes); }
};

// For a warp whose threads count these loops.
inline Request request_of(const WorkLoops& loops, int64_t Loop::*step, int64_t access_bytes) {
  Request request{1, access_bytes};
  int64_t lanes_left = warp_threads;
  for (int i = 0; i < loops.size() && lanes_left > 1; ++i) {
    const int64_t count = lesser(loops[i].count, lanes_left);
    const int64_t step_bytes = magnitude(loops[i].*step);
    if (step_bytes >= request.run_bytes + sector_bytes) {
      request.runs *= count;
    } else {
      request.run_bytes += (count - 1) * step_bytes;
    }
    lanes_left = divide_up(lanes_left, count);
  }
  return request;
}

// The instructions that a conversion adds for each element: decoding, scaling and encoding.
inline int64_t conversion_instructions(const PlacedWork& work) { return work.converts() ? 4 : 0; }

}  // namespace restride::detail::gpu
