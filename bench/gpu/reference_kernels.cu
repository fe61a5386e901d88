#include <cuda_fp16.h>

#include "gpu/reference_kernels.hpp"

namespace restride::bench {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned side = 32;

unsigned blocks_for(std::int64_t count, unsigned per_block) {
  return static_cast<unsigned>((count + per_block - 1) / per_block);
}

template <class... Parameters>
cudaError_t queue(void (*kernel)(Parameters...), dim3 grid, cudaStream_t stream,
                  Parameters... values) {
  void* parameters[] = {&values...};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, threads, parameters, 0,
                          stream);
}

__global__ void plain_copy(const uint4* src, uint4* dst, unsigned count) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  if (i < count) dst[i] = src[i];
}

template <class T>
__global__ void textbook_tile(const T* src, T* dst, unsigned rows, unsigned cols) {
  __shared__ T tile[side][side + 1];
  const unsigned x = threadIdx.x % side;
  const unsigned y = threadIdx.x / side;
  const unsigned left = blockIdx.x * side;
  const unsigned top = blockIdx.y * side;
  const unsigned matrix = blockIdx.z * rows * cols;
#pragma unroll
  for (unsigned i = 0; i < side; i += threads / side) {
    if (top + y + i < rows && left + x < cols)
      tile[y + i][x] = src[matrix + (top + y + i) * cols + left + x];
  }
  __syncthreads();
#pragma unroll
  for (unsigned i = 0; i < side; i += threads / side) {
    if (left + y + i < cols && top + x < rows)
      dst[matrix + (left + y + i) * rows + top + x] = tile[x][y + i];
  }
}

template <class T>
cudaError_t queue_textbook_tile_of(const Matrices& matrices, const void* src, void* dst,
                                   cudaStream_t stream) {
  const dim3 grid(blocks_for(matrices.cols, side), blocks_for(matrices.rows, side), matrices.count);
  return queue(textbook_tile<T>, grid, stream, static_cast<const T*>(src), static_cast<T*>(dst),
               matrices.rows, matrices.cols);
}

template <class T, bool SwapsChannels>
__global__ void pixel_a_thread(const std::uint8_t* src, T* dst, PixelBatch batch) {
  const unsigned pixel = blockIdx.x * threads + threadIdx.x;
  if (pixel >= batch.pixels) return;
  const unsigned image = blockIdx.y * batch.pixels * 3;
  const std::uint8_t* channels = src + image + pixel * 3;
  const std::uint8_t values[] = {channels[0], channels[1], channels[2]};
#pragma unroll
  for (unsigned c = 0; c < 3; ++c) {
    const float value = values[SwapsChannels ? 2 - c : c];
    dst[image + c * batch.pixels + pixel] = T((value - batch.offsets[c]) * batch.scales[c]);
  }
}

template <class T>
cudaError_t queue_pixel_a_thread_of(const PixelBatch& batch, const void* src, void* dst,
                                    cudaStream_t stream) {
  return queue(batch.swaps_channels ? pixel_a_thread<T, true> : pixel_a_thread<T, false>,
               dim3(blocks_for(batch.pixels, threads), batch.images), stream,
               static_cast<const std::uint8_t*>(src), static_cast<T*>(dst), batch);
}

struct LinearTaps {
  int first;
  int second;
  int first_weight;
  int second_weight;
};

// At the left and right edges OpenCV takes one pixel alone, but at the top and bottom it does not.
__device__ LinearTaps linear_taps(int index, double scale, int length, bool is_horizontal) {
  const auto centre = static_cast<float>(__dadd_rn(__dmul_rn(index + 0.5, scale), -0.5));
  const int before = __float2int_rd(centre);
  const bool is_alone = is_horizontal && (before < 0 || before >= length - 1);
  const float fraction = is_alone ? 0 : centre - static_cast<float>(before);
  return {max(before, 0), min(before + 1, length - 1), __float2int_rn((1 - fraction) * 2048),
          __float2int_rn(fraction * 2048)};
}

