#pragma once

#include "restride/image.hpp"

namespace restride::detail::gpu {

// Backend::pack.
Status pack(const ConstImage* images, const PlanState& batch, void* dst, const Packing& packing,
            const StreamState& stream);

}  // namespace restride::detail::gpu
