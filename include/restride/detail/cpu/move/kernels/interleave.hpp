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
        RESTRIDE_PREFETCH_L1(dst + pixel * pixel_bytes + i + thresholds::interleave_prefetch_bytes);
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
    const bool listed = b.matrix->cols.listed;
    const bool dense = !listed && b.dst_col_step == used_bytes;
    alignas(line_bytes) Byte buffer[pixels::buffer_bytes];
    const auto convert_pixels = [&](int64_t first, int64_t count) RESTRIDE_INLINE_LAMBDA {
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
    pixels::for_each_bufferful(b.cols, pixels::buffer_bytes / pixel_bytes, Network::pixels,
                               convert_pixels);
  }
};

inline bool is_direct(const Matrix& matrix) {
  return pixels::has_network(matrix.unit_bytes, matrix.rows.count) &&
         cols_are_dense(matrix, matrix.rows.count);
}

inline int64_t slots(const Matrix& matrix) {
  return is_direct(matrix) ? matrix.rows.count : ceil_power_of_two(matrix.rows.count);
}

inline bool fit(Matrix& matrix) {
  const int64_t bytes = matrix.unit_bytes;
  if (!is_vector_element(bytes)) return false;
  if (!take_contiguous_rows(matrix) || !take_col_loop(matrix, bytes)) return false;
  while (extend_rows(matrix, pixels::max_channels(bytes))) {
  }
  const bool needs_more = matrix.cols.count < pixels::min_pixels(bytes) || !is_direct(matrix);
  while (needs_more && matrix.cols.count < pixels::enough_pixels && extend_cols(matrix)) {
  }
  matrix.cols.listed = matrix.cols.loops.size() > 1;
  matrix.rows.listed = true;
  matrix.rows.granule = matrix.rows.count;
  matrix.cols.granule = pixels::min_pixels(bytes);
  return matrix.cols.count >= matrix.cols.granule &&
         (is_direct(matrix) || pixels::can_widen(bytes, matrix.rows.count));
}

inline double cost(const Matrix& matrix) {
  return pixels::network_cost(matrix, matrix.rows.count, slots(matrix), matrix.cols.count,
                              !is_direct(matrix), magnitude(dst_step(matrix.cols)) > line_bytes);
}

inline void prepare(MoveStep& step, const Conditions& conditions) {
  Matrix& matrix = step.matrix;
  step.streams = is_direct(matrix) && pixels::should_stream(matrix, slots(matrix), conditions);
  // A block can be half as long again as its target.
  const int64_t plane_bytes = matrix.padding_rows != 0 ? max_padding_row_bytes / 2
                              : step.streams
                                  ? thresholds::streamed_plane_l1s * conditions.block_bytes
                                  : conditions.block_bytes / matrix.rows.count;
  set_block(matrix.rows, matrix.rows.count);
  set_block(matrix.cols, plane_bytes / matrix.unit_bytes);
  step.kernel = pixels::find_kernel<Kernels>(step, slots(matrix), !is_direct(matrix));
}

inline constexpr Strategy strategy{"interleave", "a few planes become interleaved pixels", fit,
                                   cost, prepare};

}  // namespace interleave
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
