// Streaming stores for any kernel.
//
// A streaming store saves reading the line first, but only if the line is written whole and at
// once. Kernels do not write that way, so they write a slice of columns to a buffer in L1, and the
// slice is streamed out from there in order.
#pragma once

#include "restride/cpu/block.hpp"
#include "restride/cpu/moves.hpp"
#include "restride/cpu/plane.hpp"

namespace restride::detail {

// A larger slice has fewer partial lines at its ends; a smaller one leaves L1 to the source.
inline constexpr int64_t slice_bytes = 4096;
inline constexpr int64_t stage_bytes = int64_t{48} * 1024;

inline namespace RESTRIDE_ISA {

// An odd number of lines, so that the columns spread over the cache's sets.
inline int64_t stage_pitch(int64_t run_bytes) {
  return round_up(run_bytes, line_bytes) | line_bytes;
}

// The columns in a slice, or 0 where streaming would not pay or the stage is too small.
inline int64_t columns_to_stage(const Plane& plane) {
  const Side& rows = plane.rows;
  const Side& cols = plane.cols;
  if (plane.tail_bytes != 0 || dst_step(rows) != plane.unit_bytes) return 0;
  const bool dense = rows.blocks == 1 && cols_are_dense(plane, rows.count);
  const int64_t run_bytes = rows.block * plane.unit_bytes;
  if (dense ? run_bytes * cols.block < 8 * line_bytes : run_bytes < 2 * line_bytes) return 0;
  if (!dense && !cols.listed && cols.count > 1) return 0;

  const int64_t slice = round_up(divide_up(slice_bytes, run_bytes), cols.granule);
  const int64_t most_cols = lesser(slice + cols.granule, cols.count);
  const int64_t longest_run = rows.blocks == 1 ? run_bytes : run_bytes * 3 / 2 + line_bytes;
  return most_cols * (dense ? run_bytes : stage_pitch(longest_run)) <= stage_bytes ? slice : 0;
}

// Not inlined, so that only conversions which stream have the stage on their stack.
RESTRIDE_NOINLINE inline void run_staged(const Step& step, Block& block) {
  alignas(line_bytes) Byte stage[stage_bytes];
  int64_t stage_cols[2 * max_listed_block];
  const Plane& plane = step.plane;
  const int64_t run_bytes = block.rows * plane.unit_bytes;
  const bool dense = plane.rows.blocks == 1 && cols_are_dense(plane, block.rows);
  const int64_t pitch = dense ? run_bytes : stage_pitch(run_bytes);
  const int64_t most_cols = lesser(step.staged_cols + plane.cols.granule, block.cols);
  for (int64_t c = 0; plane.cols.listed && c < most_cols; ++c) stage_cols[c] = c * pitch;

  Block slice = block;
  slice.dst = stage;
  slice.dst_cols = stage_cols;
  slice.dst_col_step = pitch;
  slice.prefetch_dst = false;
  for (int64_t first = 0; first < block.cols; first += slice.cols) {
    const int64_t left = block.cols - first;
    slice.cols = left <= most_cols ? left : step.staged_cols;
    slice.src = block.src + first * block.src_col_step;
    step.kernel(slice);
    if (dense || !plane.cols.listed) {
      stream_bytes(block.dst + first * run_bytes, stage, slice.cols * run_bytes);
      continue;
    }
    for (int64_t c = 0; c < slice.cols; ++c) {
      stream_bytes(block.dst + block.dst_cols[first + c], stage + c * pitch, run_bytes);
    }
  }
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
