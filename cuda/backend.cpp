#include "cuda/backend.hpp"

#include <algorithm>

#include "cuda/describe.hpp"
#include "cuda/many.hpp"
#include "cuda/pack.hpp"
#include "cuda/plan/nests.hpp"
#include "cuda/plan/strategies.hpp"
#include "cuda/transfer.hpp"
#include "restride/detail/base/float_environment.hpp"
#include "restride/detail/lower/nests/check.hpp"
#include "restride/restride.h"

namespace restride {
namespace detail::gpu {
namespace {

constexpr GpuBackend usual_backend({});

// What a plan keeps. The kernels depend on the pointers' alignment, so each run chooses them anew.
struct Route {
  bool crosses_bus() const { return settings.from != settings.to; }
  int gpu() const { return (settings.to != Device::cpu() ? settings.to : settings.from).index(); }

  Settings settings;
  Spans spans;
  Transfer transfer;  // If it crosses the bus.
};

Status find_route(const Conversion& conversion, const Settings& settings, Route& route) {
  route.settings = settings;
  route.spans = {exact_span_of(conversion.from), exact_span_of(conversion.to)};
  if (!route.crosses_bus()) return {};
  if (settings.from != Device::cpu() && settings.to != Device::cpu()) {
    return fail(StatusCode::unsupported,
                "the source is on cuda:{} and the destination on cuda:{}; convert on one, and copy "
                "with cudaMemcpyPeerAsync()",
                {settings.from.index(), settings.to.index()});
  }
  route.transfer.choose(conversion, route.spans, settings.from == Device::cpu());
  return {};
}

const StreamState& stream_of(const Call& call) {
  static constexpr StreamState default_stream{};
  const StreamState* given = call.executor != nullptr ? Access::stream(*call.executor) : nullptr;
  return given != nullptr ? *given : default_stream;
}

Status check_pair(const Conversion& conversion, const Route& route, const Queue& queue,
                  const void* src, void* dst) {
  RESTRIDE_TRY(queue.check_reachable(advanced(src, route.spans.src.begin),
                                     route.settings.from != Device::cpu(), "source"));
  RESTRIDE_TRY(queue.check_reachable(advanced(dst, route.spans.dst.begin),
                                     route.settings.to != Device::cpu(), "destination"));
  return check_nests_aligned(conversion, address_of(src), address_of(dst));
}

Status check_constants(const Recipe* recipe, const Queue& queue) {
  for (const Operand constants : {of_factors, of_shifts}) {
    if (recipe == nullptr || !tensor_of(recipe->spec, constants).is_set) continue;
    const ConstantTensor& tensor = tensor_of(recipe->spec, constants);
    RESTRIDE_TRY(queue.check_reachable(
        advanced(tensor.data, byte_span_of(tensor).begin), true,
        constants == of_factors ? "view of the scales" : "view of the zero points"));
  }
  return {};
}

// A GPU needs no more than one thread to queue its work, so that falls to the first part.
Status run_route(const Conversion& conversion, const Route& route, const LaunchChoices& choices,
                 const Call& call, const RunOnCpu& run_on_cpu) {
  if (element_count(conversion.to) == 0 || call.part.index != 0) return {};
  Queue queue(stream_of(call), choices);
  RESTRIDE_TRY(queue.open(route.gpu()));
  RESTRIDE_TRY(check_pair(conversion, route, queue, call.src, call.dst));
  RESTRIDE_TRY(check_constants(conversion.recipe, queue));
  const DefaultFloatEnvironment environment;  // A transform's constants are worked out on the CPU.
  if (!route.crosses_bus()) return queue.run(conversion, call.src, call.dst);
  return route.transfer.run(conversion, queue, call, run_on_cpu);
}

template <class AnyBatch>
Status pack_on_stream(const AnyBatch& batch, const Settings& settings, const LaunchChoices& choices,
                      const Call& call) {
  if (element_count(batch.to) == 0) return {};
  Queue queue(stream_of(call), choices);
  RESTRIDE_TRY(queue.open(settings.to.index()));
  return queue_packing(batch, call.dst, queue);
}

}  // namespace

const GpuBackend& backend_preferring(std::string_view strategy) {
  static constexpr GpuBackend backends[] = {
      GpuBackend({strategy_names[0]}), GpuBackend({strategy_names[1]}),
      GpuBackend({strategy_names[2]}), GpuBackend({strategy_names[3]}),
      GpuBackend({strategy_names[4]})};
  static_assert(std::size(backends) == std::size(strategy_names));
  return backends[std::find(std::begin(strategy_names), std::end(strategy_names), strategy) -
                  strategy_names];
}

Device GpuBackend::device(int index) const {
  Device result = Device::cpu();
  Access::state(result) = {Device::Kind::cuda, index, this};
  return result;
}

Status GpuBackend::prepare(const Conversion& conversion, const Settings& settings,
                           Prepared& prepared) const {
  auto& route = prepared.for_gpu.make<Route>();
  RESTRIDE_TRY(find_route(conversion, settings, route));
  if (!route.crosses_bus()) return {};
  const Transfer& transfer = route.transfer;
  if (transfer.has_leg(Where::cpu))
    RESTRIDE_TRY(settings.cpu->prepare(transfer.leg(Where::cpu, conversion).conversion(), settings,
                                       prepared));
  prepared.max_parts = 1;
  prepared.device_workspace_bytes = transfer.workspace_bytes(Where::gpu);
  prepared.host_workspace_bytes = transfer.workspace_bytes(Where::cpu);
  return {};
}

Status GpuBackend::run(const Conversion& conversion, const Prepared& prepared,
                       const Call& call) const {
  const auto& route = prepared.for_gpu.as<Route>();
  return run_route(conversion, route, choices_, call, {route.settings, &prepared});
}

Status GpuBackend::run_once(const Conversion& conversion, const Settings& settings,
                            const Call& call) const {
  Route route;
  RESTRIDE_TRY(find_route(conversion, settings, route));
  return run_route(conversion, route, choices_, call, {settings, nullptr});
}

Status GpuBackend::run_many(const Conversion& conversion, const Prepared& prepared,
                            const BufferLists& buffers, const Executor* executor) const {
  const auto& route = prepared.for_gpu.as<Route>();
  if (route.crosses_bus()) {
    return fail(
        StatusCode::unsupported,
        "run_many() stays on one device; between the CPU and a GPU, call run() for each pair");
  }
  if (element_count(conversion.to) == 0) return {};
  Queue queue(stream_of({nullptr, nullptr, executor, whole_run}), choices_);
  RESTRIDE_TRY(queue.open(route.gpu()));
  for (int64_t i = 0; i < buffers.count; ++i) {
    const Status checked =
        check_pair(conversion, route, queue, buffers.sources[i], buffers.destinations[i]);
    if (!checked.ok()) return fail(checked.code(), "pair {}: {}", {i, checked.message()});
  }
  RESTRIDE_TRY(check_constants(conversion.recipe, queue));
  const DefaultFloatEnvironment environment;
  return queue_many(conversion, buffers, queue);
}

Status GpuBackend::pack(const Batch& batch, const Settings& settings, const Call& call) const {
  return pack_on_stream(batch, settings, choices_, call);
}

Status GpuBackend::pack_frames(const FrameBatch& batch, const Settings& settings,
                               const Call& call) const {
  return pack_on_stream(batch, settings, choices_, call);
}

const char* GpuBackend::describe(const Conversion& conversion, const Prepared& prepared,
                                 std::string* out) const {
  const auto& route = prepared.for_gpu.as<Route>();
  if (!route.crosses_bus()) return describe_launches(conversion, route.gpu(), choices_, out);
  const Transfer& transfer = route.transfer;
  const char* strategy = element_count(conversion.to) == 0 ? "none" : "transfer";
  if (out != nullptr) transfer.describe(*out);
  if (transfer.has_leg(Where::cpu)) {
    if (out != nullptr) out->append("on the CPU, ");
    strategy = route.settings.cpu->describe(transfer.leg(Where::cpu, conversion).conversion(),
                                            prepared, out);
  }
  if (!transfer.has_leg(Where::gpu)) return strategy;
  return describe_launches(transfer.leg(Where::gpu, conversion).conversion(), route.gpu(), choices_,
                           out);
}

}  // namespace detail::gpu

Device Device::cuda(int index) { return detail::gpu::usual_backend.device(index); }

}  // namespace restride

restride_device restride_cuda_device(int32_t index) {
  const restride::detail::DeviceBackend* backend = &restride::detail::gpu::usual_backend;
  return {backend, index};
}
