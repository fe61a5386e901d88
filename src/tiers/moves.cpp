// Compiled once for each tier. It has one symbol that others use, and no code that runs at
// start-up.
#include "built.hpp"
#include "restride/detail/cpu/move/strategies.hpp"

namespace restride::detail {

const MoveKernels RESTRIDE_JOIN(RESTRIDE_TIER, moves) = move_kernels;

}  // namespace restride::detail
