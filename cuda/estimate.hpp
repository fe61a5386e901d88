// What a launch is expected to cost, in the bytes that a plain copy would move in the same time.
//
// The weights come from the hardware's published rates and from instruction counts. None has been
// fitted to a timing: restride-gpu-bench times every candidate for that purpose.
#pragma once

#include <algorithm>
#include <optional>

#include "cuda/work.hpp"

namespace restride::detail::gpu {

// What the choice of a kernel needs to know about a GPU.
struct Properties {
  int multiprocessors;
};

struct Estimate {
  double cost;
  Index blocks;
  int64_t tile_rows;  // For describe(): a tile's extent along the destination's runs,
  int64_t tile_cols;  // and across them.
};

// How a strategy would spend its time. The slowest of memory, instructions and latency decides.
struct Effort {
  double src_waste;  // The sectors that are touched over those that are needed.
  double dst_waste;
  double element_cost;  // The instructions for one element, as bytes of copying.
  bool has_barrier;
};

inline constexpr int64_t sector_bytes = 32;

// For aligned runs. One that is shorter than a cache line also takes more requests.
inline double waste_of_run(int64_t run_bytes) {
  const auto bytes = static_cast<double>(run_bytes);
  return std::max(1.0, sector_bytes / bytes) + (run_bytes < 128 ? 2 / bytes : 0);
}

// The most that a tile should hold: less than it could where that gives every multiprocessor one.
inline int64_t tile_budget_bytes(const Work& work, const Properties& gpu) {
  const int64_t bytes = work.count() * greater(work.src_bytes, work.dst_bytes);
  return clamp(bytes / gpu.multiprocessors, tile_bytes / 4, tile_bytes);
}

inline Estimate estimate(const Work& work, const Properties& gpu, const Effort& effort,
                         int64_t blocks, int64_t tile_rows, int64_t tile_cols) {
  const auto count = static_cast<double>(work.count());
  const double memory = count * (static_cast<double>(work.src_bytes) * effort.src_waste +
                                 static_cast<double>(work.dst_bytes) * effort.dst_waste);
  const double instructions = count * effort.element_cost;
  // A block that moves little waits as long for its loads as a full one.
  const double latency = static_cast<double>(blocks * tile_budget_bytes(work, gpu)) * 0.6;
  // Instructions break ties, and a second phase does not pay on a handful of bytes.
  const double extras = instructions / 20 + (effort.has_barrier ? 256.0 * gpu.multiprocessors : 0);
  return {std::max({memory, instructions, latency}) + extras, static_cast<Index>(blocks), tile_rows,
          tile_cols};
}

// The bytes that lie together in the source as the first loops of a work are walked.
inline int64_t source_run_bytes(const Work& work) {
  int64_t bytes = work.src_bytes;
  for (int i = 0; i < work.loops.size(); ++i) {
    if (work.source_count(i) <= 1) continue;
    if (magnitude(work.loops[i].src_step_bytes) > bytes) break;
    bytes *= work.source_count(i);
  }
  return bytes;
}

inline int64_t destination_run_bytes(const Work& work) {
  int64_t bytes = work.dst_bytes;
  for (const WorkLoop& loop : work.loops) {
    if (loop.dst_step_bytes == bytes) bytes *= loop.count;
  }
  return bytes;
}

// For the kernels that give each thread elements in the destination's order.
inline Effort effort_in_destination_order(const Work& work, double element_cost) {
  return {work.data_count == 0 ? 0 : waste_of_run(source_run_bytes(work)),
          waste_of_run(destination_run_bytes(work)), element_cost, false};
}

}  // namespace restride::detail::gpu
