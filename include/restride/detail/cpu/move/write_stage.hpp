// Lets any kernel stream, at any pitch and alignment.
//
// A streaming store saves reading the line first, but only if the line is written whole and at
// once: in pieces it is several times slower than with ordinary stores. So the kernel writes a few
// columns to a stage in L1. From there each run is copied out, with streaming stores for its whole
// lines and ordinary ones for its two ends.
//
// At an odd pitch, each column would have a partial line at every boundary between blocks. So there
// a block also moves the last rows of the one above, and each column is cut where its own lines
// start:
//
//     rows         |<- overlap ->|<------ the block's own ------>|
//     column 0     |   . . . . [==========|==========|==========] . .
//     column 1     |   . [==========|==========|==========] . . . . .
#pragma once

#include <cstring>

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/move_step.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class WriteStage {
 public:
  static int64_t scratch_bytes(const MoveStep& step) {
    return 2 * Arena::room_for<Byte>(half_bytes(step)) +
           3 * Arena::room_for<int64_t>(listed_cols(step));
  }

  WriteStage(const MoveStep& step, Background& background, Arena& scratch)
      : step_(step),
        staging_(step.staging),
        background_(background),
        stage_cols_(scratch.take<int64_t>(listed_cols(step))) {
    for (Half& half : halves_)
      half = {scratch.take<Byte>(half_bytes(step)), scratch.take<int64_t>(listed_cols(step))};
    for (int64_t c = 0; c < listed_cols(step); ++c) stage_cols_[c] = c * staging_.col_step_bytes;
  }

  RESTRIDE_NOINLINE void run(const Block& block, ColumnEnds ends) {
    Block piece = block;
    piece.dst_cols = block.dst_cols != nullptr ? stage_cols_ : nullptr;
    piece.dst_col_step = staging_.col_step_bytes;
    piece.dst_ahead_bytes = 0;
    piece.streams = false;
    piece.background = &background_;
    for (int64_t done = 0; done < block.cols; done += staging_.cols) {
      // The last piece is shifted back, if it would be too narrow for the kernel.
      const int64_t first = lesser(done, block.cols - step_.matrix.cols.least);
      const Half& half = halves_[next_half_ ^= 1];
      piece.src = block.src + first * block.src_col_step;
      piece.dst = half.bytes;
      piece.cols = lesser(staging_.cols, block.cols - first);
      step_.kernel(piece);
      finish();
      background_.pending = runs_of(block, {first, piece.cols}, half, ends);
      background_.next_run = background_.owed_bytes = 0;
      if (ends.overlap_bytes == 0 || !ends.stops_at_line)
        prefetch_partial_lines(background_.pending);
    }
  }

  void finish() const {
    if (background_.next_run < background_.pending.loop.count)
      step_.kernels->finish_writing(background_);
  }

 private:
  // One is written out while the kernel fills the other. By then the driver's table may have
  // changed.
  struct Half {
    Byte* bytes;
    int64_t* dst_cols;
  };

  static int64_t half_bytes(const MoveStep& step) {
    return step.staging.cols * step.staging.col_step_bytes;
  }

  static int64_t listed_cols(const MoveStep& step) {
    return step.matrix.cols.listed ? step.staging.cols : 0;
  }

  StagedRuns runs_of(const Block& block, Interval cols, const Half& half, ColumnEnds ends) const {
    const int64_t col_bytes = block.rows * step_.matrix.unit_bytes;
    const bool streams = step_.schedule.streams;
    const Loop loop{cols.count, staging_.col_step_bytes, block.dst_col_step};
    if (step_.matrix.cols.loops.size() > 1) {
      std::memcpy(half.dst_cols, block.dst_cols + cols.begin,
                  to_size(cols.count) * sizeof(int64_t));
      return {block.dst, half.dst_cols, half.bytes, loop, col_bytes, ends, streams};
    }
    Byte* dst = block.dst + cols.begin * block.dst_col_step;
    if (staging_.is_one_run)
      return {dst, nullptr, half.bytes, {1, 0, 0}, cols.count * col_bytes, ends, streams};
    return {dst, nullptr, half.bytes, loop, col_bytes, ends, streams};
  }

  // An ordinary store that misses would hold up all the streaming ones behind it.
  RESTRIDE_INLINE static void prefetch_partial_lines(const StagedRuns& runs) {
    for (int64_t i = 0; i < runs.loop.count; ++i) {
      const Byte* begin = runs.dst_of(i);
      const Byte* end = begin + runs.bytes;
      if (runs.ends.overlap_bytes == 0 && bytes_past_line(begin) != 0) RESTRIDE_PREFETCH_L1(begin);
      if (!runs.ends.stops_at_line && bytes_past_line(end) != 0) RESTRIDE_PREFETCH_L1(end);
    }
  }

  const MoveStep& step_;
  const Staging& staging_;
  Background& background_;
  int64_t* stage_cols_;
  Half halves_[2];
  int next_half_ = 0;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
