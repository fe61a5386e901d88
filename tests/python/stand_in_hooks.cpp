// What test_cuda_stand_in.py calls through ctypes, to play a framework on the stand-in's GPUs.
#include "gpu/executor.hpp"
#include "gpu/ptx/stand_in.hpp"

using restride::test::KernelExecutor;
using restride::test::SimulatedMemory;
using restride::test::ptx::StandIn;

#pragma GCC visibility push(default)
extern "C" {

void stand_in_reset() { StandIn::instance().reset(); }

void* stand_in_allocate(int gpu, std::size_t bytes) {
  void* memory = nullptr;
  const int selected = StandIn::instance().selected_gpu;
  cudaSetDevice(gpu);
  cudaMalloc(&memory, bytes);
  cudaSetDevice(selected);
  return memory;
}

void stand_in_copy(void* dst, const void* src, int64_t bytes) {
  SimulatedMemory::copy_across_bus(dst, src, bytes);
}

// Since the last reset, as a Python expression.
const char* stand_in_log() {
  static std::string log;
  const auto list_of = [](const auto& items) {
    std::string list = "[";
    for (const auto item : items) list += std::to_string(std::uintptr_t(item)) + ",";
    return list + "]";
  };
  const StandIn& stand_in = StandIn::instance();
  log = "{'gpus': " + list_of(stand_in.launch_gpus) +
        ", 'streams': " + list_of(stand_in.launch_streams) +
        ", 'awaited': " + list_of(stand_in.awaited_streams) + "}";
  return log.c_str();
}

const char* stand_in_fault() { return KernelExecutor::instance().fault.c_str(); }

}  // extern "C"
#pragma GCC visibility pop
