// The two jobs that CUB does. They are compiled apart, since its headers are slow to build.
#pragma once

#include <cuda_runtime_api.h>

#include "cuda/kernels/cast.hpp"
#include "cuda/kernels/images.hpp"

namespace restride::detail::gpu {

cudaError_t queue_with_cub(const CastJob& job, cudaStream_t stream);
cudaError_t queue_with_cub(const GatherJob& job, cudaStream_t stream);

}  // namespace restride::detail::gpu
