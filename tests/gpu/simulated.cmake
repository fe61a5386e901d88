# The GPU back end on the simulator. These tests need no CUDA toolkit, and carry the label cuda-sim.
restride_add_gpu_library(restride_cuda_simulated STATIC
  gpu/executor.cpp gpu/instructions.cpp gpu/simulated_kernels.cpp gpu/simulator.cpp gpu/watch.cpp)
target_include_directories(restride_cuda_simulated PUBLIC . ${PROJECT_SOURCE_DIR})
restride_enable_warnings(restride_cuda_simulated)

restride_add_tests(restride-gpu-tests LABEL cuda-sim
  gpu/api_test.cpp gpu/c_api_test.cpp gpu/executor_test.cpp gpu/frame_trials.cpp gpu/frames_test.cpp
  gpu/kernel_tour.cpp gpu/pitfall_test.cpp gpu/property_test.cpp gpu/stack_test.cpp gpu/trials.cpp
  gpu/weight_trials.cpp)
target_compile_definitions(restride-gpu-tests PRIVATE $<$<CONFIG:Debug>:RESTRIDE_TEST_UNOPTIMISED>)
target_link_libraries(restride-gpu-tests PRIVATE restride_cuda_simulated)
target_compile_options(restride_cuda_simulated PRIVATE -O1)
if(TARGET peer::dlpack)
  target_sources(restride-gpu-tests PRIVATE gpu/dlpack_test.cpp)
  target_link_libraries(restride-gpu-tests PRIVATE peer::dlpack)
endif()
