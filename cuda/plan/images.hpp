// Prepares kernels/images.hpp.
#pragma once

#include "cuda/kernels/launch.hpp"
#include "cuda/plan/placed_work.hpp"
#include "restride/detail/lower/batch.hpp"

namespace restride::detail::gpu {

using Pictures = FixedVector<Picture, max_launch_images>;

// Hands over the launches that write the pictures' rows of the batch, until the sink returns false.
// There is one, unless a picture is too large for 32-bit indices. They all have one dtype.
bool for_each_launch(const Pictures& pictures, DType from, const Batch& batch,
                     const LaunchChoices& choices, int multiprocessors, Sink<Launch> sink);

}  // namespace restride::detail::gpu
