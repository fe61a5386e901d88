// The entry points of restride::cuda.
#include "restride/detail/lower/backend.hpp"

#include "cuda/describe.hpp"
#include "cuda/pack.hpp"
#include "cuda/transfer.hpp"
#include "restride/detail/base/float_environment.hpp"
#include "restride/restride.h"

namespace restride {
namespace detail::gpu {
namespace {

// The kernels depend on the pointers' alignment, so they are chosen anew on each run.
Status finish_plan(PlanState& plan) {
  plan.src_span = exact_span_of(plan.from);
  plan.dst_span = exact_span_of(plan.to);
  if (plan.gpu.src == plan.gpu.dst) return {};
  if (plan.gpu.src >= 0 && plan.gpu.dst >= 0) {
    return fail(StatusCode::unsupported,
                "the source is on cuda:{} and the destination on cuda:{}; convert on one, and copy "
                "with cudaMemcpyPeerAsync()",
                {plan.gpu.src, plan.gpu.dst});
  }
  const Transfer transfer(plan);
  plan.gpu.device_workspace_bytes = transfer.device_workspace_bytes();
  plan.gpu.host_workspace_bytes = transfer.host_workspace_bytes();
  return transfer.status();
}

Status run(const PlanState& plan, const void* src, void* dst, const StreamState& stream) {
  if (plan.is_empty) return {};
  Queue queue(stream);
  RESTRIDE_TRY(queue.open(plan.gpu.src >= 0 ? plan.gpu.src : plan.gpu.dst));
  RESTRIDE_TRY(
      queue.check_reachable(advanced(src, plan.src_span.begin), plan.gpu.src >= 0, "source"));
  RESTRIDE_TRY(
      queue.check_reachable(advanced(dst, plan.dst_span.begin), plan.gpu.dst >= 0, "destination"));
  const DefaultFloatEnvironment environment;  // A transform's constants are worked out on the CPU.
  return plan.gpu.src == plan.gpu.dst ? queue.run(plan, src, dst)
                                      : Transfer(plan).run(queue, src, dst);
}

constexpr Backend backend{finish_plan, run, describe, pack};

}  // namespace
}  // namespace detail::gpu

Device Device::cuda(int index) { return {Kind::cuda, index, &detail::gpu::backend}; }

Status query_cuda(CudaSystem& system) { return detail::gpu::runtime::query(system); }

Status query_cuda(int index, CudaDevice& device) {
  RESTRIDE_TRY(detail::gpu::check_exists(index));
  return detail::gpu::runtime::query(index, device);
}

}  // namespace restride

restride_device restride_cuda_device(int32_t index) {
  return {&restride::detail::gpu::backend, index};
}
