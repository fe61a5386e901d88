// Makes another GPU current for a while.
//
// cudaSetDevice() cannot do that without a trace. To switch back it would have to select the GPU
// that was current before, and selecting a GPU creates its context, with hundreds of megabytes. A
// new thread's current GPU is cuda:0, whether or not the program ever uses that one. The driver's
// stack of contexts has no such effect, and also keeps a context that the caller made.
#include <cuda.h>

#include <atomic>

#include "cuda/runtime/errors.hpp"
#include "cuda/runtime/runtime.hpp"

namespace restride::detail::gpu::runtime {
namespace {

// The runtime finds the driver's functions, so that programs need not link the driver, and still
// start where there is none.
template <class Function>
Function* find_in_driver(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  const cudaError_t error =
      cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr);
#else
  const cudaError_t error = cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr);
#endif
  return status_of(error, "").ok() ? reinterpret_cast<Function*>(function) : nullptr;
}

#define RESTRIDE_FIND(function) find_in_driver<decltype(function)>(#function)

struct Driver {
  bool is_whole() const {
    return get_device != nullptr && retain != nullptr && release != nullptr && push != nullptr &&
           pop != nullptr;
  }

  CUresult (*get_device)(CUdevice*, int) = RESTRIDE_FIND(cuDeviceGet);
  CUresult (*retain)(CUcontext*, CUdevice) = RESTRIDE_FIND(cuDevicePrimaryCtxRetain);
  CUresult (*release)(CUdevice) = RESTRIDE_FIND(cuDevicePrimaryCtxRelease);
  CUresult (*push)(CUcontext) = RESTRIDE_FIND(cuCtxPushCurrent);
  CUresult (*pop)(CUcontext*) = RESTRIDE_FIND(cuCtxPopCurrent);
};

const Driver& driver() {
  static const Driver found;
  return found;
}

Status status_of_driver(CUresult result) {
  if (result == CUDA_SUCCESS) return {};
  return fail(StatusCode::device_error, "CUDA failed to select the GPU: the driver's error {}",
              {int64_t{result}});
}

// Retaining also revives a context after cudaDeviceReset(), so every run does it. The first one's
// hold is kept for good, since kernels may still be queued in the context, and the others let go.
Status find_primary_context(int gpu, CUcontext& context) {
  static std::atomic<bool> is_held[max_remembered_gpus];
  CUdevice device = 0;
  RESTRIDE_TRY(status_of_driver(driver().get_device(&device, gpu)));
  RESTRIDE_TRY(status_of_driver(driver().retain(&context, device)));
  const bool was_held = gpu < max_remembered_gpus && is_held[gpu].exchange(true);
  return was_held ? status_of_driver(driver().release(device)) : Status();
}

}  // namespace

Status get_current(int& gpu) { return status_of(cudaGetDevice(&gpu), "name the current GPU"); }

Status push_current(int gpu) {
  if (!driver().is_whole()) return status_of_driver(CUDA_ERROR_NOT_FOUND);
  CUcontext context = nullptr;
  RESTRIDE_TRY(find_primary_context(gpu, context));
  return status_of_driver(driver().push(context));
}

void pop_current() {
  CUcontext popped = nullptr;
  static_cast<void>(driver().pop(&popped));
}

}  // namespace restride::detail::gpu::runtime
