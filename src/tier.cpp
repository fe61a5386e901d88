// Compiled once for each tier. It has one symbol that others use, and no code that runs at
// start-up.
#include "restride/cpu/strategies.hpp"

namespace restride::detail {

extern const TierTable RESTRIDE_JOIN(RESTRIDE_TIER, table);
const TierTable RESTRIDE_JOIN(RESTRIDE_TIER, table) = tier_table;

}  // namespace restride::detail
