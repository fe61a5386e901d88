// Where a call's work goes: to the pool's threads or to a CUDA stream, and without the GIL.
#pragma once

#include <cstdint>

#include "errors.hpp"
#include "restride/device.hpp"
#include "restride/stream.hpp"
#include "thread_pool.hpp"

namespace restride::python {

// The CPU for -1. It raises BufferError for a GPU, if the package was built without the toolkit.
Device device_of(int gpu);

// Unlike nanobind's class for this, it lets the interpreter exit while a daemon thread converts.
class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() { take_back(state_); }

 private:
  static void take_back(PyThreadState* state);
  PyThreadState* state_;
};

// Calls `run(executor)`, and raises its failure. `stream` is a cudaStream_t, and only for a GPU.
template <class Run>
void run_on(int gpu, int threads, std::uintptr_t stream, Run run) {
  const auto run_without_gil = [&] {
    const ReleasedGil released;
    if (gpu < 0) return run(PoolExecutor(threads));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): frameworks give their streams as integers.
    return run(Stream(reinterpret_cast<CUstream_st*>(stream)));
  };
  require(run_without_gil());
}

}  // namespace restride::python
