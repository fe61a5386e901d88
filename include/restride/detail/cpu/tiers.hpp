// Finds the kernels for a tier. This is where the header-only and the compiled library differ.
#pragma once

#include "restride/detail/cpu/move/step.hpp"
#include "restride/status.hpp"
#include "restride/tier.hpp"

#ifndef RESTRIDE_COMPILED
#include "restride/detail/cpu/move/strategies.hpp"
#endif

namespace restride::detail {

#ifdef RESTRIDE_COMPILED

// Defined in src/tiers.cpp. Null if the tier is not built in, or this CPU cannot run it.
const TierTable* find_tier(Tier tier);
Status choose_tier(Tier max_tier, Tier& tier);

#else

inline namespace RESTRIDE_ISA {

inline const TierTable* find_tier(Tier tier) {
  return tier == Tier::RESTRIDE_TIER ? &tier_table : nullptr;
}

inline Status choose_tier(Tier /*max_tier*/, Tier& tier) {
  tier = Tier::RESTRIDE_TIER;
  return {};
}

}  // namespace RESTRIDE_ISA

#endif

}  // namespace restride::detail
