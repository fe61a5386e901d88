// The order and the manner in which a move visits memory. It is plain data: the driver and the
// kernels obey it, and every schedule gives the same bytes. Sizes are targets, which each matrix
// rounds to what its kernel can do.
#pragma once

#include "restride/detail/base/integers.hpp"

namespace restride::detail {

// Which block of a matrix comes next.
enum class BlockOrder : Byte {
  along_source,       // The one to the right, which continues the source's rows.
  along_destination,  // The one below, which continues the destination's columns.
};

// Which of the loops around the matrix turns fastest: that with the shortest step on this side.
enum class LoopOrder : Byte { destination, source, either_side };

struct Schedule {
  int block_bytes;  // What one call of the kernel moves.
  int run_bytes;    // How much of each column a block has. The rest of its size goes to its width.
  int sweep_bytes;  // How far along the rows tiles go, before they start on the next rows.

  // How far ahead of its own loads and stores a kernel prefetches, as nearly as its order allows.
  // With 0, it fetches no line sooner than it needs it.
  int src_ahead_bytes;
  int dst_ahead_bytes;
  // Whether the next block is prefetched meanwhile, in the order of its addresses.
  bool prefetches_next_src;
  bool prefetches_next_dst;

  // Non-temporal stores. They go through a stage wherever the kernel cannot write whole lines.
  bool streams;
  // Everything goes through a stage in L1, and from there to the destination one run at a time.
  bool stages;
  // A transpose uses up each line in one visit, even if the registers then spill to the stack.
  bool whole_tiles;

  BlockOrder block_order;
  LoopOrder loop_order;
};

// No size in a schedule is larger, and no distance.
inline constexpr int max_schedule_bytes = 1 << 24;
inline constexpr int max_ahead_bytes = 1 << 14;

// For data that is in L1 already.
inline constexpr Schedule plain_schedule{32 << 10,
                                         256,
                                         256,
                                         0,
                                         0,
                                         false,
                                         false,
                                         false,
                                         false,
                                         false,
                                         BlockOrder::along_source,
                                         LoopOrder::destination};

// The same for the slices of a step that converts its elements, whose sizes L1 decides.
struct SliceSchedule {
  bool prefetches_next_src;
  bool prefetches_next_dst;
  bool streams;
};

// How to run a conversion, in place of what would be estimated.
struct Choice {
  char strategy[24];
  // With a `run_bytes` of 0, the blocks' shape and the orders are left to the estimate.
  Schedule schedule;
};

}  // namespace restride::detail
