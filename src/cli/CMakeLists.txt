find_package(Threads REQUIRED)

# What the commands and the demo share: files, .npy and threads. It is not part of the library.
add_library(restride_cli_support STATIC arguments.cpp errors.cpp files.cpp npy.cpp npy_layout.cpp streams.cpp
  workers.cpp)
target_include_directories(restride_cli_support PUBLIC ..)
target_link_libraries(restride_cli_support PUBLIC restride::restride Threads::Threads)
restride_enable_warnings(restride_cli_support)
# It parses users' files, and clang-tidy follows paths only through a file that is compiled alone.
set_source_files_properties(npy.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(NOT RESTRIDE_BUILD_TOOLS AND NOT RESTRIDE_BUILD_FUZZERS)
  return()
endif()

restride_require_json()
add_library(restride_tensor_files STATIC tensors/safetensors.cpp tensors/tensor_file.cpp)
target_link_libraries(restride_tensor_files PUBLIC restride_cli_support PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(restride_tensor_files PROPERTIES UNITY_BUILD OFF)
restride_enable_warnings(restride_tensor_files)
restride_find_peer(peer::libzip zip.h zip)
if(TARGET peer::libzip)
  target_sources(restride_tensor_files PRIVATE tensors/npz.cpp)
  target_link_libraries(restride_tensor_files PRIVATE peer::libzip)
else()
  message(STATUS "restride: libzip was not found, so the restride command takes no .npz")
  target_sources(restride_tensor_files PRIVATE tensors/no_npz.cpp)
endif()

if(NOT RESTRIDE_BUILD_TOOLS)
  return()
endif()

# Apart from the program, so that the tests can link it to simulated GPUs too.
add_library(restride_cli_commands OBJECT main.cpp convert.cpp explain.cpp file_conversion.cpp gpu.cpp input.cpp
  machine.cpp tune.cpp)
target_link_libraries(restride_cli_commands PUBLIC restride_tensor_files PRIVATE CLI11::CLI11)
restride_enable_warnings(restride_cli_commands)

add_executable(restride_cli)
set_target_properties(restride_cli PROPERTIES OUTPUT_NAME restride)
target_link_libraries(restride_cli PRIVATE restride_cli_commands restride_cuda)

# Optimising CLI11 takes most of a minute, and parsing options takes no time.
if(NOT MSVC)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
