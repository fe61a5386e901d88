# Everything but the runtime is plain C++, and is built with or without a toolkit.
add_library(restride_gpu_planner OBJECT EXCLUDE_FROM_ALL
  backend.cpp describe.cpp many.cpp pack.cpp pack_frames.cpp queue.cpp system.cpp transfer.cpp
  plan/byte_tile.cpp plan/frames.cpp plan/host_table.cpp plan/images.cpp plan/narrow.cpp plan/nests.cpp
  plan/placed_work.cpp plan/rows.cpp plan/scalar_tile.cpp plan/strategies.cpp plan/strips.cpp plan/tile.cpp)
restride_library_target(restride_gpu_planner)
target_include_directories(restride_gpu_planner PRIVATE ${PROJECT_SOURCE_DIR})

# A library of the planner and the runtime that the sources in ARGN make.
function(restride_add_gpu_library target)
  add_library(${target} ${ARGN} $<TARGET_OBJECTS:restride_gpu_planner>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PUBLIC RESTRIDE_CUDA)
  target_link_libraries(${target} PUBLIC restride::restride)
endfunction()

if(NOT RESTRIDE_HAS_CUDA)
  restride_add_gpu_library(restride_cuda STATIC EXCLUDE_FROM_ALL runtime/no_runtime.cpp)
  restride_library_target(restride_cuda)
  return()
endif()

restride_add_gpu_library(restride_cuda STATIC runtime/contexts.cpp runtime/launch.cu runtime/runtime.cpp)
add_library(restride::cuda ALIAS restride_cuda)
restride_library_target(restride_cuda)
set_target_properties(restride_cuda PROPERTIES CUDA_ARCHITECTURES "${restride_cuda_architectures}")
target_compile_features(restride_cuda PRIVATE cuda_std_17)
target_link_libraries(restride_cuda PUBLIC CUDA::cudart_static)
# The first three keep the CPU's bits, whatever flags the parent project has.
target_compile_options(restride_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--ftz=false;--prec-div=true;--expt-relaxed-constexpr;--threads=0>")
# With warnings as errors, a kernel that spills registers fails the build.
set_source_files_properties(runtime/launch.cu PROPERTIES
  COMPILE_OPTIONS "-Xptxas=--warn-on-spills;-Xptxas=--warn-on-local-memory-usage")
