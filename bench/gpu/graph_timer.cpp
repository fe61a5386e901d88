#include "gpu/graph_timer.hpp"

#include <restride/detail/base/integers.hpp>

#include "gpu/capture.hpp"

namespace restride::bench {

Rotation::Rotation(std::int64_t bytes, std::int64_t l2_bytes, Memory memory)
    : pitch_bytes_(detail::round_up(bytes, 256)),
      count_(detail::clamp(detail::divide_up(2 * l2_bytes, pitch_bytes_), 2, 1024)) {
  const std::size_t all_bytes = detail::to_size(pitch_bytes_ * count_);
  void* made = nullptr;
  require_cuda(memory == Memory::device ? cudaMalloc(&made, all_bytes)
                                        : cudaMallocHost(&made, all_bytes));
  memory_.reset(made, memory == Memory::device ? cudaFree : cudaFreeHost);
}

GraphTimer::GraphTimer(const GpuRoute& route, const Rotation& src, const Rotation& dst)
    : calls_(detail::round_up(10, src.count())) {
  route(src[0], dst[0]);  // Loads its kernels.
  cudaGraph_t captured = capture_graph(bench_stream(), [&] {
    for (std::int64_t i = 0; i < calls_; ++i) route(src[i], dst[i]);
  });
  cudaGraphExec_t graph = nullptr;
  require_cuda(cudaGraphInstantiate(&graph, captured, 0));
  graph_.reset(graph, cudaGraphExecDestroy);
  require_cuda(cudaGraphDestroy(captured));
}

double GraphTimer::seconds_per_call() const {
  cudaEvent_t events[2] = {};
  for (cudaEvent_t& event : events) require_cuda(cudaEventCreate(&event));
  // The first replay keeps the GPU busy while the second, which is timed, is queued.
  for (cudaEvent_t event : events) {
    require_cuda(cudaGraphLaunch(graph_.get(), bench_stream()));
    require_cuda(cudaEventRecord(event, bench_stream()));
  }
  require_cuda(cudaEventSynchronize(events[1]));
  float milliseconds = 0;
  require_cuda(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
  for (cudaEvent_t event : events) require_cuda(cudaEventDestroy(event));
  return milliseconds / 1e3 / static_cast<double>(calls_);
}

}  // namespace restride::bench
