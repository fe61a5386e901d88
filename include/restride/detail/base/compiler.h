// Every compiler-specific spelling that the library uses: GCC's and clang's, then MSVC's. It has
// only macros, so that the C header can share it.
#pragma once

#define RESTRIDE_STRINGIFY_TOKENS(tokens) #tokens
#define RESTRIDE_STRINGIFY(macro) RESTRIDE_STRINGIFY_TOKENS(macro)
#define RESTRIDE_JOIN_TOKENS(left, right) left##_##right
#define RESTRIDE_JOIN(left, right) RESTRIDE_JOIN_TOKENS(left, right)

#if defined(__GNUC__) || defined(__clang__)
#ifdef RESTRIDE_SMALL_KERNELS
#define RESTRIDE_INLINE inline
#define RESTRIDE_INLINE_LAMBDA
#else
#define RESTRIDE_INLINE __attribute__((always_inline)) inline
#define RESTRIDE_INLINE_LAMBDA __attribute__((always_inline))
#endif
#define RESTRIDE_NOINLINE __attribute__((noinline))
#define RESTRIDE_COLD __attribute__((cold))
#define RESTRIDE_USUALLY(condition) __builtin_expect(static_cast<bool>(condition), true)
#define RESTRIDE_SELDOM(condition) __builtin_expect(static_cast<bool>(condition), false)
// The address may be an integer.
#define RESTRIDE_PREFETCH_L1(address) \
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 3)
#define RESTRIDE_PREFETCH_L2(address) \
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2)
#else
#define RESTRIDE_INLINE __forceinline
#define RESTRIDE_INLINE_LAMBDA
#define RESTRIDE_NOINLINE __declspec(noinline)
#define RESTRIDE_COLD
#define RESTRIDE_USUALLY(condition) (condition)
#define RESTRIDE_SELDOM(condition) (condition)
#if defined(_M_X64) || defined(_M_IX86)
#define RESTRIDE_PREFETCH_L1(address) \
  _mm_prefetch(reinterpret_cast<const char*>(address), _MM_HINT_T0)
#define RESTRIDE_PREFETCH_L2(address) \
  _mm_prefetch(reinterpret_cast<const char*>(address), _MM_HINT_T1)
#else
#define RESTRIDE_PREFETCH_L1(address) __prefetch(reinterpret_cast<const void*>(address))
#define RESTRIDE_PREFETCH_L2(address) __prefetch(reinterpret_cast<const void*>(address))
#endif
#endif

// GCC 9, clang 9 and MSVC 19.25 have this in C++17 too.
#define RESTRIDE_IS_CONSTANT_EVALUATED() __builtin_is_constant_evaluated()

// The result refers to whatever this parameter does, so clang can warn if it outlives that.
#if defined(__clang__) && !defined(__CUDACC__)
#define RESTRIDE_LIFETIME_BOUND [[clang::lifetimebound]]
#else
#define RESTRIDE_LIFETIME_BOUND
#endif

// The compiler's own f16, where C++ has it. Before version 13, GCC defines the macro for C's sake
// on Arm too, where its C++ has only __fp16.
#if defined(__FLT16_MANT_DIG__) && !defined(__CUDACC__) && \
    (defined(__clang__) || __GNUC__ >= 13 || defined(__SSE2__))
#define RESTRIDE_NATIVE_HALF _Float16
#endif

// Microsoft's name mangling has no tags.
#if defined(__GNUC__)
#define RESTRIDE_ABI_TAG(tag) __attribute__((abi_tag(tag)))
#else
#define RESTRIDE_ABI_TAG(tag)
#endif

// Only a shared library exports, so an engine that links the static one does not pass it on.
// Windows imports functions without being told.
#if !defined(RESTRIDE_BUILDING_SHARED)
#define RESTRIDE_EXPORT
#elif defined(_WIN32)
#define RESTRIDE_EXPORT __declspec(dllexport)
#else
#define RESTRIDE_EXPORT __attribute__((visibility("default")))
#endif

