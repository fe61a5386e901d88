// Every compiler-specific spelling that the library uses.
#pragma once

#define RESTRIDE_STRINGIFY_TOKENS(tokens) #tokens
#define RESTRIDE_STRINGIFY(macro) RESTRIDE_STRINGIFY_TOKENS(macro)
#define RESTRIDE_JOIN_TOKENS(left, right) left##_##right
#define RESTRIDE_JOIN(left, right) RESTRIDE_JOIN_TOKENS(left, right)

#if defined(__GNUC__) || defined(__clang__)
#define RESTRIDE_INLINE __attribute__((always_inline)) inline
#define RESTRIDE_INLINE_LAMBDA __attribute__((always_inline))
#define RESTRIDE_NOINLINE __attribute__((noinline))
#define RESTRIDE_COLD __attribute__((cold))
#define RESTRIDE_ABI_TAG(tag) __attribute__((abi_tag(tag)))
#define RESTRIDE_EXPORT __attribute__((visibility("default")))
// Arrays of vectors stay in registers only where every loop over them is unrolled.
#ifdef __CUDACC__
#define RESTRIDE_UNROLL
#else
#define RESTRIDE_UNROLL _Pragma("GCC unroll 16")
#endif
#define RESTRIDE_PREFETCH_L1(address) __builtin_prefetch(address, 0, 3)
#define RESTRIDE_PREFETCH_L2(address) __builtin_prefetch(address, 0, 2)
#else
#define RESTRIDE_INLINE __forceinline
#define RESTRIDE_INLINE_LAMBDA
#define RESTRIDE_NOINLINE __declspec(noinline)
#define RESTRIDE_COLD
#define RESTRIDE_ABI_TAG(tag)
#define RESTRIDE_EXPORT
#define RESTRIDE_UNROLL
#define RESTRIDE_PREFETCH_L1(address) static_cast<void>(address)
#define RESTRIDE_PREFETCH_L2(address) static_cast<void>(address)
#endif

#if (defined(__GNUC__) || defined(__clang__)) && (defined(__x86_64__) || defined(__i386__))
#define RESTRIDE_CPU_IS_AMD() (__builtin_cpu_is("amd") != 0)
#else
#define RESTRIDE_CPU_IS_AMD() false
#endif

// For the few functions that the GPU's kernels call too.
#ifdef __CUDACC__
#define RESTRIDE_ANYWHERE __host__ __device__
// nvcc takes the ABI tag of a member template for a repeat, once it is instantiated twice.
#pragma nv_diag_suppress 2648
#else
#define RESTRIDE_ANYWHERE
#endif

// Hides a variable's value from the optimiser, so that not even -ffast-math can merge the operation
// that made it with the next. `where` is an asm constraint: "+m" for memory, "+x" or "+w" for a
// vector. Code for the GPU is only ever built with the library's own flags.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(__CUDA_ARCH__)
#define RESTRIDE_HIDE(where, variable) __asm__ volatile("" : where(variable))
#else
#define RESTRIDE_HIDE(where, variable) static_cast<void>(variable)
#endif
