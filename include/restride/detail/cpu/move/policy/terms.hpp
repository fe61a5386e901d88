// The sizes and the tests that all of the policy is written in.
#pragma once

#include "restride/detail/cpu/move/conditions.hpp"
#include "restride/detail/cpu/move/move_step.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace policy {

// Larger blocks have longer runs and fewer calls. Smaller ones share out more evenly, and a
// prefetched one is less likely to be evicted before its turn.
inline constexpr int usual_block_bytes = 64 << 10;
// A shorter run is over before the hardware has started to follow it.
inline constexpr int followed_run_bytes = 3072;
inline constexpr int page_bytes = 4096;
// Of a column in one block. Longer ones have fewer partial lines, and need more rows at once.
inline constexpr int long_run_bytes = 1024;
inline constexpr int short_run_bytes = 256;
// Far enough ahead to hide a hit in L2, a hit in a shared cache, and the pause that the hardware's
// prefetcher makes at the end of each page.
inline constexpr int near_bytes = 256;
inline constexpr int far_bytes = 1024;
inline constexpr int past_pause_bytes = 2048;
// A shared cache holds at least so many times what a core's own does.
inline constexpr int least_shared_caches = 5;
// A smaller matrix is over before a prefetcher has paid for being aimed.
inline constexpr int64_t min_prefetched_matrix_bytes = 2048;

inline int64_t row_bytes(const Matrix& matrix) { return matrix.cols.count * matrix.unit_bytes; }

// Whether each row directly follows the previous one in the source.
inline bool has_dense_rows(const Matrix& matrix) {
  return src_step(matrix.rows) == row_bytes(matrix);
}

// Whether the hardware follows the source, when a block has so many rows.
inline bool is_followed(const Matrix& matrix, int64_t rows, const MachineProfile& machine) {
  return rows <= machine.followed_streams && row_bytes(matrix) >= followed_run_bytes;
}

inline bool has_short_rows(const Matrix& matrix) {
  return magnitude(src_step(matrix.rows)) <= short_run_bytes;
}

// Whether the stores go to more places at a time than the hardware follows. Short columns that
// follow each other are one run.
inline bool are_stores_scattered(const Matrix& matrix, const MachineProfile& machine) {
  const bool is_one_run = has_dense_cols(matrix) && dst_step(matrix.cols) <= long_run_bytes;
  return !is_one_run && matrix.cols.count > machine.followed_streams;
}

inline int64_t matrix_bytes(const Matrix& matrix) {
  return matrix.rows.count * matrix.cols.count * matrix.unit_bytes;
}

inline int schedule_bytes(int64_t from_profile) {
  return static_cast<int>(lesser(from_profile, max_schedule_bytes));
}

// The largest power of two, up to a page, that a pitch is a multiple of.
inline int64_t alignment_of(int64_t pitch_bytes) { return gcd(magnitude(pitch_bytes), page_bytes); }

// Lines at the same place in their pages compete for the few ways of one set of L1.
inline int64_t set_of(int64_t offset_bytes) {
  return (offset_bytes & (page_bytes - 1)) / line_bytes;
}

// How many lines at a pitch can stay in L1 together, up to `most`.
inline int64_t lines_kept_in_l1(int64_t pitch_bytes, int64_t most) {
  constexpr int safe_ways = 8;
  if (magnitude(pitch_bytes) < line_bytes) return most;
  Byte used_ways[page_bytes / line_bytes] = {};
  for (int64_t lines = 0; lines < most; ++lines) {
    if (++used_ways[set_of(lines * (pitch_bytes % page_bytes))] > safe_ways) return lines;
  }
  return most;
}

inline int64_t tile_side(const Matrix& matrix) { return line_bytes / matrix.unit_bytes; }

// Whether so many lines of one side leave L1 no room to keep them until a kernel comes back.
inline bool are_crowded(int64_t lines, int64_t pitch_bytes) {
  return lines_kept_in_l1(pitch_bytes, lines + 1) <= lines;
}

inline bool are_rows_crowded(const Matrix& matrix) {
  return are_crowded(tile_side(matrix), src_step(matrix.rows));
}

inline bool prefetches_stores(const Conditions& conditions) {
  return 2 * conditions.side_bytes >= conditions.machine.prefetch_stores_from_bytes;
}

}  // namespace policy
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
