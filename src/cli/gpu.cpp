#include "cli/gpu.hpp"

#include <charconv>
#include <iostream>
#include <memory>
#include <restride/cuda.hpp>

#include "cli/errors.hpp"

namespace restride::cli {
namespace {

std::shared_ptr<void> allocate(Device device, int64_t bytes) {
  void* memory = nullptr;
  require(allocate_cuda(device, bytes, memory));
  return {memory, free_cuda};
}

void copy(const void* src, Device from, void* dst, Device to, int64_t bytes) {
  const Layout layout(dtype::u8, "B", {bytes});
  require(convert(view(src, layout.on(from)), view(dst, layout.on(to))));
}

std::string version_text(int version) {
  return version == 0 ? "none"
                      : std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace

Device parse_device(const std::string& text) {
  if (text == "cpu") return Device::cpu();
  if (text == "cuda") return Device::cuda();
  const std::string_view prefix = "cuda:";
  if (text.rfind(prefix, 0) == 0) {
    int index = -1;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + prefix.size(), end, index).ptr == end && index >= 0)
      return Device::cuda(index);
  }
  throw UsageError("--device is \"" + text + "\"; use cpu, cuda or cuda:N");
}

void run_on_gpu(const Plan& plan, Device device, const void* src, int64_t src_bytes, void* dst,
                int64_t dst_bytes, bool has_gaps) {
  if (dst_bytes == 0) return;
  const std::shared_ptr<void> source = allocate(device, src_bytes);
  const std::shared_ptr<void> result = allocate(device, dst_bytes);
  copy(src, Device::cpu(), source.get(), device, src_bytes);
  if (has_gaps) copy(dst, Device::cpu(), result.get(), device, dst_bytes);
  require(plan.run(source.get(), result.get()));
  copy(result.get(), device, dst, Device::cpu(), dst_bytes);
  require(wait_for_cuda(device));
}

void print_gpus() {
  CudaSystem system{};
  const Status found = query_cuda(system);
  std::cout << "cuda\n  driver  " << version_text(system.driver_version) << "\n  runtime "
            << version_text(system.runtime_version) << '\n';
  if (!found.ok()) std::cout << "  no GPU: " << found.message() << '\n';
  for (int index = 0; index < system.device_count; ++index) {
    CudaDevice gpu{};
    require(query_cuda(index, gpu));
    std::cout << "  cuda:" << index << "  " << printable(gpu.name) << ", "
              << (gpu.memory_bytes >> 20) << " MiB, compute capability "
              << gpu.compute_capability / 10 << '.' << gpu.compute_capability % 10 << ", "
              << gpu.multiprocessors << " multiprocessors\n";
  }
}

}  // namespace restride::cli
