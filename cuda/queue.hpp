#pragma once

#include "cuda/plan/placed_work.hpp"
#include "cuda/runtime/runtime.hpp"

namespace restride::detail::gpu {

inline Address address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

inline const Byte* advanced(const void* pointer, int64_t bytes) {
  return static_cast<const Byte*>(pointer) + bytes;
}
inline Byte* advanced(void* pointer, int64_t bytes) { return static_cast<Byte*>(pointer) + bytes; }

// Fails with the reason if there is no such GPU.
Status check_exists(int gpu);

// Fails if the part of a workspace that is used meets a tensor's span.
Status check_apart(const void* workspace, int64_t bytes, const void* tensor, ByteRange span);

// One of the caller's streams. Its GPU is the current one from open() until the queue goes.
class Queue {
 public:
  Queue(const StreamState& stream, const LaunchChoices& choices)
      : stream_(stream), choices_(choices) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  Status open(int gpu);

  // Memory of the wrong kind would crash the process, or take the whole CUDA context down.
  Status check_reachable(const void* address, bool on_gpu, const char* what) const;

  // These check the caller's workspaces against what is needed.
  Status check_device_workspace(int64_t bytes) const;
  Status check_host_workspace(int64_t bytes) const;
  const StreamState& stream() const { return stream_; }
  const LaunchChoices& choices() const { return choices_; }
  int multiprocessors() const { return multiprocessors_; }

  // For a conversion whose two sides are on this GPU.
  Status run(const Conversion& conversion, const void* src, void* dst) const;
  // All but the tail.
  Status fill_padding(const Geometry& to, const Fill& padding, Tail tail, void* dst) const;

  // Calls `produce(sink)`, and queues the launches that it hands over until one fails.
  template <class Produce>
  Status launch_each(Produce produce) const {
    Status status;
    produce([&](const Launch& launch) {
      status = runtime::launch(launch, stream_.handle);
      return status.ok();
    });
    return status;
  }

 private:
  template <class Lower>
  Status launch_works(const Conversion& conversion, const void* src, void* dst,
                      Lower lower_into) const;

  const StreamState& stream_;
  const LaunchChoices& choices_;
  int multiprocessors_ = 0;
  int gpu_ = -1;
  bool has_switched_ = false;
};

}  // namespace restride::detail::gpu
