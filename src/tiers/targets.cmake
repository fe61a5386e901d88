# What the target can have. It sets:
#   suitable_tiers   the SIMD tiers that can be compiled for it
#   baseline_tiers   those of them that run on every CPU of the target, and beat portable code there
#   <tier>_flags     the compiler's flags for each
set(sse2_flags -msse2)
set(sse4_flags -msse4.1)
set(avx2_flags -mavx2 -mf16c)
# Recent xsimd refuses VBMI without CD and IFMA, which every CPU with it has.
set(avx512_flags -mavx512bw -mavx512cd -mavx512dq -mavx512ifma -mavx512vl -mavx512vbmi -mprefer-vector-width=512)
set(neon_flags "")
set(wasm_flags -msimd128)
set(x86_tiers sse2 sse4 avx2 avx512)
if(APPLE)
  # macOS reports AVX-512 to a thread only once it has used it, so that tier would never be chosen.
  list(REMOVE_ITEM x86_tiers avx512)
endif()
set(suitable_tiers "")
set(baseline_tiers "")

# The compiler knows its target better than CMAKE_SYSTEM_PROCESSOR does.
include(CheckCXXSourceCompiles)
function(restride_check_target result condition)
  set(CMAKE_REQUIRED_FLAGS ${ARGN})
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_cxx_source_compiles("#if !(${condition})\n#error\n#endif\nint main() {}" ${result})
endfunction()
restride_check_target(RESTRIDE_TARGET_IS_X86 "(defined(__SSE2__) && !defined(__wasm__)) || (defined(_M_X64) && !defined(_M_ARM64EC))")
if(NOT RESTRIDE_TARGET_IS_X86)
  restride_check_target(RESTRIDE_TARGET_IS_ARM64 "defined(__AARCH64EL__)")
  restride_check_target(RESTRIDE_TARGET_IS_ARM32 "defined(__ARMEL__) && __ARM_ARCH >= 7 && defined(__ARM_NEON)" -mfpu=neon)
  restride_check_target(RESTRIDE_TARGET_IS_WASM "defined(__wasm__)")
endif()

if(APPLE AND CMAKE_OSX_ARCHITECTURES MATCHES "x86_64" AND CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  # A universal build. One command compiles both halves, so each flag must name its own.
  set(suitable_tiers ${x86_tiers} neon)
  set(baseline_tiers sse2 neon)
  foreach(tier IN LISTS x86_tiers)
    list(TRANSFORM ${tier}_flags PREPEND "SHELL:-Xarch_x86_64 ")
  endforeach()
elseif(RESTRIDE_TARGET_IS_X86 AND CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
  # It has no flag for SSE4.1 or for VBMI alone, and xsimd needs one.
  set(suitable_tiers sse2)
  # Before Visual Studio 2022 it fuses multiplying and adding, which would give other bits.
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19.30)
    list(APPEND suitable_tiers avx2)
  endif()
  set(sse2_flags "")
  set(avx2_flags /arch:AVX2)
elseif(RESTRIDE_TARGET_IS_X86)
  set(suitable_tiers ${x86_tiers})
  set(baseline_tiers sse2)
  if(MSVC)  # That is clang-cl.
    foreach(tier IN LISTS x86_tiers)
      list(TRANSFORM ${tier}_flags PREPEND /clang:)
    endforeach()
  elseif(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC spills AVX registers with aligned moves, to a stack that Windows aligns to only 16 bytes.
    list(APPEND avx2_flags -Wa,-muse-unaligned-vector-move)
    list(APPEND avx512_flags -Wa,-muse-unaligned-vector-move)
  endif()
elseif(RESTRIDE_TARGET_IS_ARM64)
  set(suitable_tiers neon)
  set(baseline_tiers neon)
elseif(RESTRIDE_TARGET_IS_ARM32)
  set(suitable_tiers neon)
  set(neon_flags -mfpu=neon)
elseif(RESTRIDE_TARGET_IS_WASM)
  set(suitable_tiers wasm)
endif()
