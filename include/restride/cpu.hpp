// What the library knows about the CPU it runs on.
#pragma once

#include "restride/cache_sizes.hpp"
#include "restride/tier.hpp"

namespace restride {

/// Whether this build has the tier's kernels and this CPU can run them. The header-only library
/// has one tier, set by the compiler's flags.
RESTRIDE_API bool tier_available(Tier tier);

RESTRIDE_API CacheSizes cache_sizes();

}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/detail/api/cpu.hpp"
#endif
