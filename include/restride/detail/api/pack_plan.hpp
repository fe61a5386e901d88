// The definitions for restride/pack_plan.hpp.
#pragma once

#include "restride/detail/api/frame_request.hpp"
#include "restride/pack_plan.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

inline Status size_workspace(const Frame& largest, PackPlan& plan) {
  auto& state = Access::state(plan);
  const DefaultFloatEnvironment environment;
  RESTRIDE_TRY(check_packing(state.batch, state.packing));
  if (state.threads < 1) {
    return fail(StatusCode::invalid_argument, "a plan needs at least 1 thread, not {}",
                {state.threads});
  }
  const Target batch{geometry_of(state.batch), zero_padding, state.packing};
  RESTRIDE_TRY(check_frame_for(largest, batch, state.batch.device(), Lifetime::plan));
  if (state.batch.device() != Device::cpu()) return {};
  const int64_t bytes = saturating_product(share_bytes_for(largest, batch), state.threads);
  if (bytes >= max_bytes) return fail(StatusCode::overflow, "the workspace would be too large");
  state.workspace_bytes = bytes + Arena::alignment;
  return {};
}

inline LentMemory memory_of(const PackPlan& plan) {
  const auto& state = Access::state(plan);
  return share_out(state.workspace, state.workspace_bytes, state.threads);
}

inline Status check_workspace(const PackPlan& plan, const void* workspace, int64_t bytes) {
  RESTRIDE_TRY(plan.status());
  const int64_t given_bytes = workspace != nullptr ? bytes : 0;
  if (given_bytes >= plan.workspace_bytes()) return {};
  return fail(StatusCode::invalid_argument,
              "the plan needs a workspace of {} bytes, and has {}; give one with lend()",
              {plan.workspace_bytes(), given_bytes});
}

inline Status run_pack_plan(const PackPlan& plan, const FrameList& frames, void* dst,
                            const Executor* executor, Mapping* mappings) {
  const auto& state = Access::state(plan);
  RESTRIDE_TRY(check_workspace(plan, state.workspace, state.workspace_bytes));
  return pack_request(
      {frames, View(dst, state.batch), state.packing, executor, mappings, memory_of(plan)});
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API PackPlan::PackPlan(const Frame& largest, const Layout& batch, const Packing& packing,
                                int threads)
    : state_{{}, batch, packing, threads, 0, nullptr} {
  state_.status = detail::size_workspace(largest, *this);
}

RESTRIDE_API Status PackPlan::lend(void* workspace, int64_t bytes) {
  RESTRIDE_TRY(detail::check_workspace(*this, workspace, bytes));
  if (state_.workspace_bytes == 0) return {};
  state_.workspace = workspace;
  detail::forget_tables(detail::memory_of(*this));
  return {};
}

RESTRIDE_API Status PackPlan::run(const Frame* frames, int64_t count, void* dst,
                                  Mapping* mappings) {
  return detail::run_pack_plan(*this, detail::frames_of(frames, count), dst, nullptr, mappings);
}

RESTRIDE_API Status PackPlan::run(const Frame* frames, int64_t count, void* dst,
                                  const Executor& executor, Mapping* mappings) {
  return detail::run_pack_plan(*this, detail::frames_of(frames, count), dst, &executor, mappings);
}

}  // namespace restride
