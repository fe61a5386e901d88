#include "cuda/queue.hpp"

#include "cuda/plan/nests.hpp"
#include "cuda/plan/strategies.hpp"
#include "restride/detail/lower/backend.hpp"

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

Queue::~Queue() {
  if (has_switched_) runtime::pop_current();
}

// Selecting a GPU that is current already would hide a context of the caller's own making.
Status Queue::open(int gpu) {
  int current = 0;
  gpu_ = gpu;
  if (const Status counted = runtime::count_multiprocessors(gpu, multiprocessors_); !counted.ok()) {
    RESTRIDE_TRY(check_exists(gpu));
    return counted;
  }
  RESTRIDE_TRY(runtime::get_current(current));
  if (current == gpu) return {};
  RESTRIDE_TRY(runtime::push_current(gpu));
  has_switched_ = true;
  return {};
}

Status Queue::check_reachable(const void* address, bool on_gpu, const char* what) const {
  runtime::Reach reach{};
  const Status found = runtime::find_reach(address, gpu_, reach);
  if (found.ok() && (on_gpu ? reach.by_gpu : reach.by_cpu)) return {};
  // Memory that a graph allocates does not exist until the graph runs.
  bool is_capturing = false;
  RESTRIDE_TRY(runtime::is_capturing(stream_.handle, is_capturing));
  if (is_capturing) return {};
  RESTRIDE_TRY(found);
  return fail(StatusCode::invalid_argument,
              "the {} is said to be on {}, but is not memory that can be reached from there",
              {what, text_of(on_gpu ? Device::cuda(gpu_) : Device::cpu())});
}

Status Queue::check_device_workspace(int64_t bytes) const {
  RESTRIDE_TRY(check_size(stream_.on_device, bytes, "device"));
  return bytes == 0 ? Status() : check_reachable(stream_.on_device.data, true, "device workspace");
}

Status Queue::check_host_workspace(int64_t bytes) const {
  if (bytes == 0) return {};
  bool is_capturing = false;
  RESTRIDE_TRY(runtime::is_capturing(stream_.handle, is_capturing));
  if (is_capturing)
    return fail(StatusCode::unsupported,
                "the CPU has a part in this conversion, so a graph cannot capture it");
  RESTRIDE_TRY(check_size(stream_.on_host, bytes, "host"));
  return check_reachable(stream_.on_host.data, false, "host workspace");
}

template <class Lower>
Status Queue::launch_works(const Conversion& conversion, const void* src, void* dst,
                           Lower lower_into) const {
  return launch_each([&](Sink<Launch> sink) {
    const auto launch_work = [&](const PlacedWork& work) {
      Launch launch;
      choose(work, choices_.preferred_strategy, launch);
      return sink(launch);
    };
    lower_into(WorkPlacer(conversion, address_of(src), address_of(dst), choices_, launch_work),
               sink);
  });
}

Status Queue::run(const Conversion& conversion, const void* src, void* dst) const {
  return launch_works(conversion, src, dst, [&](Sink<Work> works, Sink<Launch> launches) {
    lower_with_nests(conversion, works, [&](const Nest& nest) {
      return launch_nest(conversion, nest, address_of(src), address_of(dst), choices_, launches);
    });
  });
}

Status Queue::fill_padding(const Geometry& to, const Fill& padding, Tail tail, void* dst) const {
  if (!padding.is_written) return {};
  return launch_works({to, to, padding, nullptr}, nullptr, dst,
                      [&](Sink<Work> sink, Sink<Launch> /*launches*/) {
                        lower_padding(to, tail, whole_run, sink);
                      });
}

}  // namespace restride::detail::gpu
