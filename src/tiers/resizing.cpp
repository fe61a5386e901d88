// Compiled once for each tier but AVX-512, as moves.cpp is.
#include "built.hpp"

#if RESTRIDE_TIER_SUITS_TARGET

#include "restride/detail/cpu/resize/kernels/all.hpp"

namespace restride::detail {

const ResizeKernels RESTRIDE_JOIN(RESTRIDE_TIER, resizing) = resizing::kernels;

}  // namespace restride::detail

#endif
