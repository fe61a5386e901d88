// The definitions for restride/cuda.hpp.
#include "cuda/queue.hpp"
#include "restride/detail/lower/backend.hpp"

namespace restride {
namespace {

// Calls `act` with the device as the current one.
template <class Act>
Status on_gpu(Device device, Act act) {
  if (device == Device::cpu())
    return {StatusCode::invalid_argument, "the device is the CPU, not a GPU"};
  const detail::StreamState unused_stream{};
  const detail::gpu::LaunchChoices unused_choices;
  detail::gpu::Queue queue(unused_stream, unused_choices);
  RESTRIDE_TRY(queue.open(device.index()));
  return act();
}

}  // namespace

Status query_cuda(CudaSystem& system) { return detail::gpu::runtime::query(system); }

Status query_cuda(int index, CudaDevice& device) {
  RESTRIDE_TRY(detail::gpu::check_exists(index));
  return detail::gpu::runtime::query(index, device);
}

Status allocate_cuda(Device device, int64_t bytes, void*& memory) {
  memory = nullptr;
  if (bytes < 0)
    return detail::fail(StatusCode::invalid_argument, "cannot allocate {} bytes", {bytes});
  return on_gpu(device, [&] { return detail::gpu::runtime::allocate(bytes, memory); });
}

void free_cuda(void* memory) { detail::gpu::runtime::release(memory); }

Status wait_for_cuda(Device device, const Stream& stream) {
  return on_gpu(device, [&] {
    return detail::gpu::runtime::synchronise(detail::Access::state(stream).handle);
  });
}

}  // namespace restride
