// The numbers by which strategies size their blocks and decide to stream or prefetch, each with
// what it trades. They were found by timing, and no result depends on them. Estimates of cycles are
// not here, but in each strategy's cost(), beside the kernel that they describe.
#pragma once

#include "restride/detail/cpu/move/matrix.hpp"

namespace restride::detail::thresholds {

// Contiguous runs. From this length on, the hardware prefetches well by itself, and a call of
// memcpy is cheap. Longer blocks would make fewer calls, and leave threads less evenly loaded.
inline constexpr int64_t min_memcpy_run_bytes = 2048;
inline constexpr int64_t memcpy_block_bytes = int64_t{64} * 1024;

// Streaming stores. The two ends of each run are ordinary stores, so a short one gains nothing.
inline constexpr int64_t min_streamed_pixels_bytes = 256 * line_bytes;
inline constexpr int64_t min_streamed_tiles_bytes = 64 * line_bytes;
inline constexpr int64_t min_streamed_units_col_bytes = 16 * line_bytes;
inline constexpr int64_t min_streamed_tile_col_bytes = 4 * line_bytes;
// With more columns than this the hardware finds no run to follow, so the stores count as
// scattered.
inline constexpr int64_t max_followed_cols = 64;

// Tiles. A side takes in further loops until it has this many units and bytes. Longer sides waste
// less at their edges, but need longer tables of offsets.
inline constexpr int64_t enough_tile_units = 64;
inline constexpr int64_t enough_tile_bytes = 256;
// How far across a sweep goes. Wider ones finish more source lines in one visit, and keep more
// lines of the destination open in L1.
inline constexpr int64_t sweep_bytes = 256;
// A block's size in L1s, for data beyond L2 and far beyond it. Larger blocks have longer runs and
// prefetch further ahead, until the prefetched lines evict each other.
inline constexpr int64_t tile_block_l1s_beyond_l2 = 4;
inline constexpr int64_t tile_block_l1s_far_beyond_l2 = 8;
// Rows a whole number of pages apart use only some of L2's sets, so their blocks are this much
// smaller.
inline constexpr int64_t crowded_block_divisor = 4;
// The source's open lines get one part in this many of L1. The rest is for the destination's.
inline constexpr int64_t live_rows_divisor = 4;
// A smaller matrix is over before the prefetcher has paid for being aimed.
inline constexpr int64_t min_prefetched_matrix_bytes = 2048;
// The hardware follows this many streams by itself, and prefetching them too only takes time.
inline constexpr int64_t max_followed_read_streams = 24;
inline constexpr int64_t max_followed_write_streams = 32;

// Units that move one at a time. An inner loop shorter than this is mostly its own overhead.
inline constexpr int64_t enough_units = 8;
inline constexpr int64_t enough_units_bytes = 512;
// A column of the destination is prefetched in one burst, which should be only a few lines.
inline constexpr int64_t prefetched_col_bytes = 1024;
inline constexpr int64_t unprefetched_col_bytes = 4096;
// Each row keeps a line of the source in L1. Short units need more rows to make a run.
inline constexpr int64_t max_rows_of_long_units = 64;
inline constexpr int64_t max_rows_of_short_units = 128;

// Pixels. The interleaved side is one stream, which the hardware fetches too little of ahead of the
// stores, and stops fetching at the end of each page.
inline constexpr int interleave_prefetch_bytes = 2048;
inline constexpr int deinterleave_prefetch_bytes = 4096;
// Streamed blocks, in L1s. They are long so as to have few edges.
inline constexpr int64_t streamed_plane_l1s = 2;
inline constexpr int64_t streamed_pixels_l1s = 4;
// Other blocks of these kernels are part of L1. They reuse nothing, so this only sets how finely
// threads share the work, against the cost of a call for each block.
inline constexpr int64_t pixel_block_divisor = 2;
inline constexpr int64_t splat_block_divisor = 4;

}  // namespace restride::detail::thresholds
