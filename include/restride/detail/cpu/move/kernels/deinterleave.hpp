// Interleaved pixels to a few planes: the inverse of interleave.hpp.
//
// Rows are pixels, and columns are channels. A pixel may have more slots than are wanted, as in
// RGBA to RGB planes; taking every second element is the case of one channel in two slots.
#pragma once

#include "restride/detail/cpu/move/kernels/pixels.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace deinterleave {

template <int Bytes, int Slots>
struct Kernels {
  using Network = simd::PixelNetwork<Bytes, Slots>;
  static constexpr int pixel_bytes = Bytes * Slots;

  // Reads every slot of `count` pixels, and writes the first `used` planes.
  static void run(const Byte* src, Byte* dst, const int64_t* plane_offsets, int64_t used,
                  int64_t count) {
    const Network network;
    Byte* planes[to_size(Slots)];
    RESTRIDE_UNROLL
    for (int i = 0; i < Slots; ++i) planes[i] = dst + plane_offsets[i < used ? i : 0];
    for (int64_t done = 0; done < count; done += Network::pixels) {
      const int64_t pixel = lesser(done, count - Network::pixels);
      simd::Vector vectors[to_size(Network::vector_count)];
      network.load_planes(src + pixel * pixel_bytes, vectors);
      RESTRIDE_UNROLL
      for (int i = 0; i < Network::vector_count; ++i) {
        const int channel = i / Network::plane_vectors;
        const int64_t offset = pixel * Bytes + i % Network::plane_vectors * simd::vector_bytes;
        if (channel < used) simd::store(planes[channel] + offset, vectors[i]);
      }
    }
  }

  static void direct(Block& block) {
    if (block.cols == Slots) return run(block.src, block.dst, block.dst_cols, Slots, block.rows);
    // The unused slots of the last pixel may lie past the end of the buffer.
    const int64_t last = block.rows - 1;
    run(block.src, block.dst, block.dst_cols, block.cols, last);
    for (int64_t c = 0; c < block.cols; ++c) {
      move_exactly<Bytes>(block.dst + block.dst_cols[c] + last * Bytes,
                          block.src + last * pixel_bytes + c * Bytes);
    }
  }

  // Enough pixels for a line of each plane.
  static void streamed(Block& block) {
    constexpr int group = line_bytes / Bytes;
    constexpr int parts = Network::plane_vectors;
    const int64_t count = block.rows;
    int64_t pixel = steps_to_line(block.dst + block.dst_cols[0], Bytes, count);
    if (pixel == count) return direct(block);
    move_edge(block, 0, pixel, 0, Slots);
    const Network network;
    const Byte* const src = block.src;
    Byte* planes[to_size(Slots)];
    RESTRIDE_UNROLL
    for (int i = 0; i < Slots; ++i) planes[i] = block.dst + block.dst_cols[i];
    for (; pixel + group <= count; pixel += group) {
      simd::Vector vectors[group / Network::pixels][to_size(Network::vector_count)];
      RESTRIDE_UNROLL
      for (int i = 0; i < group / Network::pixels; ++i)
        network.load_planes(src + (pixel + i * Network::pixels) * pixel_bytes, vectors[i]);
      RESTRIDE_UNROLL
      for (int channel = 0; channel < Slots; ++channel) {
        RESTRIDE_PREFETCH_L2(src + pixel * pixel_bytes + channel * line_bytes +
                             thresholds::deinterleave_prefetch_bytes);
        RESTRIDE_UNROLL
        for (int i = 0; i < line_vectors; ++i) {
          simd::stream(planes[channel] + pixel * Bytes + i * simd::vector_bytes,
                       vectors[i / parts][channel * parts + i % parts]);
        }
      }
    }
    move_edge(block, pixel, count, 0, Slots);
  }

