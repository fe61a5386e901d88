# A user's project that knows nothing of C++.
cmake_minimum_required(VERSION 3.21)
project(in_c C)
find_package(restride REQUIRED)
add_executable(in-c main.c)
target_link_libraries(in-c PRIVATE restride::restride)
