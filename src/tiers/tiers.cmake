# Builds the kernels for each tier that suits the target, into the library.

# Tiers are optimised in every build type, so that nothing shared is left out of line with one tier's
# instructions in it. Builds that only check that it links lower this.
set(RESTRIDE_TIER_OPTIMISATION -O2 CACHE STRING "Below -O1, the library runs only on CPUs that have all its tiers")
mark_as_advanced(RESTRIDE_TIER_OPTIMISATION)

# Before version 12, GCC vectorises the plainest casts only when asked.
set_source_files_properties(tiers/casts.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize>)

# Compiles the kernels once more, for the instruction set that the flags in `${tier}_flags` allow.
function(restride_add_tier tier)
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
  if(MSVC)
    # MSVC's mangled names have no ABI tag for the instruction set, so inlining is all that keeps the tiers apart.
    target_compile_options(${target} PRIVATE "$<$<NOT:$<CONFIG:Debug>>:/O2;/Ob2>" /bigobj)
  else()
    target_compile_options(${target} PRIVATE ${RESTRIDE_TIER_OPTIMISATION} -fno-lto)
  endif()
  # No exception passes through a kernel, and its unwind tables are a twentieth of a small program. With -g
  # they become debug information, so only a stripped program loses its backtraces from within a kernel.
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_compile_options(${target} PRIVATE -fno-asynchronous-unwind-tables -fno-unwind-tables)
  endif()
  target_compile_options(${target} PRIVATE ${${tier}_flags})
  # MSVC's Debug flags forbid optimising, so that build has only the tiers that every CPU runs.
  set(is_linked 1)
  if(MSVC AND tier MATCHES "^(sse4|avx2|avx512)$")
    set(is_linked $<NOT:$<CONFIG:Debug>>)
  endif()
  string(TOUPPER ${tier} name)
  target_sources(restride PRIVATE $<${is_linked}:$<TARGET_OBJECTS:${target}>>)
  target_compile_definitions(restride PRIVATE $<${is_linked}:RESTRIDE_HAS_${name}>)
endfunction()

# SSE4 borrows most of its kernels.
if("sse4" IN_LIST RESTRIDE_TIERS)
  list(APPEND RESTRIDE_TIERS sse2)
endif()

include(tiers/targets.cmake)
set(tiers "")
foreach(tier IN LISTS RESTRIDE_TIERS)
  if(NOT tier MATCHES "^(portable|sse2|sse4|avx2|avx512|neon|wasm)$")
    message(FATAL_ERROR "RESTRIDE_TIERS has \"${tier}\"; it takes sse2, sse4, avx2, avx512, neon and wasm")
  endif()
endforeach()
foreach(tier IN LISTS suitable_tiers)
  if(tier IN_LIST RESTRIDE_TIERS AND RESTRIDE_USE_XSIMD)
    list(APPEND tiers ${tier})
  endif()
endforeach()

# Beside the tiers that every CPU of the target has, portable code runs only when it is asked for.
set(missing_baselines ${baseline_tiers})
list(REMOVE_ITEM missing_baselines "" ${tiers})
set(portable_flags "")
if(baseline_tiers AND NOT missing_baselines AND RESTRIDE_TIER_OPTIMISATION STREQUAL "-O2" AND NOT MSVC)
  set(portable_flags -Os)
  set_source_files_properties(tiers/casts.cpp PROPERTIES
    COMPILE_DEFINITIONS $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,restride_tier_portable>:RESTRIDE_SMALL_KERNELS>)
endif()

foreach(tier portable ${tiers})
  restride_add_tier(${tier})
endforeach()
list(JOIN tiers " " names)
message(STATUS "restride: tiers: portable ${names}")
set_target_properties(restride PROPERTIES RESTRIDE_BUILT_TIERS "portable ${names}")
