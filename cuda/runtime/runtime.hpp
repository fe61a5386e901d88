// All that the back end asks of CUDA. The other files here answer with the real thing, except
// that no_runtime.cpp stands in for a missing toolkit. The tests link a simulator instead. So the
// planner, the transfers and the public functions are the same objects in all three.
#pragma once

#include "restride/cuda.hpp"
#include "restride/stream.hpp"

namespace restride::detail::gpu {

struct Launch;

namespace runtime {

// `rows` runs of `row_bytes`, between the CPU and the current GPU. They arrive without a pitch.
struct Copy {
  void* dst;
  const void* src;
  int64_t row_bytes;
  int64_t rows;
  int64_t src_pitch_bytes;
};

Status query(CudaSystem& system);
Status query(int gpu, CudaDevice& device);

// What never changes about a GPU is asked of CUDA only once, for the first so many.
inline constexpr int max_remembered_gpus = 64;

// Fails if there is no such GPU.
Status count_multiprocessors(int gpu, int& count);

Status get_current(int& gpu);
// Makes a GPU current until pop_current(), and creates no context on any other.
Status push_current(int gpu);
void pop_current();

// Who can use an address. Finding out is one call of CUDA.
struct Reach {
  bool by_cpu;
  bool by_gpu;
};
Status find_reach(const void* address, int gpu, Reach& reach);

Status is_capturing(CUstream_st* stream, bool& capturing);

Status launch(const Launch& launch, CUstream_st* stream);
Status copy(const Copy& copy, CUstream_st* stream);
Status synchronise(CUstream_st* stream);

// For restride/cuda.hpp and the tests. Conversions never allocate, and leave the current GPU as it
// is.
Status allocate(int64_t bytes, void*& memory);
void release(void* memory);

}  // namespace runtime
}  // namespace restride::detail::gpu
