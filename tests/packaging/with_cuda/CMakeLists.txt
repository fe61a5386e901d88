# A user's project with a kernel of its own. It enables CUDA before or after it adds restride, as ORDER says,
# and names no architectures.
cmake_minimum_required(VERSION 3.21)
project(engine CXX)

if(ORDER STREQUAL "before")
  enable_language(CUDA)
endif()
set(RESTRIDE_BUILD_CUDA ON CACHE BOOL "")
set(RESTRIDE_USE_XSIMD OFF CACHE BOOL "")
add_subdirectory(../../.. restride)
if(ORDER STREQUAL "after")
  enable_language(CUDA)
endif()

add_executable(on-gpu ../gpu.cpp own_kernel.cu)
target_link_libraries(on-gpu PRIVATE restride::cuda)

get_target_property(ours restride::cuda CUDA_ARCHITECTURES)
get_target_property(theirs on-gpu CUDA_ARCHITECTURES)
if(NOT ours STREQUAL "75-real;80-real;87-real;90" OR NOT theirs MATCHES "^[0-9]+$")
  message(FATAL_ERROR "restride is compiled for ${ours}, and the parent for ${theirs}")
endif()
# Now that the choice has been checked, one GPU's PTX keeps the build short.
set_target_properties(restride_cuda PROPERTIES CUDA_ARCHITECTURES 90-virtual)
