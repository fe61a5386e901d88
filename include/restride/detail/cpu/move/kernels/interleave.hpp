// A few planes to interleaved pixels: CHW to HWC with up to a lane of channels, or small blocks.
//
// A tile would leave most of its rows empty here. Instead one register from each plane goes through
// a network (simd/networks.hpp) and comes out as consecutive pixels. Rows are channels, and columns
// are pixels.
#pragma once

#include "restride/detail/cpu/move/kernels/pixels.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace interleave {

// The destination is one stream, and the hardware fetches too little of it ahead of the stores.
inline constexpr int prefetch_bytes = 2048;

template <int Bytes, int Channels>
struct Kernels {
  using Network = simd::PixelNetwork<Bytes, Channels>;
  static constexpr int pixel_bytes = Bytes * Channels;

  RESTRIDE_INLINE static void load(const Byte* const* planes, int64_t pixel,
                                   simd::Vector* vectors) {
    RESTRIDE_UNROLL
    for (int i = 0; i < Network::vector_count; ++i) {
      const int64_t offset = pixel * Bytes + i % Network::plane_vectors * simd::vector_bytes;
      vectors[i] = simd::load(planes[i / Network::plane_vectors] + offset);
    }
  }

  // Channels past `used` repeat the first plane.
  static void run(const Byte* src, const int64_t* plane_offsets, int64_t used, Byte* dst,
                  int64_t count) {
    const Network network;
    const Byte* planes[to_size(Channels)];
    RESTRIDE_UNROLL
    for (int i = 0; i < Channels; ++i) planes[i] = src + plane_offsets[i < used ? i : 0];
    for (int64_t done = 0; done < count; done += Network::pixels) {
      const int64_t pixel = lesser(done, count - Network::pixels);
      simd::Vector vectors[to_size(Network::vector_count)];
      load(planes, pixel, vectors);
      RESTRIDE_UNROLL
      for (int i = 0; i < Network::pixels * pixel_bytes; i += line_bytes)
        RESTRIDE_PREFETCH_L1(dst + pixel * pixel_bytes + i + prefetch_bytes);
      network.store_pixels(dst + pixel * pixel_bytes, vectors);
    }
  }

  static void direct(Block& block) {
    run(block.src, block.src_rows, Channels, block.dst, block.cols);
  }

  // A line from each plane makes whole lines of pixels.
  static void streamed(Block& block) {
    constexpr int group = line_bytes / Bytes;
    const int64_t count = block.cols;
    int64_t pixel = steps_to_line(block.dst, pixel_bytes, count);
    if (pixel == count) return direct(block);
    move_edge(block, 0, Channels, 0, pixel);
    const Network network;
    Byte* const dst = block.dst;
    const Byte* planes[to_size(Channels)];
    RESTRIDE_UNROLL
    for (int i = 0; i < Channels; ++i) planes[i] = block.src + block.src_rows[i];
    for (; pixel + group <= count; pixel += group) {
      simd::Vector vectors[group / Network::pixels][to_size(Network::vector_count)];
      RESTRIDE_UNROLL
      for (int i = 0; i < group / Network::pixels; ++i)
        load(planes, pixel + i * Network::pixels, vectors[i]);
      RESTRIDE_UNROLL
      for (int i = 0; i < group / Network::pixels; ++i) {
        network.template store_pixels<simd::stream>(
            dst + (pixel + i * Network::pixels) * pixel_bytes, vectors[i]);
      }
    }
    move_edge(block, 0, Channels, pixel, count);
  }

  // Where pixels are dense, a whole slot is stored and the next pixel overwrites its excess.
  static void widened(Block& block) {
    const Block b = block;
    const int64_t used_bytes = b.rows * Bytes;
    const bool listed = b.plane->cols.listed;
    const bool dense = !listed && b.dst_col_step == used_bytes;
    alignas(line_bytes) Byte buffer[pixels::buffer_bytes];
    const auto chunk = [&](int64_t first, int64_t count) RESTRIDE_INLINE_LAMBDA {
      run(b.src + first * Bytes, b.src_rows, b.rows, buffer, count);
      for (int64_t i = 0; listed && i < count; ++i) {
        move_ends<pixel_bytes / 2>(b.dst + b.dst_cols[first + i], buffer + i * pixel_bytes,
                                   used_bytes);
      }
      if (listed) return;
      Byte* dst = b.dst + first * b.dst_col_step;
      int64_t i = 0;
      for (; dense && i + 1 < count; ++i) {
        move_exactly<pixel_bytes>(dst + i * used_bytes, buffer + i * pixel_bytes);
      }
      for (; i < count; ++i) {
        move_ends<pixel_bytes / 2>(dst + i * b.dst_col_step, buffer + i * pixel_bytes, used_bytes);
      }
    };
    pixels::for_each_chunk(b.cols, pixels::buffer_bytes / pixel_bytes, Network::pixels, chunk);
  }
};

inline bool is_direct(const Plane& plane) {
  return pixels::has_network(plane.unit_bytes, plane.rows.count) &&
         cols_are_dense(plane, plane.rows.count);
}

inline int64_t slots(const Plane& plane) {
  return is_direct(plane) ? plane.rows.count : ceil_power_of_two(plane.rows.count);
}

inline bool fit(Plane& plane) {
  const int64_t bytes = plane.unit_bytes;
  if (!is_vector_element(bytes)) return false;
  if (!take_contiguous_rows(plane) || !take_col_loop(plane, bytes)) return false;
  while (extend_rows(plane, pixels::max_channels(bytes))) {
  }
  const bool needs_more = plane.cols.count < pixels::min_pixels(bytes) || !is_direct(plane);
  while (needs_more && plane.cols.count < pixels::enough_pixels && extend_cols(plane)) {
  }
  plane.cols.listed = plane.cols.loops.size() > 1;
  plane.rows.listed = true;
  plane.rows.granule = plane.rows.count;
  plane.cols.granule = pixels::min_pixels(bytes);
  return plane.cols.count >= plane.cols.granule &&
         (is_direct(plane) || pixels::can_widen(bytes, plane.rows.count));
}

inline double cost(const Plane& plane) {
  return pixels::network_cost(plane, plane.rows.count, slots(plane), plane.cols.count,
                              !is_direct(plane), magnitude(dst_step(plane.cols)) > line_bytes);
}

inline void prepare(Step& step, const Conditions& conditions) {
  Plane& plane = step.plane;
  step.streams = is_direct(plane) && pixels::should_stream(plane, slots(plane), conditions);
  // A block can be half as long again as its target. Streamed ones are long, to have few edges.
  const int64_t plane_bytes = plane.padding_rows != 0 ? max_padding_row_bytes / 2
                              : step.streams          ? 2 * conditions.block_bytes
                                                      : conditions.block_bytes / plane.rows.count;
  set_block(plane.rows, plane.rows.count);
  set_block(plane.cols, plane_bytes / plane.unit_bytes);
  step.kernel = pixels::find_kernel<Kernels>(step, slots(plane), !is_direct(plane));
}

inline constexpr Strategy strategy{"interleave", "a few planes become interleaved pixels", fit,
                                   cost, prepare};

}  // namespace interleave
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
