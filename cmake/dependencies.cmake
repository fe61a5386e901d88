# Each dependency is found on the system, or else fetched at a pinned release.

# Provides `target`, unless the parent project already has. ARGN is the cache variables, as NAME=VALUE,
# that keep the dependency's own tests and extras out of the build.
macro(restride_require package version target repository tag)
  if(NOT TARGET ${target})
    find_package(${package} ${version} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target})
    message(STATUS "restride: ${package} is not installed; fetching ${tag} from ${repository}")
    foreach(setting ${ARGN})
      string(REPLACE "=" ";" setting ${setting})
      list(GET setting 0 setting_name)
      list(GET setting 1 setting_value)
      set(${setting_name} ${setting_value} CACHE BOOL "")
    endforeach()
    include(FetchContent)
    FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW TRUE)
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

# Only xsimd's include path is taken: Debian's target links to an xtl that it never defines, and its
# own build would add options and install rules to a parent project. Its version file accepts only its
# own major version, so none is asked for.
function(restride_require_xsimd)
  add_library(restride_xsimd INTERFACE)
  if(NOT RESTRIDE_USE_XSIMD OR EMSCRIPTEN)  # The WebAssembly tier does without.
    return()
  endif()
  if(NOT TARGET xsimd)
    find_package(xsimd CONFIG QUIET)
  endif()
  if(TARGET xsimd)
    get_target_property(include_dirs xsimd INTERFACE_INCLUDE_DIRECTORIES)
  else()
    message(STATUS "restride: xsimd is not installed; fetching 14.2.0 (RESTRIDE_USE_XSIMD=OFF does without)")
    include(FetchContent)
    FetchContent_Declare(restride_xsimd GIT_REPOSITORY https://github.com/xtensor-stack/xsimd.git
      GIT_TAG 14.2.0 GIT_SHALLOW TRUE SOURCE_SUBDIR include)
    FetchContent_MakeAvailable(restride_xsimd)
    set(include_dirs ${restride_xsimd_SOURCE_DIR}/include)
  endif()
  target_include_directories(restride_xsimd SYSTEM INTERFACE ${include_dirs})
endfunction()

macro(restride_require_cli11)
  restride_require(CLI11 2.1 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.4.2)
endmacro()

macro(restride_require_json)
  restride_require(nlohmann_json 3.9 nlohmann_json::nlohmann_json https://github.com/nlohmann/json.git v3.11.3)
endmacro()

macro(restride_require_googletest)
  restride_require(GTest "" GTest::gtest_main https://github.com/google/googletest.git v1.15.2
    INSTALL_GTEST=OFF BUILD_GMOCK=OFF)
endmacro()

macro(restride_require_benchmark)
  restride_require(benchmark "" benchmark::benchmark https://github.com/google/benchmark.git v1.9.1
    BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_INSTALL=OFF)
endmacro()

# Defines `target` where an optional peer's header and library are installed. Their own CMake
# packages ask for too much on Debian: every OpenCV module, and OpenCL for oneDNN.
function(restride_find_peer target header library)
  string(MAKE_C_IDENTIFIER RESTRIDE_${target} name)
  string(TOUPPER ${name} name)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES opencv5 opencv4)
  if(library)
    find_library(${name}_LIBRARY ${library})
  endif()
  if(TARGET ${target} OR NOT ${name}_INCLUDE_DIR OR (library AND NOT ${name}_LIBRARY))
    return()
  endif()
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(${target} INTERFACE ${${name}_LIBRARY})
  # A peer from conda-forge needs the newer C++ runtime that lies beside it, and finds it when run.
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(${target} INTERFACE LINKER:--allow-shlib-undefined)
  endif()
endfunction()

macro(restride_find_peers)
  find_package(Eigen3 CONFIG QUIET)
  restride_find_peer(peer::opencv opencv2/core.hpp opencv_core)
  restride_find_peer(peer::onednn oneapi/dnnl/dnnl.hpp dnnl)
endmacro()
