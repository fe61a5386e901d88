// The loops between planes and interleaved pixels. They count in bytes of a plane, so that one
// network can serve every element size. The last step is shifted back over the one before.
#pragma once

#include <type_traits>

#include "restride/detail/cpu/move/block.hpp"
#include "restride/detail/cpu/move/kernels/background_work.hpp"
#include "restride/detail/cpu/move/kernels/pixel_networks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

RESTRIDE_NOINLINE inline void move_pixel(const Byte* src, Byte* dst, const int64_t* planes,
                                         int64_t channels, int64_t bytes) {
  for (int64_t c = 0; c < channels; ++c) move_within_lane(dst + planes[c], src + c * bytes, bytes);
}

// Puts the offsets of the planes that there are into a network's order.
RESTRIDE_NOINLINE inline void order_planes(const int64_t* offsets, int64_t count,
                                           int64_t for_others, const Byte* order, int channels,
                                           int64_t* ordered) {
  for (int i = 0; i < channels; ++i) ordered[i] = order[i] < count ? offsets[order[i]] : for_others;
}

template <class Network>
class Pixels {
  static constexpr int channels = Network::channels;
  static constexpr int parts = Network::plane_vectors;
  static constexpr int step_bytes = parts * simd::vector_bytes;

 public:
  // Rows are channels. The network's further ones repeat the first.
  static void interleave(Block& block) {
    const Network network(block.matrix->strategy_data.as<PixelPlan>().rotation, Towards::pixels);
    int64_t planes[to_size(channels)];
    order_planes(block.src_rows, block.rows, block.src_rows[0], network.plane_order(), channels,
                 planes);
    for_each_layer(block,
                   [&](const Block& b) RESTRIDE_INLINE_LAMBDA { to_pixels(b, network, planes); });
  }

  // Columns are the channels that are wanted. A source with a step of 0 is a buffer of whole
  // pixels.
  static void deinterleave(Block& block) {
    const Network network(block.matrix->strategy_data.as<PixelPlan>().rotation, Towards::planes);
    int64_t planes[to_size(channels)];
    order_planes(block.dst_cols, block.cols, unwanted, network.plane_order(), channels, planes);
    for_each_layer(block,
                   [&](const Block& b) RESTRIDE_INLINE_LAMBDA { to_planes(b, network, planes); });
  }

 private:
  static constexpr int64_t unwanted = INT64_MIN;
  // With narrow vectors, a cache line of each plane takes several steps. If this is true, only the
  // first of them spends instructions on prefetching.
  static constexpr bool steps_by_lines =
      simd::batches_narrow_vectors && !simd::has_unaided_loops && channels <= max_register_channels;

  // `step(at, is_shifted, aided)` prefetches, streams and skips unwanted planes only if `aided`.
  // The inner loops have no call, so the network's constants can stay in registers.
  template <class Step>
  RESTRIDE_INLINE static void for_each_step(const Block& b, int64_t last, bool skips_planes,
                                            Step step) {
    constexpr int64_t turn_bytes = round_up(lines_per_turn * line_bytes / channels, line_bytes);
    const int64_t end = last + step_bytes;
    int64_t done = 0;
    // With few channels, a step is so short that it would feel even testing for these aids.
    if constexpr (channels <= max_register_channels && simd::has_unaided_loops) {
      if (!skips_planes && !is_aided(b)) {
        for (; done <= last; done += step_bytes) step(done, false, std::false_type());
      }
    }
    while (done < end) {
      const int64_t turn_end = b.background != nullptr ? lesser(done + turn_bytes, end) : end;
      keep_pace(b, turn_bytes * channels / line_bytes);
      if constexpr (steps_by_lines) {
        const int64_t whole_end = skips_planes ? 0 : turn_end;
        for (; done + line_bytes <= whole_end; done += line_bytes) {
          step(done, false, std::true_type());
          RESTRIDE_UNROLL
          for (int at = step_bytes; at < line_bytes; at += step_bytes)
            step(done + at, false, std::false_type());
        }
      }
      for (; done < turn_end; done += step_bytes)
        step(lesser(done, last), done > last, std::true_type());
    }
  }

