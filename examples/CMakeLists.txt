function(restride_add_example name)
  string(REPLACE "_" "-" program restride-${name})
  add_executable(${program} ${name}.cpp)
  target_link_libraries(${program} PRIVATE ${ARGN})
  restride_enable_warnings(${program})
endfunction()

find_package(Threads REQUIRED)
restride_add_example(demo restride_cli_support)
restride_add_example(transpose_operator restride::restride Threads::Threads)
restride_add_example(unpack_npu_output restride::restride)
restride_add_example(camera_frame restride::restride)

add_subdirectory(images)
