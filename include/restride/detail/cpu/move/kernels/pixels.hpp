// What interleave and deinterleave share: the channel counts that have a network.
#pragma once

#include "restride/detail/cpu/move/streaming.hpp"
#include "restride/detail/cpu/simd/networks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace pixels {

// Other counts go through a buffer of this size, where each pixel is widened to a power of two.
inline constexpr int64_t buffer_bytes = 2048;

// A row of pixels that goes through the buffer anyway takes in further loops until it is this long,
// and the pixels' places then come from a table.
inline constexpr int64_t enough_pixels = 128;

constexpr int64_t max_channels(int64_t element_bytes) {
  return greater(4, simd::lane_bytes >> log2_of(element_bytes));
}

constexpr bool has_network(int64_t element_bytes, int64_t channels) {
  return channels >= 2 && channels <= max_channels(element_bytes) &&
         (channels == 3 || is_power_of_two(channels));
}

// Whether other channel counts can be widened to one that has a network.
constexpr bool can_widen(int64_t element_bytes, int64_t channels) {
  return channels >= 2 && channels * element_bytes <= simd::lane_bytes;
}

// Enough for one step of any network.
constexpr int64_t min_pixels(int64_t element_bytes) {
  return (simd::has_byte_shuffle ? 1 : 2) * simd::vector_bytes >> log2_of(element_bytes);
}

// With more channels than this, a line from each would not fit in the registers.
inline constexpr int max_streamed_channels = 4;

// Streaming is for a matrix so long that its two ends hardly count.
inline bool should_stream(const Matrix& matrix, int64_t channels, const Conditions& conditions) {
  return conditions.streaming == Streaming::all && channels <= max_streamed_channels &&
         matrix.rows.count * matrix.cols.count * matrix.unit_bytes >=
             thresholds::min_streamed_pixels_bytes;
}

// `Family<Bytes, Channels>` has the kernels `direct`, `streamed` and, for pixels of up to a lane,
// `widened`.
template <template <int, int> class Family, int Bytes = 1, int Channels = 2>
Kernel find_kernel(const MoveStep& step, int64_t channels, bool widened) {
  if (step.matrix.unit_bytes == Bytes && channels == Channels) {
    if constexpr (Channels != 3 && can_widen(Bytes, Channels)) {
      if (widened) return Family<Bytes, Channels>::widened;
    }
    if constexpr (simd::has_streaming && Channels <= max_streamed_channels) {
      if (step.streams) return Family<Bytes, Channels>::streamed;
    }
    return Family<Bytes, Channels>::direct;
  }
  if constexpr (Channels < max_channels(Bytes)) {
    constexpr int more = Channels < 4 ? Channels + 1 : 2 * Channels;
    return find_kernel<Family, Bytes, more>(step, channels, widened);
  } else if constexpr (Bytes < 8) {
    return find_kernel<Family, 2 * Bytes, 2>(step, channels, widened);
  } else {
    return nullptr;
  }
}

// Cycles for each byte of `channels` that are in use, out of the network's `slots`. Pixels that are
// `scattered` each take a cache line of their own.
inline double network_cost(const Matrix& matrix, int64_t channels, int64_t slots,
                           int64_t pixel_count, bool widened, bool scattered) {
  const double cycles_per_vector =
      slots == 3 ? (simd::has_byte_shuffle ? 2.5 : 5) : 1 + log2_of(slots);
  const double per_pixel =
      (!widened                                   ? 0
       : matrix.rows.listed && matrix.cols.listed ? 5
                                                  : 1.5) +
      (scattered ? 4 : 0) +
      cycles_per_vector * static_cast<double>(slots * matrix.unit_bytes) / simd::vector_bytes;
  return per_pixel / static_cast<double>(channels * matrix.unit_bytes) *
             overlap_factor(pixel_count, min_pixels(matrix.unit_bytes)) +
         per_matrix_cost(matrix, widened ? 30 : 10);
}

// Calls `convert_pixels(first, count)` for pieces of `total` pixels that fit the buffer, none of
// them shorter than `least`.
template <class Convert>
RESTRIDE_INLINE void for_each_bufferful(int64_t total, int64_t most, int64_t least,
                                        Convert convert_pixels) {
  for (int64_t done = 0; done < total; done += most) {
    const int64_t first = lesser(done, total - least);
    convert_pixels(first, lesser(most, total - first));
  }
}

}  // namespace pixels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
