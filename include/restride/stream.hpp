#pragma once

#include "restride/detail/base/integers.hpp"
#include "restride/executor.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): what a cudaStream_t points to.

namespace restride {
namespace detail {

struct Workspace {
  void* data;
  int64_t bytes;
};

struct StreamState {
  CUstream_st* handle;
  Workspace on_device;
  Workspace on_host;
};

}  // namespace detail

/// The executor for plans that involve a GPU: one of the caller's CUDA streams. A run returns once
/// its work is queued, so its buffers must live, and its result is not there, until the stream has
/// reached it. A transfer that needs a host workspace also waits for the stream.
///
/// A null handle is CUDA's legacy default stream, whatever flags your own files are compiled with.
/// Pass cudaStreamPerThread for the calling thread's.
class Stream final : public Executor {
 public:
  RESTRIDE_PER_ISA explicit Stream(CUstream_st* handle = nullptr)
      : state_{handle, {nullptr, 0}, {nullptr, 0}} {}

  /// Lends memory to a conversion between the CPU and a GPU; the plan says how much it needs. Runs
  /// on one stream can share a workspace. Align it to 16 bytes for full speed.
  [[nodiscard]] RESTRIDE_PER_ISA Stream with_device_workspace(void* data, int64_t bytes) const {
    Stream result = *this;
    result.state_.on_device = {data, bytes};
    return result;
  }

  /// The same in the CPU's memory, which is best pinned.
  [[nodiscard]] RESTRIDE_PER_ISA Stream with_host_workspace(void* data, int64_t bytes) const {
    Stream result = *this;
    result.state_.on_host = {data, bytes};
    return result;
  }

  int threads() const override { return 1; }
  void parallel_for(int parts, Task task) const override {
    for (int part = 0; part < parts; ++part) task(part);
  }

 private:
  friend struct detail::Access;
  const detail::StreamState* stream() const override { return &state_; }

  detail::StreamState state_;
};

}  // namespace restride
