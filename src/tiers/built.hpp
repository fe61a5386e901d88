// What each tier's two object files export.
#pragma once

#include "restride/detail/cpu/move/move_step.hpp"
#include "restride/detail/cpu/staged/cast_kernel.hpp"
#include "restride/tier.hpp"

namespace restride::detail {

extern const MoveKernels portable_moves, sse2_moves, sse4_moves, avx2_moves, neon_moves;
extern const CastFinder portable_casts, sse2_casts, sse4_casts, avx2_casts, neon_casts;

}  // namespace restride::detail
