# The tests of the commands and the examples.
target_sources(restride-tests PRIVATE workloads_test.cpp ../bench/workload.cpp)
target_include_directories(restride-tests PRIVATE ../bench)
target_link_libraries(restride-tests PRIVATE restride_cli_support)
set_source_files_properties(workloads_test.cpp PROPERTIES
  COMPILE_DEFINITIONS RESTRIDE_BENCH_WORKLOADS="${PROJECT_SOURCE_DIR}/bench/workloads.tsv")

function(restride_add_example_test name expected_output)
  add_test(NAME example.${name} COMMAND restride-${name})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected_output}")
endfunction()

restride_add_example_test(demo "All 7372800 elements.*deinterleave kernel")
restride_add_example_test(transpose-operator "anchor 5 starts with 5, 8405, 16805")
restride_add_example_test(unpack-npu-output "channel 200 at .3, 4. is 72")

# The first Python on the path may not be the one that the system's NumPy belongs to.
foreach(python python3 /usr/bin/python3)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    set(python_with_numpy ${python})
    break()
  endif()
endforeach()

foreach(name conversions failures)
  if(python_with_numpy AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME cli.${name} COMMAND ${python_with_numpy} -B -m unittest test_${name}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(cli.${name} PROPERTIES
      ENVIRONMENT RESTRIDE_BIN=$<TARGET_FILE_DIR:restride_cli> TIMEOUT 600)
  else()
    restride_add_skipped_test(cli.${name} "there is no Python with NumPy for this target")
  endif()
endforeach()
