// Compiled once for each tier, as moves.cpp is.
#include "built.hpp"

#if RESTRIDE_TIER_SUITS_TARGET

#include "restride/detail/cpu/staged/cast_kernels.hpp"

namespace restride::detail {

#if RESTRIDE_TIER_IS(sse4)
const CastFinder sse4_casts = [](CastKind kind, DType from, DType to) {
  return kind == CastKind::gathering ? casts::find_gathering(from, to) : sse2_casts(kind, from, to);
};
#else
const CastFinder RESTRIDE_JOIN(RESTRIDE_TIER, casts) = casts::find;
#endif

}  // namespace restride::detail

#endif
