// What this machine has of CUDA. Link restride::cuda for these.
#pragma once

#include "restride/device.hpp"
#include "restride/status.hpp"
#include "restride/stream.hpp"

namespace restride {

/// Versions are as CUDA gives them: 13000 is 13.0. Without a driver, its version is 0.
struct CudaSystem {
  int device_count;
  int driver_version;
  int runtime_version;
};

struct CudaDevice {
  char name[256];
  int64_t memory_bytes;
  int64_t l2_bytes;
  int compute_capability;  ///< 90 is 9.0.
  int multiprocessors;
};

/// Fails with StatusCode::no_device, and the reason, if no GPU can be used. `system` is filled in
/// all the same.
RESTRIDE_EXPORT Status query_cuda(CudaSystem& system);

RESTRIDE_EXPORT Status query_cuda(int index, CudaDevice& device);

/// cudaMalloc(), cudaFree() and cudaStreamSynchronize(), for a program that does not use CUDA's own
/// headers. They leave the current GPU as it is.
RESTRIDE_EXPORT Status allocate_cuda(Device device, int64_t bytes, void*& memory);
RESTRIDE_EXPORT void free_cuda(void* memory);
RESTRIDE_EXPORT Status wait_for_cuda(Device device, const Stream& stream = Stream());

}  // namespace restride
