// A box that is ready to run on the CPU. It is plain data, the same for every tier.
#pragma once

#include "restride/detail/cpu/arena.hpp"
#include "restride/detail/cpu/move/conditions.hpp"
#include "restride/detail/cpu/move/matrix.hpp"
#include "restride/detail/lower/share.hpp"

namespace restride::detail {

// The memory that a step works on.
struct Buffers {
  const Byte* src;
  Byte* dst;
  const Byte* fill;  // The padding value, repeated for max_tail_bytes.
  Arena scratch;
};

struct Block;
struct MoveStep;
using Kernel = void (*)(Block&);
// Runs some of the work items. The pointers already include the matrix's offsets.
using Walk = void (*)(const MoveStep& step, const Buffers& buffers, Interval items);

struct MoveStep {
  Matrix matrix;
  const char* strategy;
  const char* reason;
  Walk walk;
  Kernel kernel;
  int64_t work_items;  // The blocks of all the matrices. Threads share them out.
  int64_t scratch_bytes;
  bool fills;
  bool streams;
  bool prefetches;
};

// What one tier offers for moves. The compiled library has one of these for each tier.
struct MoveKernels {
  // It takes any box that has been simplified.
  void (*prepare)(const Box& box, const Conditions& conditions, MoveStep& step);
  // Null past the last.
  const char* (*strategy_name)(int index);
};

inline namespace RESTRIDE_ISA {

RESTRIDE_INLINE void run_move(const MoveStep& step, const Buffers& buffers, Interval items) {
  RESTRIDE_ASSERT(items.begin >= 0 && items.begin + items.count <= step.work_items);
  if (items.count == 0) return;
  step.walk(step,
            {(step.fills ? buffers.fill : buffers.src) + step.matrix.src_offset_bytes,
             buffers.dst + step.matrix.dst_offset_bytes, buffers.fill, buffers.scratch},
            items);
}

RESTRIDE_INLINE void run_move(const MoveStep& step, const Buffers& buffers) {
  run_move(step, buffers, {0, step.work_items});
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
