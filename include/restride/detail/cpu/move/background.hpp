// The traffic with memory that is spread over a kernel's work: prefetching the next block, and
// writing out the stage that the kernel filled last. In one burst, either would stall the core.
#pragma once

#include "restride/detail/cpu/move/prefetcher.hpp"

namespace restride::detail {

// Which bytes of a block's columns are its own to write, where blocks overlap.
struct ColumnEnds {
  int64_t overlap_bytes;  // It starts with the line that holds the byte after these.
  bool stops_at_line;     // It leaves a last partial line to the block below.
};

// Runs to copy from a stage to the destination.
struct StagedRuns {
  Byte* dst;
  const int64_t* dst_offsets;  // In place of the loop's step, if not null.
  const Byte* stage;
  Loop loop;
  int64_t bytes;
  ColumnEnds ends;
  bool streams;

  RESTRIDE_INLINE Byte* dst_of(int64_t run) const {
    return dst + (dst_offsets != nullptr ? dst_offsets[run] : run * loop.dst_step_bytes);
  }
};

// A kernel gives it a turn about this often.
inline constexpr int64_t lines_per_turn = 16;

struct Background {
  RESTRIDE_PER_ISA Background() : pending(), next_run(0), done_bytes(0), owed_bytes(0) {}

  Prefetcher next_src;
  Prefetcher next_dst;
  StagedRuns pending;
  int64_t next_run;    // Of those that are pending,
  int64_t done_bytes;  // and how far into it the writing has come.
  int64_t owed_bytes;  // What the kernel has moved, less what has been written.
};

}  // namespace restride::detail
