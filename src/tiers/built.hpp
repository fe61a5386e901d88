// What each tier's two object files export.
#pragma once

#include "restride/detail/cpu/move/kernel_table.hpp"
#include "restride/detail/cpu/staged/cast_kernel.hpp"
#include "restride/tier.hpp"

namespace restride::detail {

extern const MoveKernels portable_moves, sse2_moves, avx2_moves, avx512_moves, neon_moves;
// SSE4 brings only the kernels that need a byte shuffle, and borrows the rest from SSE2.
void add_sse4_moves(MoveKernels& sse2);
extern const CastFinder portable_casts, sse2_casts, sse4_casts, avx2_casts, avx512_casts,
    neon_casts;

}  // namespace restride::detail
