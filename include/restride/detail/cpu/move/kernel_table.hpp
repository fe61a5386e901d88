// What one tier offers for moves: a few facts about its registers, and its kernels. Strategies see
// a tier only through this table, so the compiled library has one copy of them for all tiers.
#pragma once

#include "restride/detail/lower/box.hpp"

namespace restride::detail {

struct Block;
struct Background;
using Kernel = void (*)(Block&);

inline constexpr int64_t line_bytes = 64;
inline constexpr int64_t lane_bytes = 16;
inline constexpr int max_network_channels = 16;

struct PixelKernels {
  Kernel interleave;
  Kernel deinterleave;
};

// Rows that have 4-bit elements on at least one side. `bytes` is the length of one on that side.
struct PackedRows {
  const Byte* src;
  Byte* dst;
  int64_t bytes;
  Loop loop;
};

// An array of 4 is for elements of 1, 2, 4 and 8 bytes. A kernel that the tier lacks is null.
struct MoveKernels {
  int64_t vector_bytes;
  int64_t permuted_bytes;  // The bytes that one instruction can put in any order, or 0.
  bool has_masks;
  bool has_streaming;

  Kernel evenly_spaced_tiles[4];
  Kernel listed_tiles[4];
  bool tiles_write_lines[4];
  Kernel triple_tiles[2];  // For 3 and 6 bytes.

  // By the element's size and the number of channels. Where there is none, `rotating` may serve.
  PixelKernels fixed_networks[4][max_network_channels + 1];
  PixelKernels rotating[max_network_channels + 1];
  PixelKernels widening[4];  // For pixels of 2, 4, 8 and 16 bytes.

  Kernel shuffle;
  Kernel padding_shuffle;
  Kernel splat[5];  // For elements of 1 to 16 bytes.

  Kernel whole_units[6];  // For 1 to 32 bytes, by powers of two.
  Kernel split_units[6];  // For the sizes between each of those and the next.
  Kernel long_units;
  Kernel units_with_tail;
  Kernel padded_runs[5];  // The last is for any size.
  Kernel contiguous;

  // To a byte for each element, and back with saturation.
  void (*unpack_halves)(const PackedRows& rows, Byte sign_bit);
  void (*pack_halves)(const PackedRows& rows, Byte sign_bit);
  // Each row has a second one. The first result gets the low halves of both, and the second the
  // high ones.
  void (*swap_halves)(const PackedRows& rows, const Loop& to_second);

  void (*finish_writing)(Background& background);
  void (*fence_streams)();
};

}  // namespace restride::detail
