# A user's project. It fetches restride from GIT_URL if that is given, and otherwise finds it.
cmake_minimum_required(VERSION 3.21)
project(engine CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(restride GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(restride)
  include(no_leaks.cmake)
else()
  find_package(restride 0.1 REQUIRED OPTIONAL_COMPONENTS cuda)
  add_executable(header-only EXCLUDE_FROM_ALL main.cpp)
  target_link_libraries(header-only PRIVATE restride::headers)
endif()

add_executable(engine main.cpp)
target_link_libraries(engine PRIVATE restride::restride)
target_compile_options(engine PRIVATE -fno-exceptions -fno-rtti -Wall -Wextra -Wpedantic -Werror)

if(TARGET restride::cuda)
  add_executable(on-gpu gpu.cpp)
  target_link_libraries(on-gpu PRIVATE restride::cuda)
endif()
