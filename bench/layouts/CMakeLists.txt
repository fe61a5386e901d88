add_executable(restride-bench main.cpp eigen_sums.cpp onednn_layers.cpp report.cpp study.cpp)
target_link_libraries(restride-bench PRIVATE restride_presenting CLI11::CLI11)
restride_enable_warnings(restride-bench)

find_package(OpenMP QUIET)
if(TARGET OpenMP::OpenMP_CXX)
  target_link_libraries(restride-bench PRIVATE OpenMP::OpenMP_CXX)
  restride_add_peer(restride-bench oneDNN peer::onednn RESTRIDE_BENCH_ONEDNN)
endif()
restride_add_peer(restride-bench Eigen Eigen3::Eigen RESTRIDE_BENCH_EIGEN)

# Only the consumers are timed here. The conversions are the library's.
if(NOT MSVC)
  set_source_files_properties(main.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
