// What each tier's object files export.
#pragma once

#include "restride/detail/cpu/move/kernel_table.hpp"
#include "restride/detail/cpu/resize/kernel_table.hpp"
#include "restride/detail/cpu/staged/cast_kernel.hpp"
#include "restride/tier.hpp"

// An Apple universal build compiles every file for x86 and for Arm, with the same macros. Each
// half leaves out the other's tiers.
#if RESTRIDE_TARGET_IS_X86
#undef RESTRIDE_HAS_NEON
#define RESTRIDE_TIER_SUITS_TARGET !RESTRIDE_TIER_IS(neon)
#else
#undef RESTRIDE_HAS_SSE2
#undef RESTRIDE_HAS_SSE4
#undef RESTRIDE_HAS_AVX2
#undef RESTRIDE_HAS_AVX512
#define RESTRIDE_TIER_SUITS_TARGET \
  (RESTRIDE_TIER_IS(portable) || RESTRIDE_TIER_IS(neon) || RESTRIDE_TIER_IS(wasm))
#endif

namespace restride::detail {

extern const MoveKernels portable_moves, sse2_moves, avx2_moves, avx512_moves, neon_moves,
    wasm_moves;
// SSE4 brings only the kernels that need a byte shuffle, and borrows the rest from SSE2.
void add_sse4_moves(MoveKernels& sse2);
extern const CastFinder portable_casts, sse2_casts, sse4_casts, avx2_casts, avx512_casts,
    neon_casts, wasm_casts;
extern const ResizeKernels portable_resizing, sse2_resizing, sse4_resizing, avx2_resizing,
    neon_resizing, wasm_resizing;

}  // namespace restride::detail
