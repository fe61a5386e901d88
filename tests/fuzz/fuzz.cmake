# Defined in every build, so that clang-tidy sees it.
add_executable(restride-fuzz EXCLUDE_FROM_ALL
  fuzz/formats.cpp fuzz/layouts.cpp fuzz/main.cpp fuzz/npy.cpp fuzz/patterns.cpp fuzz/tensor_files.cpp
  fuzz/tuning.cpp)
target_link_libraries(restride-fuzz PRIVATE restride_test_support)
target_include_directories(restride-fuzz PRIVATE ${PROJECT_SOURCE_DIR}/src)
restride_enable_warnings(restride-fuzz)
if(NOT RESTRIDE_BUILD_FUZZERS)
  return()
endif()

set_target_properties(restride-fuzz PROPERTIES EXCLUDE_FROM_ALL OFF)
target_link_libraries(restride-fuzz PRIVATE restride_tensor_files)
target_link_options(restride-fuzz PRIVATE -fsanitize=fuzzer)
# Coverage of the kernels takes minutes to compile, so only the fuzz preset adds that.
foreach(target restride restride-fuzz restride_cli_support restride_tensor_files)
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

set(RESTRIDE_FUZZ_SECONDS 3 CACHE STRING "How long each fuzzer's test runs")
foreach(target formats patterns npy tensor_files tuning layouts)
  add_test(NAME fuzz.${target} COMMAND restride-fuzz --${target} -seed=1 -max_len=512 -len_control=0 -timeout=30
    -max_total_time=${RESTRIDE_FUZZ_SECONDS} -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/words.dict
    -artifact_prefix=${PROJECT_BINARY_DIR}/${target}- -print_final_stats=1)
  set_tests_properties(fuzz.${target} PROPERTIES LABELS fuzz TIMEOUT 0)
endforeach()
