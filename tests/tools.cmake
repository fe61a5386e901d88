# The tests of the commands and the examples.
target_sources(restride-tests PRIVATE workloads_test.cpp)
target_sources(restride-gpu-tests PRIVATE gpu/traffic_test.cpp)
set_source_files_properties(gpu/traffic_test.cpp PROPERTIES
  COMPILE_DEFINITIONS RESTRIDE_TRAFFIC_RECORD="${CMAKE_CURRENT_SOURCE_DIR}/gpu/traffic.tsv")
foreach(tests restride-tests restride-gpu-tests)
  target_link_libraries(${tests} PRIVATE restride_workloads)
endforeach()

function(restride_add_example_test name expected_output)
  add_test(NAME example.${name} COMMAND restride-${name})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected_output}"
    FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
endfunction()

restride_add_example_test(demo "All 7372800 elements.*deinterleave kernel")
restride_add_example_test(transpose-operator "anchor 5 starts with 5, 8405, 16805")
restride_add_example_test(unpack-npu-output "channel 200 at .3, 4. is 72")

restride_add_example_test(from-c "red is 2.249, -2.036, -1.804")
restride_add_example_test(camera-frame "from .300, 150. to .750, 450..*from .480, 150. to .930, 450.")
if(TARGET restride-input-binding)
  restride_add_example_test(input-binding "border is 0.447 and the picture is 1.000")
  set_tests_properties(example.input-binding PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endif()

function(restride_add_command_test name program modules)
  restride_find_python(python "${modules}")
  if(python AND TARGET ${program})
    add_test(NAME cli.${name} COMMAND ${python} -B -m unittest test_${name}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(cli.${name} PROPERTIES
      ENVIRONMENT RESTRIDE_BIN=$<TARGET_FILE_DIR:restride_cli> TIMEOUT 600)
  else()
    restride_add_skipped_test(cli.${name} "${program} or a Python with ${modules} is missing")
  endif()
endfunction()

restride_add_command_test(conversions restride_cli numpy)
restride_add_command_test(failures restride_cli numpy)
restride_add_command_test(tensor_files restride_cli numpy)
restride_add_command_test(streams restride_cli numpy)
restride_add_command_test(spellings restride_cli numpy)
add_executable(restride-simulated)
target_link_libraries(restride-simulated PRIVATE restride_cli_commands restride_cuda_simulated)
restride_add_command_test(gpu restride-simulated numpy)
set_tests_properties(cli.gpu PROPERTIES LABELS cuda-sim)
restride_add_command_test(tune restride_cli numpy)
restride_add_command_test(bench restride-bench numpy)
restride_add_command_test(images restride-images "numpy, PIL")
restride_add_command_test(image_formats restride-images "numpy, PIL")
restride_add_command_test(image_failures restride-images "numpy, PIL")

add_executable(restride-quantise reference/quantise.cpp)
target_link_libraries(restride-quantise PRIVATE restride_cli_support)
restride_enable_warnings(restride-quantise)
