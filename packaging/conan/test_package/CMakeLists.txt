cmake_minimum_required(VERSION 3.21)
project(test_package CXX)

find_package(restride CONFIG REQUIRED)
add_executable(planes-to-pixels planes_to_pixels.cpp)
target_link_libraries(planes-to-pixels PRIVATE restride::restride)
target_compile_features(planes-to-pixels PRIVATE cxx_std_17)
