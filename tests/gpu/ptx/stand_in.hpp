// A stand-in for the CUDA runtime, which the real restride::cuda archive is linked to. A launch
// runs the PTX that nvcc made for that archive, at once, and every call is written down.
#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "gpu/ptx/program.hpp"

namespace restride::test::ptx {

struct StandIn {
  static StandIn& instance();

  // As in a new thread of a process that has not used a GPU. Resets the executor too.
  void reset();

  int current_gpu() const { return pushed_gpus.empty() ? selected_gpu : pushed_gpus.back(); }

  // The library remembers what it has asked about a GPU, so these never change. The first is so
  // small that small pictures get the tall bands of large ones.
  static constexpr int multiprocessors[] = {1, 132, 8};
  static constexpr int compute_capability = 61;

  int selected_gpu = 0;
  std::vector<int> pushed_gpus;
  std::set<int> gpus_with_context;
  // By the CPU's address of a registered buffer, the GPU's.
  std::map<const void*, void*> registered;
  cudaError_t launch_error = cudaSuccess;
  cudaError_t last_error = cudaSuccess;
  std::vector<std::string> calls;
  std::vector<int> launch_gpus;
  std::vector<cudaStream_t> launch_streams;
  std::vector<cudaStream_t> awaited_streams;

  // The library's PTX, one for each architecture that it was compiled for, oldest first.
  static std::vector<Module>& library();
  std::size_t architecture = library().size() - 1;
  // These stay through a reset.
  static inline std::set<std::string> launched_kernels;
};

}  // namespace restride::test::ptx
