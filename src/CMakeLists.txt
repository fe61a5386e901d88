set(CMAKE_UNITY_BUILD OFF)  # clang-tidy follows paths only through a file's own functions.

add_library(restride_headers INTERFACE)
add_library(restride::headers ALIAS restride_headers)
target_include_directories(restride_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(restride_headers INTERFACE cxx_std_17)
target_link_libraries(restride_headers INTERFACE $<BUILD_INTERFACE:restride_xsimd>)
# In C++17, MSVC needs this before a lambda can use the constants of the function around it.
target_compile_options(restride_headers INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:lambda>)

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
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:lambda>)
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

include(tiers/tiers.cmake)
