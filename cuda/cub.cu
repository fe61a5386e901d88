#include <cub/device/device_memcpy.cuh>
#include <cub/device/device_transform.cuh>

#include "cuda/cub.cuh"

namespace restride::detail::gpu {
namespace {

// CUB would report an error that the caller has already handled as its own, and might cache it.
void forget_last_error() { static_cast<void>(cudaGetLastError()); }

// CUB reads its lists from device memory. A kernel writes them there, where a copy from the host
// would leave a captured graph pointing at our stack.
struct Lists {
  const void* sources[max_launch_images];
  void* targets[max_launch_images];
  Index sizes[max_launch_images];
};

__global__ void write_lists(const __grid_constant__ GatherJob job, Lists* lists) {
  lists->sources[threadIdx.x] = reinterpret_cast<const void*>(job.sources[threadIdx.x]);
  lists->targets[threadIdx.x] = reinterpret_cast<void*>(job.targets[threadIdx.x]);
  lists->sizes[threadIdx.x] = job.picture_bytes;
}

}  // namespace

cudaError_t queue_with_cub(const CastJob& job, cudaStream_t stream) {
  forget_last_error();
  cudaError_t error = cudaSuccess;
  with_function(job, [&](auto function) {
    using Function = decltype(function);
    error =
        cub::DeviceTransform::Transform(reinterpret_cast<const typename Function::From*>(job.src),
                                        reinterpret_cast<typename Function::To*>(job.dst),
                                        static_cast<int>(job.count), function, stream);
  });
  return error;
}

cudaError_t queue_with_cub(const GatherJob& job, cudaStream_t stream) {
  forget_last_error();
  const Address aligned = (job.scratch + alignof(Lists) - 1) / alignof(Lists) * alignof(Lists);
  auto* lists = reinterpret_cast<Lists*>(aligned);
  void* parameters[] = {const_cast<GatherJob*>(&job), &lists};
  const cudaError_t error = cudaLaunchKernel(write_lists, 1, job.count, parameters, 0, stream);
  if (error != cudaSuccess) return error;
  std::size_t scratch_bytes = to_size(job.scratch_bytes) - sizeof(Lists) - alignof(Lists);
  return cub::DeviceMemcpy::Batched(lists + 1, scratch_bytes, +lists->sources, +lists->targets,
                                    +lists->sizes, job.count, stream);
}

}  // namespace restride::detail::gpu