  // `planes` has their offsets, in the network's order.
  RESTRIDE_INLINE static void to_pixels(const Block& b, const Network& network,
                                        const int64_t* planes) {
    const int64_t last = b.cols * b.dst_row_step - step_bytes;
    for_each_step(
        b, last, false, [&](int64_t at, bool is_shifted, auto aided) RESTRIDE_INLINE_LAMBDA {
          if constexpr (channels > max_register_channels) RESTRIDE_HIDE("+r", planes);
          simd::Vector vectors[to_size(channels * parts)];
          RESTRIDE_UNROLL
          for (int i = 0; i < channels * parts; ++i)
            vectors[i] =
                simd::load(b.src + at + planes[i / parts] + i % parts * simd::vector_bytes);
          if (aided && b.src_ahead_bytes != 0 && at % line_bytes == 0)
            prefetch_planes(b.src + at + b.src_ahead_bytes, planes);
          network.to_pixels(vectors);
          Byte* dst = b.dst + at * channels;
          if (aided && simd::has_streaming && b.streams && !is_shifted) {
            network.template store_pixels<simd::stream>(dst, vectors);
          } else {
            if (aided && b.dst_ahead_bytes != 0) prefetch_pixels(dst + b.dst_ahead_bytes);
            network.template store_pixels<simd::store>(dst, vectors);
          }
        });
  }

  RESTRIDE_INLINE static void to_planes(const Block& b, const Network& network,
                                        const int64_t* planes) {
    // The unused slots of the last pixel may lie past the end of the buffer.
    const bool reads_to_the_end = b.cols == channels || b.src_row_step == 0;
    const int64_t pixels = reads_to_the_end ? b.rows : b.rows - 1;
    if (!reads_to_the_end)
      move_pixel(b.src + pixels * b.src_row_step, b.dst + pixels * b.dst_row_step, b.dst_cols,
                 b.cols, b.dst_row_step);
    const int64_t last = pixels * b.dst_row_step - step_bytes;
    // The planes take turns, so together they are as far ahead as the schedule says.
    const int64_t ahead_bytes = round_up(b.dst_ahead_bytes / channels, line_bytes);
    for_each_step(b, last, b.cols != channels,
                  [&](int64_t at, bool is_shifted, auto aided) RESTRIDE_INLINE_LAMBDA {
                    if constexpr (channels > max_register_channels) RESTRIDE_HIDE("+r", planes);
                    simd::Vector vectors[to_size(channels * parts)];
                    network.load_planes(b.src + at * channels, vectors);
                    if (aided && b.src_ahead_bytes != 0)
                      prefetch_pixels(b.src + at * channels + b.src_ahead_bytes);
                    if (aided && simd::vector_bytes == line_bytes && b.streams && !is_shifted) {
                      RESTRIDE_UNROLL
                      for (int i = 0; i < channels; ++i)
                        simd::stream(b.dst + at + planes[i], vectors[i]);
                    } else {
                      RESTRIDE_UNROLL
                      for (int i = 0; i < channels * parts; ++i) {
                        if (aided && planes[i / parts] == unwanted) continue;
                        Byte* dst = b.dst + at + planes[i / parts] + i % parts * simd::vector_bytes;
                        if (aided) RESTRIDE_PREFETCH_L1(dst + ahead_bytes);
                        simd::store(dst, vectors[i]);
                      }
                    }
                  });
  }

  RESTRIDE_INLINE static void prefetch_planes(const Byte* src, const int64_t* planes) {
    for (int i = 0; i < channels; ++i) RESTRIDE_PREFETCH_L2(src + planes[i]);
  }

  RESTRIDE_INLINE static void prefetch_pixels(const Byte* pixels) {
    RESTRIDE_HIDE("+r", pixels);  // Or each line's address is kept apart, on the stack.
    constexpr int64_t bytes = channels * (steps_by_lines ? line_bytes : step_bytes);
    RESTRIDE_UNROLL
    for (int i = 0; i < bytes; i += line_bytes) RESTRIDE_PREFETCH_L1(pixels + i);
  }
};

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
