# Each dependency is found on the system, or else fetched at a pinned release.
include(FetchContent)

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
    FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW TRUE)
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

# xsimd's version file accepts only its own major version, so none is asked for.
macro(restride_require_xsimd)
  restride_require(xsimd "" xsimd https://github.com/xtensor-stack/xsimd.git 14.2.0)
endmacro()

macro(restride_require_cli11)
  restride_require(CLI11 2.1 CLI11::CLI11 https://github.com/CLIUtils/CLI11.git v2.4.2)
endmacro()

macro(restride_require_googletest)
  restride_require(GTest "" GTest::gtest_main https://github.com/google/googletest.git v1.15.2
    INSTALL_GTEST=OFF BUILD_GMOCK=OFF)
endmacro()

macro(restride_require_benchmark)
  restride_require(benchmark "" benchmark::benchmark https://github.com/google/benchmark.git v1.9.1
    BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_INSTALL=OFF)
endmacro()

# The peers below are optional. Each macro defines its target only where the peer is installed.

# Debian ships OpenCV's CMake package only with every module, and the core is all that is needed.
macro(restride_find_opencv_core)
  find_path(RESTRIDE_OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv5 opencv4)
  find_library(RESTRIDE_OPENCV_CORE_LIBRARY opencv_core)
  if(RESTRIDE_OPENCV_INCLUDE_DIR AND RESTRIDE_OPENCV_CORE_LIBRARY AND NOT TARGET peer::opencv)
    add_library(peer::opencv UNKNOWN IMPORTED)
    set_target_properties(peer::opencv PROPERTIES
      IMPORTED_LOCATION ${RESTRIDE_OPENCV_CORE_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${RESTRIDE_OPENCV_INCLUDE_DIR})
  endif()
endmacro()

# Debian's CMake package for oneDNN insists on OpenCL, which the CPU reorder does not use.
macro(restride_find_onednn)
  find_path(RESTRIDE_ONEDNN_INCLUDE_DIR oneapi/dnnl/dnnl.hpp)
  find_library(RESTRIDE_ONEDNN_LIBRARY dnnl)
  if(RESTRIDE_ONEDNN_INCLUDE_DIR AND RESTRIDE_ONEDNN_LIBRARY AND NOT TARGET peer::onednn)
    add_library(peer::onednn UNKNOWN IMPORTED)
    set_target_properties(peer::onednn PROPERTIES
      IMPORTED_LOCATION ${RESTRIDE_ONEDNN_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${RESTRIDE_ONEDNN_INCLUDE_DIR})
  endif()
endmacro()
