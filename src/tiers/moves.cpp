// Compiled once for each tier. It has one symbol that others use, and no code that runs at
// start-up.
#include "built.hpp"

#if RESTRIDE_TIER_SUITS_TARGET

#include "restride/detail/cpu/move/kernels/all.hpp"

namespace restride::detail {

#if RESTRIDE_TIER_IS(sse4)
void add_sse4_moves(MoveKernels& sse2) { kernels::add_permuting_kernels(sse2); }
#else
const MoveKernels RESTRIDE_JOIN(RESTRIDE_TIER, moves) = move_kernels;
#endif

}  // namespace restride::detail

#endif
