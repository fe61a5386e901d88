#include "running.hpp"

#include <chrono>
#include <thread>

#include "bindings.hpp"
#include "restride/cuda.hpp"

namespace restride::python {
namespace {

#ifdef RESTRIDE_CUDA

constexpr bool has_cuda = true;

Device cuda_device(int gpu) { return Device::cuda(gpu); }

void wait_for_stream(int gpu, std::uintptr_t stream) {
  run_on(gpu, 1, stream, [&](const Executor& executor) {
    return wait_for_cuda(cuda_device(gpu), static_cast<const Stream&>(executor));
  });
}

#else

constexpr bool has_cuda = false;

Device cuda_device(int /*gpu*/) {
  throw nb::buffer_error(
      "the array is on a GPU, but restride was built without the CUDA toolkit; install it from "
      "source where nvcc is on the PATH");
}

void wait_for_stream(int gpu, std::uintptr_t /*stream*/) { cuda_device(gpu); }

#endif

}  // namespace

Device device_of(int gpu) { return gpu < 0 ? Device::cpu() : cuda_device(gpu); }

// Before 3.14, an interpreter that is exiting ends any thread that asks for the GIL, by unwinding
// its stack. That would abort the process at the first destructor. So the unwinding is stopped
// here, and the thread sleeps until the process ends, as it does in later versions.
void ReleasedGil::take_back(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

void bind_running(nb::module_& module) {
  module.attr("has_cuda") = has_cuda;
  module.def("wait_for_stream", &wait_for_stream);
  module.def("count_usable_cpus", &count_usable_cpus);
}

}  // namespace restride::python