// Arrays of vectors stay in registers only where every loop over them is unrolled.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(__CUDACC__) && \
    !defined(RESTRIDE_SMALL_KERNELS)
#define RESTRIDE_UNROLL _Pragma("GCC unroll 16")
#else
#define RESTRIDE_UNROLL
#endif

// The compiler's own vectors, for the portable tier. MSVC has none, and gets plain arrays.
#if defined(__has_builtin)
#if __has_builtin(__builtin_shufflevector)
#define RESTRIDE_VECTOR_OF(bytes) __attribute__((vector_size(bytes)))
#define RESTRIDE_SHUFFLE __builtin_shufflevector
#endif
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
// that made it with the next. `where` is an asm constraint: "+m" for memory, "+r" for a register,
// "+x" or "+w" for a vector. Code for the GPU is only ever built with the library's own flags.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(__CUDA_ARCH__)
#define RESTRIDE_HIDE(where, variable) __asm__ volatile("" : where(variable))
#else
#define RESTRIDE_HIDE(where, variable) static_cast<void>(variable)
#endif

// Where RESTRIDE_HIDE keeps a scalar. Memory always works, and also rounds away x87's extra digits.
#if defined(__x86_64__) && defined(__SSE2_MATH__)
#define RESTRIDE_SCALAR_PLACE "+x"
#elif defined(__aarch64__) || (defined(__arm__) && defined(__ARM_FP) && __ARM_FP >= 12)
#define RESTRIDE_SCALAR_PLACE "+w"
#elif defined(__wasm__)
#define RESTRIDE_SCALAR_PLACE "+r"
#else
#define RESTRIDE_SCALAR_PLACE "+m"
#endif

// Keeps the compiler from moving a store across this point.
#if defined(__GNUC__) || defined(__clang__)
#define RESTRIDE_KEEP_STORE_ORDER() __asm__ volatile("" : : : "memory")
#else
#define RESTRIDE_KEEP_STORE_ORDER() _ReadWriteBarrier()
#endif

// a /= b for x86's vectors, where `instruction` is "divps" or "divpd". Under -ffast-math, compilers
// turn even the intrinsic into an estimate.
#if (defined(__GNUC__) || defined(__clang__)) && defined(__AVX__)
#define RESTRIDE_X86_DIVIDE(instruction, a, b) \
  __asm__("v" instruction " {%1, %0, %0|%0, %0, %1}" : "+x"((a).data) : "x"((b).data))
#elif defined(__GNUC__) || defined(__clang__)
#define RESTRIDE_X86_DIVIDE(instruction, a, b) \
  __asm__(instruction " {%1, %0|%0, %1}" : "+x"((a).data) : "x"((b).data))
#else
#define RESTRIDE_X86_DIVIDE(instruction, a, b) ((a) /= (b))
#endif

// GCC 12 takes the undefined operands inside its own AVX-512 intrinsics for mistakes.
#if defined(__GNUC__) && !defined(__clang__)
#define RESTRIDE_BEGIN_AVX512                                                          \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wuninitialized\"") \
      _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")
#define RESTRIDE_END_AVX512 _Pragma("GCC diagnostic pop")
#else
#define RESTRIDE_BEGIN_AVX512
#define RESTRIDE_END_AVX512
#endif

// Arm's floating-point control register. Elsewhere, and with MSVC, <cfenv> or SSE's intrinsics
// serve.
#if defined(__aarch64__)
#define RESTRIDE_READ_FP_CONTROL(modes) __asm__ volatile("mrs %0, fpcr" : "=r"(modes))
#define RESTRIDE_WRITE_FP_CONTROL(modes) __asm__ volatile("msr fpcr, %0" : : "r"(modes) : "memory")
#elif defined(__arm__) && defined(__ARM_FP)
#define RESTRIDE_READ_FP_CONTROL(modes) __asm__ volatile("vmrs %0, fpscr" : "=r"(modes))
#define RESTRIDE_WRITE_FP_CONTROL(modes) \
  __asm__ volatile("vmsr fpscr, %0" : : "r"(modes) : "memory")
#endif
