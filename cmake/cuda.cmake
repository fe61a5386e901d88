# Enables CUDA where there is a toolkit, and sets RESTRIDE_HAS_CUDA.
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER OR CMAKE_CROSSCOMPILING AND NOT CMAKE_CUDA_HOST_COMPILER)
  message(STATUS "restride: no CUDA toolkit was found, so there is no restride::cuda")
  return()
endif()

# Asked first, since an old compiler would stop at the architectures below.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE restride_nvcc_banner)
if(restride_nvcc_banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12.9)
  message(STATUS "restride: CUDA ${CMAKE_MATCH_1} is older than 12.9, so there is no restride::cuda")
  return()
endif()

# Named, because "native" fails without a GPU. Later GPUs run the PTX for sm_90.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(RESTRIDE_HAS_CUDA ON)
