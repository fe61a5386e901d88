// The definitions for restride/cpu.hpp.
#pragma once

#include "restride/cpu.hpp"
#include "restride/detail/cpu/caches.hpp"
#include "restride/detail/cpu/tiers.hpp"

namespace restride {

RESTRIDE_API bool tier_available(Tier tier) { return detail::find_moves(tier) != nullptr; }

RESTRIDE_API CacheSizes cache_sizes() { return detail::machine_caches(); }

}  // namespace restride
