// Compiled once for each tier, as moves.cpp is.
#include "built.hpp"
#include "restride/detail/cpu/staged/cast_kernels.hpp"

namespace restride::detail {

const CastFinder RESTRIDE_JOIN(RESTRIDE_TIER, casts) = casts::find;

}  // namespace restride::detail
