// The kernels that a user would write in ten lines, as a yardstick for restride's. The benchmark
// times them, and the tests count their instructions.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace restride::bench {

// Copies 16 bytes in each thread.
cudaError_t queue_plain_copy(const void* src, void* dst, std::int64_t bytes, cudaStream_t stream);

struct Matrices {
  std::int64_t element_bytes;  // 1, 2, 4 or 8.
  unsigned count;
  unsigned rows;
  unsigned cols;
};

// Transposes each matrix through a 32 x 33 array in shared memory.
cudaError_t queue_textbook_tile(const Matrices& matrices, const void* src, void* dst,
                                cudaStream_t stream);

struct PixelBatch {
  std::int64_t result_bytes;  // 2 for f16, or 4 for f32.
  unsigned images;
  unsigned pixels;  // In one image.
  bool swaps_channels;
  float offsets[3];
  float scales[3];
};

// Turns u8 pixels of three channels into planes of (x - offset) * scale, one pixel in each thread.
cudaError_t queue_pixel_a_thread(const PixelBatch& batch, const void* src, void* dst,
                                 cudaStream_t stream);

struct Nv12Letterbox {
  int frame_height;  // The planes have no gaps, and the chroma follows the luma.
  int frame_width;
  int height;  // Of the tensor.
  int width;
  int scaled_height;
  int scaled_width;
  int top;
  int left;
  double row_scale;  // The frame's pixels for each of the tensor's.
  double col_scale;
  float fill;
  float offsets[3];
  float scales[3];
};

// OpenCV's cvtColor and linear resize, and then (x - offset) * scale into RGB planes of f16, with
// one pixel of the tensor in each thread.
cudaError_t queue_nv12_letterbox(const Nv12Letterbox& job, const void* src, void* dst,
                                 cudaStream_t stream);

// Sets the flag, which is in device memory, to 1 if the two buffers differ.
cudaError_t queue_comparison(const void* a, const void* b, std::int64_t bytes, int* differs,
                             cudaStream_t stream);

}  // namespace restride::bench
