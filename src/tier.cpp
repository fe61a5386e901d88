// Compiled once for each tier. It has one symbol that others use, and no code that runs at
// start-up.
#include "built_tier.hpp"
#include "restride/detail/cpu/move/strategies.hpp"
#include "restride/detail/cpu/staged/casts.hpp"

namespace restride::detail {

const BuiltTier RESTRIDE_JOIN(RESTRIDE_TIER, tier){tier_table, casts::find};

}  // namespace restride::detail
