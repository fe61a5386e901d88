// What a resizing kernel is given. It is plain data, the same for every tier.
//
// A line is some of one row of the frame, as interleaved pixels. The horizontal kernels make a line
// into planes, and the vertical ones add up rows of anything.
#pragma once

#include "restride/detail/sampling/passes.hpp"
#include "restride/detail/sampling/pixel_source.hpp"

namespace restride::detail {

// Kernels go through a row in groups of this many, and finish the last group whole.
inline constexpr int64_t resize_group = 16;

// They may read so far past a line's last pixel. The bytes there get no weight.
inline constexpr int64_t line_slack_bytes = 16;

// The weights of two neighbouring taps. Each is high * 2048 + low, so that both parts suit a 16-bit
// multiplication.
struct WeightPair {
  std::int16_t high[2];
  std::int16_t low[2];
};

struct LineFormat {
  int pixel_bytes;
  int channels;
  int offsets_bytes[max_pixel_channels];
};

// Every column has the same number of taps. Those that it does not need have no weight.
struct ColumnTable {
  int64_t cols;                      // A multiple of resize_group.
  const std::int32_t* starts_bytes;  // Of each column's first tap in a line.
  int64_t steps;                     // Of four taps each.
  const WeightPair* weights;         // In the order that weight_index() gives.

  // A table for the kernel of two taps has these instead, with two bytes for each column. OpenCV's
  // weight is high * 16 + low.
  const Byte* high_weights;
  const Byte* low_weights;
  // Where every two neighbouring columns have all their taps within 16 bytes, these say where, and
  // both columns start at that window. Otherwise it is null. See horizontal.hpp.
  const Byte* window_offsets;
};

// Memory that will be needed soon. A kernel prefetches some of it for each group.
struct Upcoming {
  std::uintptr_t address;
  int64_t group_bytes;
};

struct HorizontalJob {
  const ColumnTable& table;
  const LineFormat& format;
  const Byte* line;
  Byte* dst;
  int64_t plane_bytes;
  Upcoming upcoming;
};

struct VerticalJob {
  const Byte* const* rows;
  const WeightPair* weights;
  int64_t pairs;  // Of rows. An odd one out is there twice.
  Byte* dst;
  int64_t count;   // In a plane. A multiple of resize_group.
  int64_t planes;  // In a row, they follow each other directly.
  int64_t dst_plane_bytes;
};

// 8-bit samples, of which each U and V serves two pixels. The result has four bytes for each pixel.
// The kernel may read yuv_slack_bytes past the last sample that it needs.
struct YuvJob {
  const YuvFormula& formula;
  const Byte* samples[3];
  int steps_bytes[3];                // Y's is at most 2, and the others' 4.
  std::uintptr_t upcoming_bytes[2];  // The way to the next Y and U that will be needed.
  Byte* dst;
  int64_t count;
};

inline constexpr int64_t yuv_slack_bytes = 64;

struct PassKernels {
  void (*horizontal)(const HorizontalJob& job);
  void (*vertical)(const VerticalJob& job);
  int lanes;  // For weight_index(), or takes_two_taps.
};

inline constexpr int takes_two_taps = 0;

struct ResizeKernels {
  PassKernels of_bytes[3];                 // By Arithmetic.
  void (*convert_yuv)(const YuvJob& job);  // Null in the portable tier.
};

inline namespace RESTRIDE_ISA {

// Where the first of a step's two WeightPairs lies. They are in the order in which a vector kernel
// loads them: each lane has eight neighbouring columns, and goes through the steps of two at a
// time. From the outermost loop in:
//
//     columns / (8 * lanes),   column % 8 / 2,   step,   column % 2,   lane
RESTRIDE_INLINE int64_t weight_index(int64_t col, int64_t step, int64_t steps, int lanes) {
  const int64_t block = lanes == 1 ? col / 8 : col / 16;
  const int64_t lane = col / 8 - block * lanes;
  return 2 * ((((4 * block + col % 8 / 2) * steps + step) * 2 + col % 2) * lanes + lane);
}

// Where the 16 window offsets of a pair of columns lie. A group's first eight columns go in one
// lane, and where there is a second lane, the others go there.
RESTRIDE_INLINE int64_t window_index(int64_t col) {
  return 16 * (col / 16 * 8 + col % 8 / 2 * 2 + col / 8 % 2);
}

RESTRIDE_INLINE std::int32_t weight_of(const WeightPair* pairs, int64_t tap) {
  return pairs[tap / 2].high[tap % 2] * (1 << short_weight_bits) + pairs[tap / 2].low[tap % 2];
}

RESTRIDE_INLINE void set_weight(WeightPair* pairs, int64_t tap, std::int32_t weight) {
  pairs[tap / 2].high[tap % 2] = static_cast<std::int16_t>(weight >> short_weight_bits);
  pairs[tap / 2].low[tap % 2] = static_cast<std::int16_t>(weight & ((1 << short_weight_bits) - 1));
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
