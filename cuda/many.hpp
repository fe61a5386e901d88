// One conversion over many pairs of buffers on a GPU.
#pragma once

#include "cuda/queue.hpp"
#include "restride/detail/lower/backend.hpp"

namespace restride::detail::gpu {

Status queue_many(const Conversion& conversion, const BufferLists& buffers, const Queue& queue);

}  // namespace restride::detail::gpu
