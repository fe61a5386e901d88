#include "cuda/queue.hpp"

#include "cuda/launch.hpp"

namespace restride::detail::gpu {
namespace {

Status check_size(const Workspace& given, int64_t bytes, const char* side) {
  const int64_t given_bytes = given.data != nullptr ? given.bytes : 0;
  if (bytes == 0 || given_bytes >= bytes) return {};
  return fail(StatusCode::invalid_argument,
              "this needs a {} workspace of {} bytes, and has {}; give one with "
              "Stream::with_{}_workspace()",
              {side, bytes, given_bytes, side});
}

}  // namespace

Status check_exists(int gpu) {
  CudaSystem system{};
  const Status found = runtime::query(system);
  if (!found.ok()) return fail(found.code(), "cuda:{} cannot be used: {}", {gpu, found.message()});
  if (gpu >= 0 && gpu < system.device_count) return {};
  return fail(StatusCode::no_device, "there is no cuda:{}; the last GPU is cuda:{}",
              {gpu, system.device_count - 1});
}

Status check_apart(const void* workspace, int64_t bytes, const void* tensor, ByteRange span) {
  const auto distance = static_cast<int64_t>(address_of(workspace) - address_of(tensor));
  if (bytes == 0 || distance >= span.end || distance + bytes <= span.begin) return {};
  return fail(StatusCode::overlap, "the workspace overlaps a tensor; use another buffer");
}

Status properties_of(int gpu, Properties& properties) {
  RESTRIDE_TRY(check_exists(gpu));
  return runtime::count_multiprocessors(gpu, properties.multiprocessors);
}

Queue::~Queue() {
  if (previous_gpu_ >= 0 && previous_gpu_ != gpu_)
    static_cast<void>(runtime::set_current(previous_gpu_));
}

Status Queue::open(int gpu) {
  RESTRIDE_TRY(properties_of(gpu, properties_));
  RESTRIDE_TRY(runtime::get_current(previous_gpu_));
  gpu_ = gpu;
  // Even if it is current already: that gives a new thread its context, which pointers are looked
  // up in.
  return runtime::set_current(gpu);
}

Status Queue::check_reachable(const void* address, const char* what) const {
  bool reachable = false;
  RESTRIDE_TRY(runtime::is_reachable(address, reachable));
  if (reachable) return {};
  return fail(StatusCode::invalid_argument,
              "the {} is said to be on cuda:{}, but is not memory that this GPU can reach",
              {what, gpu_});
}

Status Queue::check_device_workspace(int64_t bytes) const {
  RESTRIDE_TRY(check_size(stream_.on_device, bytes, "device"));
  return bytes == 0 ? Status() : check_reachable(stream_.on_device.data, "device workspace");
}

Status Queue::check_host_workspace(int64_t bytes) const {
  return check_size(stream_.on_host, bytes, "host");
}

template <class ForEachWork>
Status Queue::launch_each(const PlanState& plan, ForEachWork for_each) const {
  Status status;
  for_each([&](const Work& work) {
    status =
        runtime::launch(choose(work, properties_, plan.gpu.preferred_strategy), stream_.handle);
    return status.ok();
  });
  return status;
}

Status Queue::run(const PlanState& plan, const void* src, void* dst) const {
  return launch_each(
      plan, [&](WorkSink sink) { for_each_work(plan, address_of(src), address_of(dst), sink); });
}

Status Queue::fill_padding(const PlanState& plan, void* dst, bool without_tails) const {
  return launch_each(plan, [&](WorkSink sink) {
    for_each_padding_work(plan, address_of(dst), without_tails, sink);
  });
}

}  // namespace restride::detail::gpu
