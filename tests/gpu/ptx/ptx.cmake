# The real restride::cuda archive on a stand-in for the CUDA runtime, which interprets nvcc's PTX. These
# tests need the toolkit but no GPU, and carry the label cuda-ptx.
if(NOT RESTRIDE_HAS_CUDA OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_CROSSCOMPILING)
  restride_add_skipped_test(cuda.ptx "there is no CUDA toolkit, or this is no native build for Linux")
  set_tests_properties(cuda.ptx PROPERTIES LABELS cuda-ptx)
  return()
endif()

# Has nvcc keep its intermediate files, so that the PTX is the very text that went into the archive. The
# folder is named for the toolkit and the architectures, or it might hold an earlier build's too.
function(restride_keep_ptx target variable)
  get_target_property(architectures ${target} CUDA_ARCHITECTURES)
  string(MAKE_C_IDENTIFIER "${target} ${CMAKE_CUDA_COMPILER_VERSION} ${architectures}" name)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/ptx/${name})
  file(MAKE_DIRECTORY ${folder})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--keep;--keep-dir=${folder}>")
  set(${variable} ${folder} PARENT_SCOPE)
endfunction()

add_library(restride_reference_kernels STATIC ${PROJECT_SOURCE_DIR}/bench/gpu/reference_kernels.cu)
target_include_directories(restride_reference_kernels PRIVATE ${PROJECT_SOURCE_DIR}/bench)
set_target_properties(restride_reference_kernels PROPERTIES CUDA_ARCHITECTURES 90-virtual)
restride_keep_ptx(restride_reference_kernels reference_ptx)
restride_keep_ptx(restride_cuda library_ptx)

add_library(restride_stand_in STATIC
  gpu/executor.cpp gpu/ptx/arithmetic.cpp gpu/ptx/interpreter.cpp gpu/ptx/program.cpp gpu/ptx/stand_in.cpp
  gpu/watch.cpp)
target_include_directories(restride_stand_in PUBLIC . ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/bench)
target_include_directories(restride_stand_in SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(restride_stand_in PUBLIC RESTRIDE_CUDA PRIVATE
  RESTRIDE_LIBRARY_PTX_FOLDER="${library_ptx}" RESTRIDE_REFERENCE_PTX_FOLDER="${reference_ptx}")
target_compile_options(restride_stand_in PRIVATE -ffp-contract=off)
target_link_libraries(restride_stand_in PUBLIC restride::restride)
set_target_properties(restride_stand_in PROPERTIES POSITION_INDEPENDENT_CODE ON)  # For the Python module.
restride_enable_warnings(restride_stand_in)

restride_add_tests(restride-ptx-tests LABEL cuda-ptx
  gpu/kernel_tour.cpp gpu/ptx/budget_test.cpp gpu/ptx/interpreter_test.cpp gpu/ptx/runtime_test.cpp
  gpu/ptx/trials_test.cpp gpu/frame_trials.cpp gpu/trials.cpp
  gpu/weight_trials.cpp)
target_compile_definitions(restride-ptx-tests PRIVATE
  RESTRIDE_PTX_BUDGETS="${CMAKE_CURRENT_LIST_DIR}/budgets.tsv")
# The archives are named as files, since their targets would bring the real runtime along.
target_link_libraries(restride-ptx-tests PRIVATE
  $<TARGET_FILE:restride_cuda> $<TARGET_FILE:restride_reference_kernels> restride_stand_in)
add_dependencies(restride-ptx-tests restride_cuda restride_reference_kernels)
