#pragma once

#include "cuda/queue.hpp"
#include "restride/detail/lower/batch.hpp"

namespace restride::detail::gpu {

// Uploads the images that are on the CPU, and then launches once for up to 64.
Status queue_packing(const Batch& batch, void* dst, const Queue& queue);

}  // namespace restride::detail::gpu
