// Queues a Launch. Every kernel is instantiated here.
#include "cuda/kernels/launch.hpp"
#include "cuda/runtime/errors.hpp"
#include "cuda/runtime/runtime.hpp"

// A grid constant can be indexed where it is; any other parameter would be copied for each thread.
// GPUs before sm_70 lack it, and a parent project may still compile for them.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define RESTRIDE_GRID_CONSTANT
#else
#define RESTRIDE_GRID_CONSTANT __grid_constant__
#endif

namespace restride::detail::gpu {
namespace {

// Left to itself, ptxas spills a few registers of the kernels that work in f64 to fit one more
// block on a multiprocessor. 0 leaves the choice to it.
template <class Table>
constexpr int least_resident_blocks = 0;
template <Index Capacity>
constexpr int least_resident_blocks<CastTable<double, Capacity>> = 2;
// So do the kernels for frames, which work out their weights in f64.
template <class Job, class Table>
constexpr int least_blocks_of = std::is_same_v<Job, FramesJob> ? 2 : least_resident_blocks<Table>;

template <class Kernel, class Job, class Table>
__global__ void __launch_bounds__(Kernel::most_threads, (least_blocks_of<Job, Table>))
    run_kernel(const RESTRIDE_GRID_CONSTANT Job job, const RESTRIDE_GRID_CONSTANT Table table) {
  Kernel::run(job, table);
}

template <class Kernel, class Job, class Table>
cudaError_t queue(const Grid& grid, const Job& job, const Table& table, cudaStream_t stream) {
  void* parameters[] = {const_cast<Job*>(&job), const_cast<Table*>(&table)};
  void (*const kernel)(Job, Table) = run_kernel<Kernel, Job, Table>;
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid.blocks, grid.threads,
                          parameters, grid.shared_bytes, stream);
}

Status explain_missing_image(const Status& failure) {
  int gpu = 0;
  CudaDevice device{};
  if (!runtime::get_current(gpu).ok() || !runtime::query(gpu, device).ok()) return failure;
  return fail(StatusCode::device_error,
              "restride::cuda was built without kernels that cuda:{} can run; build it with {} "
              "in CMAKE_CUDA_ARCHITECTURES",
              {gpu, device.compute_capability});
}

}  // namespace

Status runtime::launch(const Launch& launch, CUstream_st* stream) {
  cudaError_t error = cudaSuccess;
  with_parameters(launch, [&](auto kernel, const auto& job, const auto& table) {
    error = queue<decltype(kernel)>(launch.grid, job, table, stream);
  });
  // The second is PTX that is too new for the driver to compile.
  const bool lacks_image =
      error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion;
  const Status status = status_of(error, "launch a kernel");
  return lacks_image ? explain_missing_image(status) : status;
}

}  // namespace restride::detail::gpu