  // Where another pixel follows, a whole slot can be read: its excess stays inside the source.
  static void widened(Block& block) {
    const Block b = block;
    const int64_t used_bytes = b.cols * Bytes;
    const bool listed = b.matrix->rows.listed;
    const bool ascending = !listed && b.src_row_step >= used_bytes;
    alignas(line_bytes) Byte buffer[pixels::buffer_bytes];
    const auto convert_pixels = [&](int64_t first, int64_t count) RESTRIDE_INLINE_LAMBDA {
      const Byte* src = listed ? b.src : b.src + first * b.src_row_step;
      int64_t i = 0;
      for (; listed && i < count; ++i) {
        move_ends<pixel_bytes / 2>(buffer + i * pixel_bytes, src + b.src_rows[first + i],
                                   used_bytes);
      }
      for (; ascending && i + 1 < count; ++i) {
        move_exactly<pixel_bytes>(buffer + i * pixel_bytes, src + i * b.src_row_step);
      }
      for (; i < count; ++i) {
        move_ends<pixel_bytes / 2>(buffer + i * pixel_bytes, src + i * b.src_row_step, used_bytes);
      }
      run(buffer, b.dst + first * Bytes, b.dst_cols, b.cols, count);
    };
    pixels::for_each_bufferful(b.rows, pixels::buffer_bytes / pixel_bytes, Network::pixels,
                               convert_pixels);
  }
};

inline bool is_direct(const Matrix& matrix) {
  const int64_t slots = src_step(matrix.rows) >> log2_of(matrix.unit_bytes);
  return matrix.rows.loops.size() == 1 && slots * matrix.unit_bytes == src_step(matrix.rows) &&
         matrix.cols.count <= slots && pixels::has_network(matrix.unit_bytes, slots);
}

inline int64_t slots(const Matrix& matrix) {
  return is_direct(matrix) ? src_step(matrix.rows) / matrix.unit_bytes
                           : ceil_power_of_two(matrix.cols.count);
}

inline bool fit(Matrix& matrix) {
  const int64_t bytes = matrix.unit_bytes;
  if (!is_vector_element(bytes) || matrix.tail_bytes != 0) return false;
  if (!take_row_loop(matrix, bytes)) return false;
  while (take_col_loop(matrix, matrix.cols.count * bytes, pixels::max_channels(bytes))) {
  }
  const bool needs_more = matrix.rows.count < pixels::min_pixels(bytes) || !is_direct(matrix);
  while (needs_more && matrix.rows.count < pixels::enough_pixels && extend_rows(matrix)) {
  }
  matrix.rows.listed = matrix.rows.loops.size() > 1;
  const bool direct = is_direct(matrix);
  const bool spares_last_pixel = direct && matrix.cols.count < slots(matrix);
  matrix.cols.listed = true;
  matrix.cols.granule = matrix.cols.count;
  matrix.rows.granule = pixels::min_pixels(bytes) * (spares_last_pixel ? 2 : 1);
  return matrix.rows.count >= pixels::min_pixels(bytes) + (spares_last_pixel ? 1 : 0) &&
         (direct || pixels::can_widen(bytes, matrix.cols.count));
}

inline double cost(const Matrix& matrix) {
  return pixels::network_cost(matrix, matrix.cols.count, slots(matrix), matrix.rows.count,
                              !is_direct(matrix), magnitude(src_step(matrix.rows)) > line_bytes);
}

inline void prepare(MoveStep& step, const Conditions& conditions) {
  Matrix& matrix = step.matrix;
  step.streams = is_direct(matrix) && matrix.cols.count == slots(matrix) &&
                 cols_share_alignment(matrix) &&
                 pixels::should_stream(matrix, slots(matrix), conditions);
  const int64_t block_bytes = step.streams
                                  ? thresholds::streamed_pixels_l1s * conditions.block_bytes
                                  : conditions.block_bytes / thresholds::pixel_block_divisor;
  set_block(matrix.rows, block_bytes / (slots(matrix) * matrix.unit_bytes));
  set_block(matrix.cols, matrix.cols.count);
  step.kernel = pixels::find_kernel<Kernels>(step, slots(matrix), !is_direct(matrix));
}

inline constexpr Strategy strategy{"deinterleave", "interleaved pixels become a few planes", fit,
                                   cost, prepare};

}  // namespace deinterleave
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
