// What each tier's object files export.
#pragma once

#include "restride/detail/cpu/move/kernel_table.hpp"
#include "restride/detail/cpu/resize/kernel_table.hpp"
#include "restride/detail/cpu/staged/cast_kernel.hpp"
#include "restride/tier.hpp"

namespace restride::detail {

extern const MoveKernels portable_moves, sse2_moves, avx2_moves, avx512_moves, neon_moves;
// SSE4 brings only the kernels that need a byte shuffle, and borrows the rest from SSE2.
void add_sse4_moves(MoveKernels& sse2);
extern const CastFinder portable_casts, sse2_casts, sse4_casts, avx2_casts, avx512_casts,
    neon_casts;
extern const ResizeKernels portable_resizing, sse2_resizing, sse4_resizing, avx2_resizing,
    neon_resizing;

}  // namespace restride::detail
