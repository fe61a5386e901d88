// A box that is ready to run on the CPU. It is plain data, the same for every tier.
#pragma once

#include "restride/detail/cpu/arena.hpp"
#include "restride/detail/cpu/move/matrix.hpp"
#include "restride/detail/cpu/move/schedule.hpp"
#include "restride/detail/lower/share.hpp"

namespace restride::detail {

// The memory that a step works on.
struct Buffers {
  const Byte* src;
  Byte* dst;
  const Byte* fill;  // The padding value, repeated for max_tail_bytes.
  Arena scratch;
};

struct MoveStep;
// Runs some of the work items. The pointers already include the matrix's offsets.
using Walk = void (*)(const MoveStep& step, const Buffers& buffers, Interval items);

// Where a kernel can stream by itself, without a stage.
enum class OwnStreaming : Byte { nowhere, from_line_starts, anywhere };

// How a kernel goes through memory, which is all that the policy knows of it.
enum class Traffic : Byte {
  in_order,     // Along both sides at once.
  squares,      // A few lines of many rows, to a few lines of many columns.
  from_planes,  // A few long runs to one,
  to_planes,    // and back.
  units,        // Down one column after another.
};

// How the driver takes a block through a stage: so many columns at a time.
struct Staging {
  int64_t cols;  // 0 if there is no stage.
  int64_t col_step_bytes;
  // How far a block may have to reach back into the one above. write_stage.hpp says why.
  int64_t overlap_rows;
  bool is_one_run;  // The columns follow each other, in the stage as in the destination.
};

struct MoveStep {
  Matrix matrix;
  Schedule schedule;
  Staging staging;
  const char* strategy;
  const char* reason;
  Walk walk;
  Kernel kernel;
  const MoveKernels* kernels;
  int64_t work_items;  // What threads share out: walks.hpp says what they are.
  int64_t scratch_bytes;
  bool fills;
  Traffic traffic;
  OwnStreaming own_streaming;
};

inline namespace RESTRIDE_ISA {

// It leaves streaming stores unfenced.
RESTRIDE_INLINE void walk_items(const MoveStep& step, const Buffers& buffers, Interval items) {
  RESTRIDE_ASSERT(items.begin >= 0 && items.begin + items.count <= step.work_items);
  if (items.count == 0) return;
  step.walk(step,
            {(step.fills ? buffers.fill : buffers.src) + step.matrix.src_offset_bytes,
             buffers.dst + step.matrix.dst_offset_bytes, buffers.fill, buffers.scratch},
            items);
}

// Streaming stores are weakly ordered, so each thread must publish its own.
RESTRIDE_INLINE void run_move(const MoveStep& step, const Buffers& buffers, Interval items) {
  walk_items(step, buffers, items);
  if (step.schedule.streams) step.kernels->fence_streams();
}

// All of a move to or from a stage. The stage's owner fences once, after its last.
RESTRIDE_INLINE void run_stage_move(const MoveStep& step, const Buffers& buffers) {
  walk_items(step, buffers, {0, step.work_items});
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
