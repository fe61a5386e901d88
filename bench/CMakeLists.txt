# The cases, which the tests and the GPU's benchmark read too.
add_library(restride_workloads STATIC EXCLUDE_FROM_ALL permutation.cpp random_data.cpp workload.cpp)
target_include_directories(restride_workloads PUBLIC .)
target_compile_definitions(restride_workloads PRIVATE
  RESTRIDE_BENCH_WORKLOADS="${CMAKE_CURRENT_SOURCE_DIR}/workloads.tsv")
target_link_libraries(restride_workloads PUBLIC restride_cli_support)
restride_enable_warnings(restride_workloads)

if(RESTRIDE_BUILD_GPU_CHECKS)
  add_subdirectory(gpu)
endif()
if(NOT RESTRIDE_BUILD_BENCH)
  return()
endif()

restride_require_benchmark()
find_package(OpenMP REQUIRED)

add_executable(restride-suite
  main.cpp race.cpp table.cpp copy.cpp naive.cpp cast_loops.cpp eigen.cpp opencv.cpp onednn.cpp)
target_link_libraries(restride-suite PRIVATE
  restride_workloads restride_xsimd benchmark::benchmark OpenMP::OpenMP_CXX)
restride_enable_warnings(restride-suite)

# The copy, the naive loop and Eigen get all that this machine has. restride is the library as shipped.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native RESTRIDE_HAS_MARCH_NATIVE)
if(RESTRIDE_HAS_MARCH_NATIVE)
  set_source_files_properties(copy.cpp naive.cpp cast_loops.cpp eigen.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
endif()
# GCC 12 warns inside its own AVX-512 headers.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_property(SOURCE eigen.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-maybe-uninitialized -Wno-uninitialized)
endif()

restride_find_peers()

macro(restride_add_peer name target definition)
  if(TARGET ${target})
    target_link_libraries(restride-suite PRIVATE ${target})
    target_compile_definitions(restride-suite PRIVATE ${definition})
  else()
    message(STATUS "restride: ${name} was not found, so the benchmark leaves it out")
  endif()
endmacro()

restride_add_peer(Eigen Eigen3::Eigen RESTRIDE_BENCH_EIGEN="${Eigen3_VERSION}")
restride_add_peer(OpenCV peer::opencv RESTRIDE_BENCH_OPENCV)
restride_add_peer(oneDNN peer::onednn RESTRIDE_BENCH_ONEDNN)
