find_package(Threads REQUIRED)

# What the commands and the demo share: files, .npy and threads. It is not part of the library.
add_library(restride_cli_support STATIC arguments.cpp errors.cpp files.cpp npy.cpp npy_layout.cpp workers.cpp)
target_include_directories(restride_cli_support PUBLIC ..)
target_link_libraries(restride_cli_support PUBLIC restride::restride Threads::Threads)
restride_enable_warnings(restride_cli_support)
# It parses users' files, and clang-tidy follows paths only through a file that is compiled alone.
set_source_files_properties(npy.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(NOT RESTRIDE_BUILD_TOOLS)
  return()
endif()

# Apart from the program, so that the tests can link it to simulated GPUs too.
add_library(restride_cli_commands OBJECT main.cpp convert.cpp explain.cpp gpu.cpp info.cpp tune.cpp)
target_link_libraries(restride_cli_commands PUBLIC restride_cli_support PRIVATE CLI11::CLI11)
restride_enable_warnings(restride_cli_commands)

add_executable(restride_cli)
set_target_properties(restride_cli PROPERTIES OUTPUT_NAME restride)
target_link_libraries(restride_cli PRIVATE restride_cli_commands restride_cuda)

# Optimising CLI11 takes most of a minute, and parsing options takes no time.
if(NOT MSVC)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
