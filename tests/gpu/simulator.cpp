#include "gpu/simulator.hpp"

#include <cstring>

#include "cuda/launch.hpp"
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
    const auto* src = static_cast<const std::uint8_t*>(copy.src) + row * copy.src_pitch_bytes;
    auto* dst = static_cast<std::uint8_t*>(copy.dst) + row * copy.row_bytes;
    const std::uint8_t* device_src = SimulatedMemory::contents(address_of(src), copy.row_bytes);
    std::uint8_t* device_dst = SimulatedMemory::contents(address_of(dst), copy.row_bytes);
    if ((device_src == nullptr) == (device_dst == nullptr))
      return KernelExecutor::instance().report(
          "a copy is out of bounds, or does not cross the bus");
    std::memcpy(device_dst != nullptr ? device_dst : dst, device_src != nullptr ? device_src : src,
                static_cast<std::size_t>(copy.row_bytes));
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

void watch(const Permissions& permissions) {
  KernelExecutor& executor = KernelExecutor::instance();
  executor.reset();
  for (const Region& region : permissions.readable)
    executor.readable.push_back(
        {address_of(region.data), address_of(region.data) + static_cast<Address>(region.bytes)});
  for (const Region& region : permissions.writable)
    executor.writable.push_back(
        {address_of(region.data), address_of(region.data) + static_cast<Address>(region.bytes)});
}

std::string watched_fault(int64_t expected_bytes) {
  const KernelExecutor& executor = KernelExecutor::instance();
  if (!executor.fault.empty() || expected_bytes < 0 || executor.written_bytes == expected_bytes)
    return executor.fault;
  return "kernels wrote " + std::to_string(executor.written_bytes) + " bytes, not " +
         std::to_string(expected_bytes);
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

Status count_multiprocessors(int /*gpu*/, int& count) {
  count = Simulator::instance().multiprocessors;
  return count_call("describe the GPU");
}

Status get_current(int& gpu) {
  gpu = Simulator::instance().current;
  return count_call("name the current GPU");
}

Status set_current(int gpu) {
  RESTRIDE_TRY(count_call("select the GPU"));
  Simulator::instance().current = gpu;
  return {};
}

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
  simulator.streams[stream].emplace_back([launch] { test::execute(launch); });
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
