// Queues a Launch. Every kernel of ours is instantiated here.
#include "cuda/cub.cuh"
#include "cuda/errors.hpp"
#include "cuda/launch.hpp"
#include "cuda/runtime.hpp"

namespace restride::detail::gpu {
namespace {

// A grid constant can be indexed where it is; any other parameter would be copied for each thread.
template <class Kernel, class Own>
__global__ void __launch_bounds__(block_threads) run_kernel(const __grid_constant__ Own job) {
  Kernel::run(job);
}

template <class Own>
cudaError_t queue(const Own& job, Index blocks, cudaStream_t stream) {
  cudaError_t error = cudaSuccess;
  with_kernel(job, [&](auto kernel) {
    using Kernel = decltype(kernel);
    void* parameters[] = {const_cast<Own*>(&job)};
    error = cudaLaunchKernel(run_kernel<Kernel, Own>, blocks, block_threads, parameters,
                             Kernel::shared_bytes, stream);
  });
  return error;
}

cudaError_t queue(const CastJob& job, Index /*blocks*/, cudaStream_t stream) {
  return queue_with_cub(job, stream);
}
cudaError_t queue(const GatherJob& job, Index /*blocks*/, cudaStream_t stream) {
  return queue_with_cub(job, stream);
}

}  // namespace

Status runtime::launch(const Launch& launch, CUstream_st* stream) {
  const auto queue_job = [&](const auto& job) {
    return queue(job, launch.estimate.blocks, stream);
  };
  return status_of(std::visit(queue_job, launch.job), "launch a kernel");
}

}  // namespace restride::detail::gpu
