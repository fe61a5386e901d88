// What the library knows about the CPU it runs on.
#pragma once

#include "restride/detail/base/integers.hpp"
#include "restride/tier.hpp"

namespace restride {

/// Data cache sizes. Where the system does not report one, a typical size stands in.
struct CacheSizes {
  int64_t l1_bytes;
  int64_t l2_bytes;
  int64_t last_level_bytes;
};

/// Whether this build has the tier's kernels and this CPU can run them. The header-only library
/// has one tier, set by the compiler's flags.
RESTRIDE_API bool tier_available(Tier tier);

RESTRIDE_API CacheSizes cache_sizes();

}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/detail/api/cpu.hpp"
#endif
