function(restride_add_example name)
  string(REPLACE "_" "-" program restride-${name})
  file(GLOB source ${name}.c ${name}.cpp ${name}.cu)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE ${ARGN})
  restride_enable_warnings(${program})
endfunction()

find_package(Threads REQUIRED)
restride_add_example(demo restride_cli_support)
restride_add_example(transpose_operator restride::restride Threads::Threads)
restride_add_example(unpack_npu_output restride::restride)
restride_add_example(camera_frame restride::restride)

enable_language(C)
restride_add_example(from_c restride::restride)
set_target_properties(restride-from-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

if(TARGET restride::cuda)
  restride_add_example(input_binding restride::cuda)
  set_target_properties(restride-input-binding PROPERTIES CUDA_ARCHITECTURES 75-virtual)  # It has no kernels.
endif()

add_subdirectory(images)
