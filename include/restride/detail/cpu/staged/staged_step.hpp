// A work that converts its elements, ready to run on the CPU: for each slice, read, cast and write.
//
// A cast wants contiguous runs. A side that has them is used as it is. Any other goes through a
// stage in L1, where the slice lies dense, and an ordinary move takes it there or back.
#pragma once

#include "restride/detail/cpu/move/move_step.hpp"
#include "restride/detail/lower/work.hpp"

namespace restride::detail {

// Each of a slice's loops at least doubles its size, which leaves room for no more than this.
inline constexpr int max_slice_loops = 16;

struct StagedStep {
  // The source or the destination, as the cast sees it.
  struct Side {
    int64_t stage_bytes;  // 0 if it is used as it is.
    // The cast's own offsets cover about the lines of a slice in memory. That holds without a
    // stage, and for a slice that is one piece of memory.
    bool can_prefetch_next_slice;
    int64_t plane_step_bytes;
  };

  int64_t src_offset_bytes;
  int64_t dst_offset_bytes;
  Loops slices;  // Those of one group of channels.
  FixedVector<ChannelLoop, 2 * max_digits> groups;

  int64_t first_channel;
  int64_t channel_count;  // In one slice.
  // Either each channel of a slice is a plane with runs of its own, or the channels take turns
  // within the runs, each for `turn_length` elements.
  bool has_planes;
  int64_t turn_length;
  bool has_channel_map;  // Then the planes of the source start with channel `src_first`.
  int64_t src_first;

  // The runs of one plane, or of the whole slice. One call of the cast does the loop `repeat`.
  int64_t run_length;
  int64_t src_step_bytes;  // From one element of a run to the next.
  // From the start of a plane to its first element, where runs go backwards.
  int64_t src_start_bytes;
  Loop repeat;
  FixedVector<Loop, max_slice_loops> runs;

  Side src;
  Side dst;
  // Where a slice's source is rows that lie apart, such as those of a patch; or a count of 0.
  Loop src_rows;
  int64_t src_row_bytes;
};

// A step before its moves have been prepared. Each is used only if its side has a stage.
struct SlicedWork {
  StagedStep step;
  Box read;   // From the source to its stage.
  Box write;  // From the other stage to the destination.
};

inline namespace RESTRIDE_ISA {

inline int64_t work_items_of(const StagedStep& step) {
  return iteration_count(step.slices) * iteration_count(step.groups);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
