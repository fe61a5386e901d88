set(CMAKE_UNITY_BUILD OFF)  # clang-tidy follows paths only through a file's own functions.

add_library(restride_headers INTERFACE)
add_library(restride::headers ALIAS restride_headers)
target_include_directories(restride_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(restride_headers INTERFACE cxx_std_17)
target_link_libraries(restride_headers INTERFACE $<BUILD_INTERFACE:restride_xsimd>)

# Without probes, a frame of many pages could jump over a thread's guard page, into other memory.
# Windows always probes, and some compilers cannot for some targets.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag("-Werror -fstack-clash-protection" RESTRIDE_CAN_PROBE_STACK)

# The settings that the library and its tier objects share.
function(restride_library_target target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_compile_definitions(${target} PUBLIC RESTRIDE_COMPILED)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON POSITION_INDEPENDENT_CODE ON)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
  endif()
  if(RESTRIDE_CAN_PROBE_STACK AND NOT WIN32)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fstack-clash-protection>)
  endif()
  restride_enable_warnings(${target})
endfunction()

# api/ has the same definitions that are inline without the library. They are in several files, so that
# a program which links statically gets only those that it uses.
add_library(restride api/frames.cpp api/images.cpp api/layouts.cpp api/many.cpp api/moves.cpp
  api/transform_plans.cpp api/transforms.cpp api/tuning.cpp c_api.cpp c_arguments.cpp c_frames.cpp
  tiers/choose.cpp tiers/choose_casts.cpp tiers/choose_resizing.cpp)
add_library(restride::restride ALIAS restride)
restride_library_target(restride)
# These files only plan, and -O3 makes them half as large again for no gain.
if(NOT MSVC)
  target_compile_options(restride PRIVATE $<$<CONFIG:Release>:-O2>)
endif()
# C++ callers compile the layout of a Plan into their own code, and a minor release may change it.
set_target_properties(restride PROPERTIES DEFINE_SYMBOL RESTRIDE_BUILDING_SHARED
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(restride PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(restride PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

# Tiers are optimised in every build type, so that nothing shared is left out of line with one tier's
# instructions in it. Builds that only check that it links lower this.
set(RESTRIDE_TIER_OPTIMISATION -O2 CACHE STRING "Below -O1, the library runs only on CPUs that have all its tiers")
mark_as_advanced(RESTRIDE_TIER_OPTIMISATION)

# Before version 12, GCC vectorises the plainest casts only when asked.
set_source_files_properties(tiers/casts.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize>)

# Compiles the kernels once more, for the instruction set that the flags in ARGN allow.
function(restride_add_tier tier)
  if(NOT tier STREQUAL "portable" AND NOT (RESTRIDE_USE_XSIMD AND tier IN_LIST RESTRIDE_TIERS))
    return()
  endif()
  set(target restride_tier_${tier})
  add_library(${target} OBJECT tiers/casts.cpp tiers/moves.cpp)
  if(NOT tier STREQUAL "avx512")
    target_sources(${target} PRIVATE tiers/resizing.cpp)
  endif()
  restride_library_target(${target})
  target_link_libraries(${target} PRIVATE restride_xsimd)
  target_compile_definitions(${target} PRIVATE RESTRIDE_TIER=${tier})
  # LTO could move this tier's instructions into another.
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE ${RESTRIDE_TIER_OPTIMISATION} -fno-lto)
  endif()
  # No exception passes through a kernel, and its unwind tables are a twentieth of a small program. With -g
  # they become debug information, so only a stripped program loses its backtraces from within a kernel.
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_compile_options(${target} PRIVATE -fno-asynchronous-unwind-tables -fno-unwind-tables)
  endif()
  target_compile_options(${target} PRIVATE ${ARGN})
  target_sources(restride PRIVATE $<TARGET_OBJECTS:${target}>)
  string(TOUPPER ${tier} name)
  target_compile_definitions(restride PRIVATE RESTRIDE_HAS_${name})
endfunction()

foreach(tier IN LISTS RESTRIDE_TIERS)
  if(NOT tier MATCHES "^(portable|sse2|sse4|avx2|avx512|neon)$")
    message(FATAL_ERROR "RESTRIDE_TIERS has \"${tier}\"; it takes sse2, sse4, avx2, avx512 and neon")
  endif()
endforeach()

# SSE4 borrows most of its kernels.
if("sse4" IN_LIST RESTRIDE_TIERS)
  list(APPEND RESTRIDE_TIERS sse2)
endif()

# The compiler knows its target better than CMAKE_SYSTEM_PROCESSOR does.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__SSE2__ cstddef RESTRIDE_TARGET_IS_X86)
check_cxx_symbol_exists(__AARCH64EL__ cstddef RESTRIDE_TARGET_IS_ARM64)

# Beside a tier that every CPU of the target has, portable code runs only when it is asked for.
if(RESTRIDE_USE_XSIMD AND RESTRIDE_TIER_OPTIMISATION STREQUAL "-O2" AND NOT MSVC AND
    ((RESTRIDE_TARGET_IS_X86 AND "sse2" IN_LIST RESTRIDE_TIERS) OR (RESTRIDE_TARGET_IS_ARM64 AND "neon" IN_LIST RESTRIDE_TIERS)))
  restride_add_tier(portable -Os)
  set_source_files_properties(tiers/casts.cpp PROPERTIES
    COMPILE_DEFINITIONS $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,restride_tier_portable>:RESTRIDE_SMALL_KERNELS>)
else()
  restride_add_tier(portable)
endif()
if(MSVC AND CMAKE_CXX_COMPILER_ARCHITECTURE_ID STREQUAL "x64")
  restride_add_tier(sse2)
elseif(RESTRIDE_TARGET_IS_X86)
  # GCC spills AVX registers with aligned moves, to a stack that Windows aligns to only 16 bytes.
  set(unaligned_spills $<$<AND:$<PLATFORM_ID:Windows>,$<CXX_COMPILER_ID:GNU>>:-Wa,-muse-unaligned-vector-move>)
  restride_add_tier(sse2 -msse2)
  restride_add_tier(sse4 -msse4.1)
  restride_add_tier(avx2 -mavx2 -mf16c ${unaligned_spills})
  # Recent xsimd refuses VBMI without CD and IFMA, which every CPU with it has.
  restride_add_tier(avx512 -mavx512bw -mavx512cd -mavx512dq -mavx512ifma -mavx512vl -mavx512vbmi
    -mprefer-vector-width=512 ${unaligned_spills})
elseif(RESTRIDE_TARGET_IS_ARM64)
  restride_add_tier(neon)
endif()
