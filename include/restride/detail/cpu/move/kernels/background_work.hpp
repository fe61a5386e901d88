// Does a share of the Background, with this tier's stores.
#pragma once

#include <cstring>

#include "restride/detail/cpu/arena.hpp"
#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/kernels/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

// Whole lines bypass the cache. A partial one would be slow that way, so the ends do not.
RESTRIDE_INLINE void stream_bytes(Byte* dst, const Byte* src, int64_t bytes) {
  int64_t done = lesser(bytes, -bytes_past_line(dst) & (line_bytes - 1));
  if (done != 0) move_bytes(dst, src, done);
  for (; done + line_bytes <= bytes; done += line_bytes) stream_line(dst + done, src + done);
  if (done != bytes) move_bytes(dst + done, src + done, bytes - done);
}

// For a block in the middle of its columns, whose runs are short and have no partial lines.
RESTRIDE_INLINE void stream_inner_runs(Background& background, int64_t lines) {
  const StagedRuns runs = background.pending;  // A local copy, which stores cannot alias.
  const int64_t own_bytes = runs.bytes - runs.ends.overlap_bytes;
  int64_t run = background.next_run;
  int64_t owed_bytes = background.owed_bytes + lines * line_bytes;
  for (; owed_bytes > 0 && run < runs.loop.count; ++run, owed_bytes -= runs.bytes) {
    Byte* dst = runs.dst_of(run) + runs.ends.overlap_bytes;
    const Byte* src = runs.stage + run * runs.loop.src_step_bytes + runs.ends.overlap_bytes;
    for (int64_t at = -bytes_past_line(dst); at + line_bytes <= own_bytes; at += line_bytes)
      stream_line(dst + at, src + at);
  }
  background.next_run = run;
  background.owed_bytes = owed_bytes;
}

// With ordinary stores a run is written at once, since memcpy can then skip reading its lines.
RESTRIDE_INLINE void write_any_runs(Background& background, int64_t lines) {
  const StagedRuns& runs = background.pending;
  for (background.owed_bytes += lines * line_bytes;
       background.owed_bytes > 0 && background.next_run < runs.loop.count;) {
    Byte* dst = runs.dst_of(background.next_run);
    const auto line_start = [=](int64_t bytes) {
      return greater(bytes - bytes_past_line(dst + bytes), 0);
    };
    const int64_t begin = greater(background.done_bytes, line_start(runs.ends.overlap_bytes));
    const int64_t run_end = runs.ends.stops_at_line ? line_start(runs.bytes) : runs.bytes;
    const int64_t owed_end = begin + greater(background.owed_bytes, lines_per_turn * line_bytes);
    const int64_t end = runs.streams && owed_end < run_end ? line_start(owed_end) : run_end;
    const Byte* src = runs.stage + background.next_run * runs.loop.src_step_bytes + begin;
    background.owed_bytes -= end - begin;
    background.done_bytes = end != run_end ? end : 0;
    background.next_run += end != run_end ? 0 : 1;
    runs.streams ? stream_bytes(dst + begin, src, end - begin)
                 : static_cast<void>(std::memcpy(dst + begin, src, to_size(end - begin)));
  }
}

RESTRIDE_NOINLINE inline void write_pending(Background& background, int64_t lines) {
  const StagedRuns& runs = background.pending;
  const bool is_inner = runs.ends.overlap_bytes >= line_bytes - 1 && runs.ends.stops_at_line &&
                        runs.bytes <= lines_per_turn * line_bytes;
  is_inner ? stream_inner_runs(background, lines) : write_any_runs(background, lines);
}

RESTRIDE_NOINLINE inline void work_in_background(Background& background, int64_t lines) {
  background.next_src.advance(lines);
  background.next_dst.advance(lines);
  if (background.next_run < background.pending.loop.count) write_pending(background, lines);
}

inline void finish_writing(Background& background) { write_pending(background, Arena::max_bytes); }

// For a kernel to call as it moves so many lines.
RESTRIDE_INLINE void keep_pace(const Block& block, int64_t lines) {
  if (block.background != nullptr) work_in_background(*block.background, lines);
}

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