__device__ int3 nv12_pixel(const std::uint8_t* src, const Nv12Letterbox& job, int row, int col) {
  const std::uint8_t* chroma = src + (job.frame_height + (row >> 1)) * job.frame_width + (col & ~1);
  const int y = max(src[row * job.frame_width + col] - 16, 0) * 1220542 + (1 << 19);
  const int u = chroma[0] - 128;
  const int v = chroma[1] - 128;
  const auto level = [](int sum) { return min(max(sum >> 20, 0), 255); };
  return {level(y + 1673527 * v), level(y - 852492 * v - 409993 * u), level(y + 2116026 * u)};
}

__global__ void nv12_letterbox(const std::uint8_t* src, __half* dst, Nv12Letterbox job) {
  const auto col = static_cast<int>(blockIdx.x * side + threadIdx.x % side);
  const auto row = static_cast<int>(blockIdx.y * (threads / side) + threadIdx.x / side);
  if (col >= job.width || row >= job.height) return;
  float values[] = {job.fill, job.fill, job.fill};
  const int y = row - job.top;
  const int x = col - job.left;
  if (y >= 0 && y < job.scaled_height && x >= 0 && x < job.scaled_width) {
    const LinearTaps down = linear_taps(y, job.row_scale, job.frame_height, false);
    const LinearTaps across = linear_taps(x, job.col_scale, job.frame_width, true);
    const int3 a = nv12_pixel(src, job, down.first, across.first);
    const int3 b = nv12_pixel(src, job, down.first, across.second);
    const int3 c = nv12_pixel(src, job, down.second, across.first);
    const int3 d = nv12_pixel(src, job, down.second, across.second);
    const auto term = [&](int left, int right, int weight) {
      return ((left * across.first_weight + right * across.second_weight) >> 4) * weight >> 16;
    };
    const auto blend = [&](int int3::*channel) {
      return static_cast<float>((term(a.*channel, b.*channel, down.first_weight) +
                                 term(c.*channel, d.*channel, down.second_weight) + 2) >>
                                2);
    };
    values[0] = blend(&int3::x);
    values[1] = blend(&int3::y);
    values[2] = blend(&int3::z);
  }
#pragma unroll
  for (int c = 0; c < 3; ++c)
    dst[(c * job.height + row) * job.width + col] =
        __half((values[c] - job.offsets[c]) * job.scales[c]);
}

__global__ void compare(const char* a, const char* b, std::int64_t bytes, int* differs) {
  const std::int64_t i = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i < bytes && a[i] != b[i]) *differs = 1;
}

}  // namespace

cudaError_t queue_plain_copy(const void* src, void* dst, std::int64_t bytes, cudaStream_t stream) {
  const auto count = static_cast<unsigned>(bytes / sizeof(uint4));
  return queue(plain_copy, blocks_for(count, threads), stream, static_cast<const uint4*>(src),
               static_cast<uint4*>(dst), count);
}

cudaError_t queue_textbook_tile(const Matrices& matrices, const void* src, void* dst,
                                cudaStream_t stream) {
  switch (matrices.element_bytes) {
    case 1: return queue_textbook_tile_of<std::uint8_t>(matrices, src, dst, stream);
    case 2: return queue_textbook_tile_of<std::uint16_t>(matrices, src, dst, stream);
    case 4: return queue_textbook_tile_of<std::uint32_t>(matrices, src, dst, stream);
    default: return queue_textbook_tile_of<std::uint64_t>(matrices, src, dst, stream);
  }
}

cudaError_t queue_pixel_a_thread(const PixelBatch& batch, const void* src, void* dst,
                                 cudaStream_t stream) {
  return batch.result_bytes == 2 ? queue_pixel_a_thread_of<__half>(batch, src, dst, stream)
                                 : queue_pixel_a_thread_of<float>(batch, src, dst, stream);
}

cudaError_t queue_nv12_letterbox(const Nv12Letterbox& job, const void* src, void* dst,
                                 cudaStream_t stream) {
  const dim3 grid(blocks_for(job.width, side), blocks_for(job.height, threads / side));
  return queue(nv12_letterbox, grid, stream, static_cast<const std::uint8_t*>(src),
               static_cast<__half*>(dst), job);
}

cudaError_t queue_comparison(const void* a, const void* b, std::int64_t bytes, int* differs,
                             cudaStream_t stream) {
  return queue(compare, blocks_for(bytes, threads), stream, static_cast<const char*>(a),
               static_cast<const char*>(b), bytes, differs);
}

}  // namespace restride::bench
