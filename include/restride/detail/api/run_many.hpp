// The definitions of Plan::run_many().
#pragma once

#include "restride/detail/api/checks.hpp"
#include "restride/detail/cpu/run_many.hpp"
#include "restride/plan.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

inline Status run_many(const PlanState& plan, const BufferLists& buffers,
                       const Executor* executor) {
  if (!plan.status.ok()) return plan.status;
  if (buffers.count < 0)
    return fail(StatusCode::invalid_argument, "the count of buffers is {}", {buffers.count});
  if (buffers.count == 0) return {};
  if (buffers.sources == nullptr || buffers.destinations == nullptr)
    return fail(StatusCode::invalid_argument, "a list of buffers is null");
  const Conversion conversion = plan.conversion();
  for (int64_t i = 0; i < buffers.count; ++i) {
    const Status checked =
        check_pointers(conversion, plan.src_span, plan.dst_span,
                       {buffers.sources[i], buffers.destinations[i], nullptr, whole_run});
    if (!checked.ok()) return fail(checked.code(), "pair {}: {}", {i, checked.message()});
  }
  if (plan.backend == plan.checked.settings.cpu)
    return run_many_on_cpu(conversion, *plan.backend, plan.prepared, buffers, executor);
  return static_cast<const DeviceBackend*>(plan.backend)
      ->run_many(conversion, plan.prepared, buffers, executor);
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Status Plan::run_many(const void* const* sources, void* const* destinations,
                                   int64_t count) const {
  return detail::run_many(state_, {sources, destinations, count}, nullptr);
}

RESTRIDE_API Status Plan::run_many(const void* const* sources, void* const* destinations,
                                   int64_t count, const Executor& executor) const {
  return detail::run_many(state_, {sources, destinations, count}, &executor);
}

}  // namespace restride
