// The launches for 4-bit elements and block scales.
#pragma once

#include "cuda/kernels/launch.hpp"
#include "cuda/plan/placed_work.hpp"
#include "restride/detail/lower/nests/lower.hpp"

namespace restride::detail::gpu {

// Lowers any conversion. Most have no nests.
inline bool lower_with_nests(const Conversion& conversion, Sink<Work> works, Sink<Nest> nests) {
  return needs_nests(conversion) ? lower_to_nests(conversion, nests, works)
                                 : lower(conversion, whole_run, works);
}

// The kernel reads and writes whole elements, which a GPU can do only where they are aligned.
Status check_nests_aligned(const Conversion& conversion, Address src, Address dst);

// Returns false if the sink asked to stop.
bool launch_nest(const Conversion& conversion, const Nest& nest, Address src, Address dst,
                 const LaunchChoices& choices, Sink<Launch> sink);

}  // namespace restride::detail::gpu
