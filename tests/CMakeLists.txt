restride_require_googletest()
restride_find_peers()

find_package(Threads REQUIRED)
if(NOT CMAKE_CROSSCOMPILING)
  find_package(OpenMP QUIET)
endif()
include(GoogleTest)

# The programs of the tests with the label cpu, which need nothing but the library and run on any system.
add_custom_target(restride-cpu-tests)
function(restride_add_cpu_test name target)
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES LABELS cpu)
  add_dependencies(restride-cpu-tests ${target})
endfunction()

option(RESTRIDE_TEST_ON_MUSL "Run each test on a thread, and check that it has musl's default stack" OFF)
mark_as_advanced(RESTRIDE_TEST_ON_MUSL)
add_library(restride_main_on_a_thread OBJECT EXCLUDE_FROM_ALL support/main_on_a_thread.cpp)
target_link_libraries(restride_main_on_a_thread PUBLIC GTest::gtest)

# The oracles, which the tests spend their time in.
add_library(restride_test_support STATIC support/check.cpp support/random_frames.cpp
  support/random_tensor.cpp support/tensor_model.cpp support/weights.cpp)
target_include_directories(restride_test_support PUBLIC .)
target_link_libraries(restride_test_support PUBLIC restride::restride GTest::gtest Threads::Threads)
target_compile_options(restride_test_support PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:lambda>)
restride_enable_warnings(restride_test_support)

