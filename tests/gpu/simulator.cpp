#include "gpu/simulator.hpp"

#include <utility>

#include "cuda/kernels/launch.hpp"
#include "cuda/queue.hpp"
#include "gpu/rig.hpp"

namespace restride::test {
namespace {

std::map<void*, std::unique_ptr<SimulatedMemory>> allocations;

using detail::gpu::address_of;

Status count_call(const char* action) {
  if (Simulator::instance().calls_until_failure-- != 0) return {};
  return detail::fail(StatusCode::device_error, "CUDA failed to {}: a planted error", {action});
}

Status count_blocking_call(const char* action) {
  if (!Simulator::instance().is_capturing) return count_call(action);
  return detail::fail(StatusCode::device_error, "CUDA failed to {}: the stream is being captured",
                      {action});
}

void copy_now(const detail::gpu::runtime::Copy& copy) {
  for (int64_t row = 0; row < copy.rows; ++row) {
    SimulatedMemory::copy_across_bus(
        static_cast<char*>(copy.dst) + row * copy.row_bytes,
        static_cast<const char*>(copy.src) + row * copy.src_pitch_bytes, copy.row_bytes);
  }
}

}  // namespace

Simulator& Simulator::instance() {
  static Simulator simulator;
  return simulator;
}

void Simulator::reset() {
  *this = Simulator();
  KernelExecutor::instance().reset();
}

void Simulator::replay(CUstream_st* stream) {
  for (const auto& operation : streams[stream]) operation();
}

}  // namespace restride::test

namespace restride::detail::gpu::runtime {

using test::count_call;
using test::Simulator;

Status query(CudaSystem& system) {
  system = {Simulator::instance().gpus, 13000, 13000};
  return system.device_count > 0 ? Status()
                                 : fail(StatusCode::no_device, "the simulator has no GPU");
}

Status query(int /*gpu*/, CudaDevice& device) {
  device = {"Simulated GPU", int64_t{16} << 30, int64_t{40} << 20, 80,
            Simulator::instance().multiprocessors};
  return count_call("describe the GPU");
}

Status count_multiprocessors(int gpu, int& count) {
  if (gpu >= Simulator::instance().gpus) return fail(StatusCode::device_error, "no such GPU");
  count = Simulator::instance().multiprocessors;
  return count_call("describe the GPU");
}

Status get_current(int& gpu) {
  gpu = Simulator::instance().current;
  return count_call("name the current GPU");
}

Status push_current(int gpu) {
  RESTRIDE_TRY(count_call("select the GPU"));
  Simulator::instance().previous = std::exchange(Simulator::instance().current, gpu);
  return {};
}

void pop_current() { Simulator::instance().current = Simulator::instance().previous; }

Status find_reach(const void* address, int /*gpu*/, Reach& reach) {
  const bool is_simulated =
      test::SimulatedMemory::contents(test::address_of(address), 1) != nullptr;
  reach = {!is_simulated, is_simulated};
  return count_call("look up a pointer");
}

Status is_capturing(CUstream_st* /*stream*/, bool& capturing) {
  capturing = Simulator::instance().is_capturing;
  return count_call("look at the stream");
}

Status launch(const Launch& launch, CUstream_st* stream) {
  RESTRIDE_TRY(count_call("launch a kernel"));
  Simulator& simulator = Simulator::instance();
  simulator.launches.push_back({launch.strategy, simulator.current, stream});
  simulator.streams[stream].push_back(test::bind_kernel(launch));
  return {};
}

Status copy(const Copy& copy, CUstream_st* stream) {
  RESTRIDE_TRY(count_call("copy between the CPU and the GPU"));
  Simulator::instance().copied_bytes += copy.rows * copy.row_bytes;
  Simulator::instance().streams[stream].emplace_back([copy] { test::copy_now(copy); });
  return {};
}

Status synchronise(CUstream_st* stream) {
  RESTRIDE_TRY(test::count_blocking_call("wait for the stream"));
  Simulator::instance().replay(stream);
  Simulator::instance().streams.erase(stream);
  return {};
}

Status allocate(int64_t bytes, void*& memory) {
  RESTRIDE_TRY(test::count_blocking_call("allocate the GPU's memory"));
  auto made = std::make_unique<test::SimulatedMemory>(bytes);
  memory = made->pointer();
  test::allocations[memory] = std::move(made);
  return {};
}

void release(void* memory) { test::allocations.erase(memory); }

}  // namespace restride::detail::gpu::runtime
