// Finds a tier's casts. They are apart from its other kernels, so that a program which uses no
// transform neither compiles nor links any.
#pragma once

#include "restride/detail/cpu/staged/cast_kernel.hpp"
#include "restride/tier.hpp"

#ifndef RESTRIDE_HAS_BUILT_TIERS
#include "restride/detail/cpu/staged/cast_kernels.hpp"
#endif

namespace restride::detail {

#ifdef RESTRIDE_HAS_BUILT_TIERS

// Defined in src/tiers/choose_casts.cpp, for a tier that is available.
CastFinder find_casts(Tier tier);

#else

inline namespace RESTRIDE_ISA {

inline CastFinder find_casts(Tier /*tier*/) { return casts::find; }

}  // namespace RESTRIDE_ISA

#endif

}  // namespace restride::detail
