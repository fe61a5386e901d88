// Finds the kernels for a tier. This is where the header-only and the compiled library differ.
#pragma once

#include "restride/detail/cpu/move/kernel_table.hpp"
#include "restride/status.hpp"
#include "restride/tier.hpp"

#ifndef RESTRIDE_HAS_BUILT_TIERS
#include "restride/detail/cpu/move/kernels/all.hpp"
#endif

namespace restride::detail {

#ifdef RESTRIDE_HAS_BUILT_TIERS

// Defined in src/tiers/choose.cpp. Null if the tier is not built in, or this CPU cannot run it.
const MoveKernels* find_moves(Tier tier);
Status choose_tier(Tier max_tier, Tier& tier);

#else

inline namespace RESTRIDE_ISA {

inline const MoveKernels* find_moves(Tier tier) {
  return tier == Tier::RESTRIDE_TIER ? &move_kernels : nullptr;
}

inline Status choose_tier(Tier /*max_tier*/, Tier& tier) {
  tier = Tier::RESTRIDE_TIER;
  return {};
}

}  // namespace RESTRIDE_ISA

#endif

}  // namespace restride::detail
