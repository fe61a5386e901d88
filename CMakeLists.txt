cmake_minimum_required(VERSION 3.21)

file(STRINGS include/restride/version.hpp restride_version_lines REGEX "^#define [A-Z_]+ [0-9]+$")
string(REGEX MATCHALL "[0-9]+" restride_version "${restride_version_lines}")
list(JOIN restride_version "." restride_version)

project(restride
  VERSION ${restride_version}
  DESCRIPTION "Converts tensors between memory layouts at the speed of a copy"
  LANGUAGES CXX)

option(RESTRIDE_BUILD_TOOLS "Build the command-line tools and the examples" ${PROJECT_IS_TOP_LEVEL})
option(RESTRIDE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RESTRIDE_BUILD_BENCH "Build the benchmark" OFF)
option(RESTRIDE_WARNINGS_AS_ERRORS "Fail on compiler warnings in restride's own targets" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_STANDARD 17 CACHE STRING "C++ standard")
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(cmake/dependencies.cmake)
include(cmake/warnings.cmake)

restride_require_xsimd()
add_subdirectory(src)
if(RESTRIDE_BUILD_TOOLS)
  restride_require_cli11()
  add_subdirectory(src/cli)
  add_subdirectory(examples)
endif()
if(RESTRIDE_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(RESTRIDE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
