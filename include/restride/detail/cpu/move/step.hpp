// A box as the CPU runs it: a plane inside outer loops, cut into blocks, with a kernel.
// Plain data, the same for every tier.
#pragma once

#include "restride/detail/lower/box.hpp"

namespace restride::detail {

inline constexpr int64_t line_bytes = 64;
inline constexpr int max_side_loops = 4;

struct Interval {
  int64_t begin;
  int64_t count;
};

// One side of a plane. Several loops make a long side out of short axes, such as I x 3 x 3.
struct Side {
  FixedVector<Loop, max_side_loops> loops;  // Innermost first.
  int64_t count = 1;
  int64_t granule = 1;  // The kernel needs at least this many at a time.
  int64_t block = 1;    // The last block may be from half of this to one and a half.
  int64_t blocks = 1;
  bool listed = false;  // The kernel reads this side's offsets from a table.
};

// How the shuffle strategy makes 16 bytes of the destination from 16 of the source.
struct BytePattern {
  Byte source_of[16];
  Byte is_padding[16];  // 0xFF or 0.
  int items;            // Whole rows in one pattern.
  int item_begin;       // The bytes that one row reads, relative to its address.
  int item_end;
  bool padded;
};

inline constexpr int max_piece_loops = 8;
using PieceLoops = FixedVector<Loop, max_piece_loops>;

// What the two-pass strategy takes through its stage at a time.
struct Piece {
  PieceLoops loops;  // In the stage's order, innermost first.
  double cost;
};

// Rows are a constant step apart in the destination, and columns in the source. So unit (r, c) goes
//
//     from  source offset of row r + c * src_col_step
//     to    destination offset of column c + r * dst_row_step
struct Plane {
  int64_t src_offset_bytes;
  int64_t dst_offset_bytes;
  int64_t unit_bytes;
  int64_t tail_bytes;    // The box's tail, unless it has become `padding_rows`.
  int64_t padding_rows;  // The last rows of `rows.count`, whose source is the padding value.
  Side rows;
  Side cols;
  Loops outer;
  int64_t sweep_cols;  // How far the tile strategy goes across before it starts on the next rows.
  BytePattern pattern;
  Piece piece;
};

struct Block;
struct Step;
using Kernel = void (*)(Block&);
// Runs the work items [first, last). `fill` is the padding value, repeated.
using Walk = void (*)(const Step& step, const Byte* src, Byte* dst, const Byte* fill, int64_t first,
                      int64_t last);

struct Step {
  Plane plane;
  const char* strategy;
  const char* reason;
  Walk walk;
  Kernel kernel;
  int64_t work_items;  // Blocks in all planes. Threads share them out.
  bool fills;
  bool streams;
  bool prefetches;
};

// Where stores bypass the cache: nowhere, where a strategy finds them scattered, or wherever they
// can.
enum class Streaming { none, scattered, all };

// How hard the dispatcher looks for the best strategy.
enum class Search {
  first_fit,  // For one run that is shorter than comparing the strategies would be.
  one_pass,   // For a box that is on its way to or from a stage already.
  full,
};

// What a strategy may know about the machine and about the conversion as a whole.
struct Conditions {
  int64_t block_bytes;  // The size of L1, unless another has been measured to be better.
  bool beyond_l2;       // So much is moved that misses cost more than prefetching does.
  bool far_beyond_l2;   // So much that it probably comes from memory, and not from a shared cache.
  Streaming streaming;
  const char* strategy;  // One of the table's own names, to use where it applies; or null.
  Search search;
};

// What one tier's kernels offer. The compiled library has one of these for each tier.
struct TierTable {
  // Fails only for a box with a tail that no strategy can write along with the data.
  bool (*prepare)(const Box& box, const Conditions& conditions, Step& step);
  // Null past the last.
  const char* (*strategy_name)(int index);
};

inline namespace RESTRIDE_ISA {

inline Conditions in_cache(int64_t block_bytes) {
  return {block_bytes, false, false, Streaming::none, nullptr, Search::one_pass};
}

RESTRIDE_INLINE void run_step(const Step& step, const Byte* src, Byte* dst, const Byte* fill,
                              int64_t first, int64_t last) {
  step.walk(step, (step.fills ? fill : src) + step.plane.src_offset_bytes,
            dst + step.plane.dst_offset_bytes, fill, first, last);
}

}  // namespace RESTRIDE_ISA

}  // namespace restride::detail
