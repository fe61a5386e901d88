# The means to time things and show the results, for all the benchmarks.
add_library(restride_presenting STATIC EXCLUDE_FROM_ALL present.cpp)
target_include_directories(restride_presenting PUBLIC .)
target_link_libraries(restride_presenting PUBLIC restride_cli_support)
restride_enable_warnings(restride_presenting)

# The cases, for the developers' benchmarks and some tests. Unlike restride-bench, these look inside.
add_library(restride_workloads STATIC EXCLUDE_FROM_ALL permutation.cpp random_data.cpp workload.cpp)
target_compile_definitions(restride_workloads PRIVATE
  RESTRIDE_BENCH_WORKLOADS="${CMAKE_CURRENT_SOURCE_DIR}/workloads.tsv")
target_link_libraries(restride_workloads PUBLIC restride_presenting)
restride_enable_warnings(restride_workloads)

restride_find_peers()
function(restride_add_peer program name target definition)
  if(TARGET ${target})
    target_link_libraries(${program} PRIVATE ${target})
    target_compile_definitions(${program} PRIVATE ${definition})
  else()
    message(STATUS "restride: ${name} was not found, so ${program} leaves it out")
  endif()
endfunction()

if(RESTRIDE_BUILD_TOOLS)
  add_subdirectory(layouts)
endif()
if(RESTRIDE_BUILD_GPU_CHECKS)
  add_subdirectory(gpu)
endif()
if(NOT RESTRIDE_BUILD_BENCH)
  return()
endif()

restride_require_benchmark()
find_package(OpenMP REQUIRED)

add_library(restride_race STATIC cast_loops.cpp copy.cpp naive.cpp race.cpp)
target_link_libraries(restride_race PUBLIC restride_workloads OpenMP::OpenMP_CXX PRIVATE restride_xsimd)
restride_enable_warnings(restride_race)

add_executable(restride-suite main.cpp table.cpp eigen.cpp opencv.cpp onednn.cpp python.cpp released.cpp)
target_compile_definitions(restride-suite PRIVATE
  RESTRIDE_BENCH_PYTHON_PEERS="${CMAKE_CURRENT_SOURCE_DIR}/python_peers.py")
target_link_libraries(restride-suite PRIVATE restride_race benchmark::benchmark ${CMAKE_DL_LIBS})
restride_enable_warnings(restride-suite)
restride_add_peer(restride-suite Eigen Eigen3::Eigen RESTRIDE_BENCH_EIGEN="${Eigen3_VERSION}")
restride_add_peer(restride-suite OpenCV peer::opencv RESTRIDE_BENCH_OPENCV)
restride_add_peer(restride-suite oneDNN peer::onednn RESTRIDE_BENCH_ONEDNN)

add_executable(restride-sweep sweep.cpp)
target_link_libraries(restride-sweep PRIVATE restride_race)
restride_enable_warnings(restride-sweep)

# The copy, the naive loop and Eigen get all that this machine has. restride is the library as shipped.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native RESTRIDE_HAS_MARCH_NATIVE)
if(RESTRIDE_HAS_MARCH_NATIVE)
  set_source_files_properties(copy.cpp naive.cpp cast_loops.cpp eigen.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
endif()
add_subdirectory(costs)
# GCC 12 warns inside its own AVX-512 headers.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_property(SOURCE eigen.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-maybe-uninitialized -Wno-uninitialized)
endif()
