// Finds a tier's casts. They are apart from its other kernels, so that a header-only program which
// uses no transform compiles none.
#pragma once

#include "restride/detail/element/formula.hpp"
#include "restride/tier.hpp"

#ifndef RESTRIDE_COMPILED
#include "restride/detail/cpu/staged/casts.hpp"
#endif

namespace restride::detail {

#ifdef RESTRIDE_COMPILED

// Defined in src/tiers.cpp. A device's library works out its constants with them.
RESTRIDE_EXPORT CastFinder find_casts(Tier tier);

#else

inline namespace RESTRIDE_ISA {

inline CastFinder find_casts(Tier /*tier*/) { return casts::find; }

}  // namespace RESTRIDE_ISA

#endif

}  // namespace restride::detail
