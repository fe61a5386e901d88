// Keeps code that was compiled for different instruction sets apart.
//
// The linker keeps one copy of each inline function. If one file is built with -mavx2 and another
// without, the second could end up calling the first's copy. So every function carries the
// instruction set in its symbol: free functions live in `inline namespace RESTRIDE_ISA`, and member
// functions are marked RESTRIDE_PER_ISA. Types that users hold stay outside the namespace, so they
// can be passed between such files.
#pragma once

#include "restride/detail/base/compiler.h"

#if defined(_MSC_VER)
#include <intrin.h>  // What compiler.h and cpuid.hpp use in place of GCC's built-ins.
#endif

// Emscripten can imitate SSE, and defines its macros then, but not these.
#if (defined(__x86_64__) || defined(__i386__) || defined(_M_IX86) || defined(_M_X64)) && \
    !defined(_M_ARM64EC)
#define RESTRIDE_TARGET_IS_X86 1
#else
#define RESTRIDE_TARGET_IS_X86 0
#endif

#if RESTRIDE_TARGET_IS_X86 && (defined(__SSE2__) || defined(_M_X64))
#define RESTRIDE_TARGET_HAS_SSE2 1
#else
#define RESTRIDE_TARGET_HAS_SSE2 0
#endif

// What the compiler may emit in this file.
#if defined(__AVX512VBMI__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#define RESTRIDE_ISA_LEVEL avx512vbmi
#elif defined(__AVX512BW__)
#define RESTRIDE_ISA_LEVEL avx512bw
#elif defined(__AVX512F__)
#define RESTRIDE_ISA_LEVEL avx512f
#elif defined(__AVX2__) && defined(__F16C__)
#define RESTRIDE_ISA_LEVEL avx2f16c
#elif defined(__AVX2__)
#define RESTRIDE_ISA_LEVEL avx2
#elif defined(__AVX__)
#define RESTRIDE_ISA_LEVEL avx
#elif defined(__SSE4_2__)
#define RESTRIDE_ISA_LEVEL sse42
#elif defined(__SSE4_1__)
#define RESTRIDE_ISA_LEVEL sse41
#elif defined(__SSSE3__)
#define RESTRIDE_ISA_LEVEL ssse3
#elif defined(__ARM_FEATURE_SVE)
#define RESTRIDE_ISA_LEVEL sve
#elif defined(__ARM_NEON) && defined(__arm__)
#define RESTRIDE_ISA_LEVEL neon32
#else
#define RESTRIDE_ISA_LEVEL base
#endif

// The compiled library has several tiers to choose from. Headers alone have one, and so does the
// file that includes restride/implementation.hpp.
#if defined(RESTRIDE_COMPILED) && !defined(RESTRIDE_IMPLEMENTATION)
#define RESTRIDE_HAS_BUILT_TIERS
#endif

// Which kernels this file gets. The compiled library sets it once for each of its tiers.
#ifndef RESTRIDE_TIER
#if defined(__wasm_simd128__)
#define RESTRIDE_TIER wasm
#elif !defined(RESTRIDE_HAS_BUILT_TIERS) && !__has_include(<xsimd/xsimd.hpp>)
#define RESTRIDE_TIER portable
#elif defined(__AVX512VBMI__) && defined(__AVX512DQ__) && defined(__AVX512VL__)
#define RESTRIDE_TIER avx512
#elif defined(__AVX2__)
#define RESTRIDE_TIER avx2
#elif defined(__SSE4_1__)
#define RESTRIDE_TIER sse4
#elif RESTRIDE_TARGET_HAS_SSE2
#define RESTRIDE_TIER sse2
#elif (defined(__AARCH64EL__) || defined(__ARMEL__)) && defined(__ARM_NEON)
#define RESTRIDE_TIER neon
#else
#define RESTRIDE_TIER portable
#endif
#endif

#define RESTRIDE_TIER_ID_portable 1
#define RESTRIDE_TIER_ID_sse2 2
#define RESTRIDE_TIER_ID_sse4 3
#define RESTRIDE_TIER_ID_avx2 4
#define RESTRIDE_TIER_ID_avx512 5
#define RESTRIDE_TIER_ID_neon 6
#define RESTRIDE_TIER_ID_wasm 7
#define RESTRIDE_TIER_IS(name) \
  (RESTRIDE_JOIN(RESTRIDE_TIER_ID, RESTRIDE_TIER) == RESTRIDE_TIER_ID_##name)

// RESTRIDE_API marks the entry points: exported from the compiled library, or else inline.
#ifdef RESTRIDE_COMPILED
#define RESTRIDE_ISA RESTRIDE_JOIN(RESTRIDE_JOIN(lib, RESTRIDE_TIER), RESTRIDE_ISA_LEVEL)
#define RESTRIDE_API RESTRIDE_EXPORT
#else
#define RESTRIDE_ISA RESTRIDE_JOIN(RESTRIDE_TIER, RESTRIDE_ISA_LEVEL)
#define RESTRIDE_API RESTRIDE_PER_ISA inline
#endif

#define RESTRIDE_PER_ISA RESTRIDE_ABI_TAG(RESTRIDE_STRINGIFY(RESTRIDE_ISA))
