// What each tier's object file exports.
#pragma once

#include "restride/detail/cpu/move/step.hpp"
#include "restride/detail/element/formula.hpp"

namespace restride::detail {

struct BuiltTier {
  TierTable kernels;
  CastFinder casts;
};

extern const BuiltTier portable_tier, sse2_tier, sse4_tier, avx2_tier, neon_tier;

}  // namespace restride::detail
