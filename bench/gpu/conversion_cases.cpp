#include <algorithm>

#include "cli/workers.hpp"
#include "cuda/backend.hpp"
#include "cuda/plan/strategies.hpp"
#include "gpu/cases.hpp"
#include "gpu/peers.hpp"

namespace restride::bench {
namespace {

// With the first axis lengthened until the tensor is large.
std::optional<Workload> grown(Workload workload) {
  const int64_t times = detail::divide_up(large_bytes, larger_side_bytes(workload));
  if (times == 1 || workload.from_format.empty()) return {};
  IntList extents;
  for (const int64_t extent : workload.from.extents())
    extents.push_back(extents.size() == 0 ? extent * times : extent);
  workload.name += "_large";
  workload.from = Layout(workload.from.dtype(), workload.from_format, extents);
  workload.to = workload.from.as(workload.to_format, workload.to.dtype());
  return workload;
}

Plan plan_on_gpu(Workload workload, Device device = Device::cuda()) {
  workload.from = workload.from.on(device);
  workload.to = workload.to.on(device);
  return workload.plan();
}

GpuRoute route_of(const Plan& plan) {
  return [plan](const void* src, void* dst) {
    cli::require(plan.run(src, dst, Stream(bench_stream())));
  };
}

// restride's own choice, each other strategy that fits, and the peers.
GpuRoutes routes_for(const Workload& workload) {
  const Plan chosen = plan_on_gpu(workload);
  GpuRoutes routes{{"restride", route_of(chosen)}, {"reference", reference_route(workload)}};
  for (const std::string_view strategy : detail::gpu::strategy_names) {
    const Plan other = plan_on_gpu(workload, detail::gpu::backend_preferring(strategy).device(0));
    if (strategy != chosen.strategy() && strategy == other.strategy())
      routes[strategy.data()] = route_of(other);
  }
  if ([[maybe_unused]] const auto permutation = as_permutation(workload)) {
#ifdef RESTRIDE_BENCH_CUDNN
    routes["cuDNN"] = cudnn_route(*permutation, workload.from.dtype());
#endif
#ifdef RESTRIDE_BENCH_CUTENSOR
    routes["cuTENSOR"] = cutensor_route(*permutation, workload.from.dtype());
#endif
  }
  return routes;
}

GpuCase case_of(const Workload& workload) {
  return {workload, plan_on_gpu(workload).strategy(), false,
          [workload](const void* src, void* dst) {
            cli::run_in_parallel(workload.plan(), src, dst, cli::available_cores());
          },
          [workload] { return routes_for(workload); }};
}

}  // namespace

int64_t larger_side_bytes(const Workload& workload) {
  return std::max(workload.from.size_bytes(), workload.to.size_bytes());
}

std::vector<GpuCase> conversion_cases() {
  std::vector<GpuCase> cases;
  for (const char* path : {default_workloads, RESTRIDE_BENCH_GPU_WORKLOADS}) {
    for (const Workload& workload : load_workloads(path)) {
      cases.push_back(case_of(workload));
      if (const std::optional<Workload> large = grown(workload)) cases.push_back(case_of(*large));
    }
  }
  return cases;
}

}  // namespace restride::bench
