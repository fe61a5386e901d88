# The tests for a real GPU. They use no test framework; simulated.cmake and ptx/ptx.cmake have the others.
set(trials frame_trials.cpp kernel_tour.cpp trials.cpp weight_trials.cpp ../support/random_frames.cpp
  ../support/random_tensor.cpp ../support/tensor_model.cpp ../support/weights.cpp)
add_executable(restride-gpu-check device_check.cu ${trials})
target_include_directories(restride-gpu-check PRIVATE .. ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(restride-gpu-check PRIVATE restride::cuda)
target_compile_options(restride-gpu-check PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
set_source_files_properties(${trials} PROPERTIES COMPILE_OPTIONS -O1)
restride_enable_warnings(restride-gpu-check)