function(restride_add_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 given MAKES_ITS_OWN_THREADS LABEL "")
  add_executable(${target} ${given_UNPARSED_ARGUMENTS})
  if(RESTRIDE_TEST_ON_MUSL AND NOT given_MAKES_ITS_OWN_THREADS)
    target_link_libraries(${target} PRIVATE restride_test_support restride_main_on_a_thread)
  else()
    target_link_libraries(${target} PRIVATE restride_test_support GTest::gtest_main)
  endif()
  if(given_LABEL STREQUAL "cpu")
    add_dependencies(restride-cpu-tests ${target})
  endif()
  restride_enable_warnings(${target})
  # Optimising the tests themselves would only slow the build.
  target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/bigobj,-O0>)
  if(NOT CMAKE_CROSSCOMPILING_EMULATOR)
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
      PROPERTIES TIMEOUT 600 LABELS ${given_LABEL})
    return()
  endif()
  # An emulator takes longer to start than most tests take to run.
  foreach(shard RANGE 6)
    add_test(NAME ${target}.${shard} COMMAND ${target} --gtest_brief=1)
    set_tests_properties(${target}.${shard} PROPERTIES
      TIMEOUT 600 LABELS ${given_LABEL} ENVIRONMENT "GTEST_TOTAL_SHARDS=7;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

restride_add_tests(restride-allocation-tests LABEL cpu allocation_test.cpp)
# Alone, since a test that includes the internals brings its own copies of them, built with other flags.
restride_add_tests(restride-stack-tests MAKES_ITS_OWN_THREADS LABEL cpu stack_test.cpp)
target_compile_definitions(restride-stack-tests PRIVATE
  $<$<CONFIG:Debug>:RESTRIDE_TEST_UNOPTIMISED> $<$<BOOL:${RESTRIDE_CAN_PROBE_STACK}>:RESTRIDE_TEST_PROBES_STACK>)
restride_add_tests(restride-tests LABEL cpu
  arguments_test.cpp c_api_test.cpp cast_test.cpp chain_test.cpp constants_test.cpp convert_test.cpp
  format_names_test.cpp fp8_test.cpp huge_test.cpp image_test.cpp kernel_test.cpp layout_test.cpp
  lowering_test.cpp one_shot_test.cpp overlap_test.cpp property_test.cpp rearrange_test.cpp reshape_test.cpp
  families_test.cpp schedule_test.cpp threads_test.cpp transform_test.cpp tuning_test.cpp
  c_frames_test.cpp frame_test.cpp resize_test.cpp c_weights_test.cpp many_test.cpp weights_test.cpp
  machine_test.cpp)
get_target_property(built_tiers restride RESTRIDE_BUILT_TIERS)
set_source_files_properties(machine_test.cpp PROPERTIES COMPILE_DEFINITIONS "RESTRIDE_TEST_BUILT_TIERS=\"${built_tiers}\"")
if(NOT MSVC)
  target_compile_options(restride_test_support PRIVATE -O1)
  set_source_files_properties(cast_test.cpp huge_test.cpp transform_test.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()
include(fuzz/fuzz.cmake)

if(TARGET OpenMP::OpenMP_CXX)
  target_link_libraries(restride-tests PRIVATE OpenMP::OpenMP_CXX)
endif()
if(TARGET Eigen3::Eigen)
  set_source_files_properties(threads_test.cpp PROPERTIES COMPILE_DEFINITIONS RESTRIDE_TEST_EIGEN)
endif()

# Adds interop/<name>_test.cpp where `target` was found, and a test that says it is skipped where not.
function(restride_add_interop_tests name target)
  if(TARGET ${target})
    target_sources(restride-tests PRIVATE interop/${name}_test.cpp)
    target_link_libraries(restride-tests PRIVATE ${target})
  else()
    restride_add_skipped_test(interop.${name} "${name} is not installed")
  endif()
endfunction()

function(restride_add_skipped_test name reason)
  message(STATUS "restride: ${reason}, so the test ${name} is skipped")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

# The first Python on the path may not be the one that the system's NumPy belongs to.
function(restride_find_python variable modules)
  foreach(python python3 /usr/bin/python3)
    execute_process(COMMAND ${python} -c "import ${modules}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed AND NOT CMAKE_CROSSCOMPILING)
      set(${variable} ${python} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

if(BUILD_SHARED_LIBS)
  restride_add_skipped_test(policy "it calls a function that the shared library hides")
else()
  target_sources(restride-tests PRIVATE policy_test.cpp)
endif()

restride_find_peer(peer::dlpack dlpack/dlpack.h "")
restride_find_peer(peer::mdspan experimental/mdspan "")
restride_add_interop_tests(dlpack peer::dlpack)
restride_add_interop_tests(eigen Eigen3::Eigen)
restride_add_interop_tests(mdspan peer::mdspan)
restride_add_interop_tests(onednn peer::onednn)
restride_add_interop_tests(opencv peer::opencv)

# The header-only library, with the flags that engines use.
add_executable(restride-one-file consumer/one_file.cpp)
target_link_libraries(restride-one-file PRIVATE restride::headers)
restride_enable_warnings(restride-one-file)
if(NOT MSVC)
  target_compile_options(restride-one-file PRIVATE -fno-exceptions -fno-rtti)
endif()
restride_add_cpu_test(consumer.one_file restride-one-file)

# Single-file mode, with no library. The program is one that was written against the first release.
add_executable(restride-single-file consumer/single_file.cpp releases/0.1.0/converting.cpp)
target_link_libraries(restride-single-file PRIVATE restride::headers)
target_compile_definitions(restride-single-file PRIVATE RESTRIDE_COMPILED)
set_target_properties(restride-single-file PROPERTIES UNITY_BUILD OFF)
restride_enable_warnings(restride-single-file)
if(NOT MSVC)
  target_compile_options(restride-single-file PRIVATE -O0)
endif()
add_test(NAME consumer.single_file COMMAND restride-single-file)

# The reference that consumer/fast_math.sh compares header-only builds with.
add_executable(restride-fast-math consumer/fast_math.cpp)
target_link_libraries(restride-fast-math PRIVATE restride::restride)
if(NOT MSVC)
  target_compile_options(restride-fast-math PRIVATE -ffast-math)
  target_link_options(restride-fast-math PRIVATE -ffast-math)
endif()
# Every tier gives the same bits on every system. The sources are words, so byte order changes them.
if(CMAKE_CXX_BYTE_ORDER STREQUAL "BIG_ENDIAN")
  restride_add_skipped_test(consumer.same_bits "its hash is for little-endian machines")
else()
  restride_add_cpu_test(consumer.same_bits restride-fast-math)
  set_tests_properties(consumer.same_bits PROPERTIES PASS_REGULAR_EXPRESSION "hash e8763e1040ddc2ca")
endif()

if(UNIX AND NOT EMSCRIPTEN)
  include(gpu/simulated.cmake)
  include(readme.cmake)
else()
  restride_add_skipped_test(cuda.simulated "the GPU simulator needs POSIX")
endif()
include(gpu/ptx/ptx.cmake)
include(peers/peers.cmake)
include(python/python.cmake)
include(releases/releases.cmake)

if(RESTRIDE_BUILD_TOOLS)
  include(tools.cmake)
endif()
