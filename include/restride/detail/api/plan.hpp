// The definitions for restride/plan.hpp: making and running plans.
#pragma once

#include "restride/detail/api/cpu.hpp"
#include "restride/detail/cpu/steps.hpp"
#include "restride/detail/lower/backend.hpp"
#include "restride/detail/lower/match.hpp"
#include "restride/detail/lower/overlap.hpp"
#include "restride/detail/tuning/key.hpp"

namespace restride {
namespace detail {

inline namespace RESTRIDE_ISA {

inline void start_plan(PlanState& plan) {
  plan.backend = nullptr;
  plan.gpu = {-1, -1, 0, 0, int64_t{1} << 30, nullptr};
  plan.tier = Tier::portable;
  plan.is_measured = false;
  plan.max_parts = 1;
  plan.stores_all_steps = true;
  plan.run_transformed = nullptr;
  plan.describe_transformed = nullptr;
}

inline Status set_padding(PlanState& plan, const Padding& padding) {
  const auto& given = Access::state(padding);
  if (given.has_value && given.dtype != plan.to.dtype) {
    return fail(StatusCode::mismatch, "the padding value is {}, but the destination is {}",
                {text_of(given.dtype), text_of(plan.to.dtype)});
  }
  plan.fills_padding = given.is_written;
  plan.fill_unit_bytes = given.dtype.bytes;
  std::memset(plan.fill, 0, sizeof plan.fill);
  for (int64_t i = 0; given.has_value && i < max_tail_bytes; i += given.dtype.bytes) {
    std::memcpy(plan.fill + i, given.bytes, to_size(given.dtype.bytes));
  }
  return {};
}

inline Conditions conditions_for(int64_t src_bytes, int64_t dst_bytes, Stores stores) {
  const CacheSizes caches = cache_sizes();
  const Streaming streaming = stores == Stores::automatic   ? streaming_for(dst_bytes, caches)
                              : stores == Stores::streaming ? Streaming::all
                                                            : Streaming::none;
  const int64_t bytes = src_bytes + dst_bytes;
  // A little more than L2 still mostly hits.
  const bool beyond_l2 = bytes > caches.l2_bytes + caches.l2_bytes / 4;
  return {caches.l1_bytes, beyond_l2, is_far_beyond_l2(bytes, caches),
          streaming,       nullptr,   Search::full};
}

inline Status take_layouts(PlanState& plan, const Layout& from, const Layout& to) {
  RESTRIDE_TRY(check_side(from, "source"));
  RESTRIDE_TRY(check_side(to, "destination"));
  plan.from = geometry_of(from);
  plan.to = geometry_of(to);
  for (const Device device : {from.device(), to.device()}) {
    if (device.index() < 0)
      return fail(StatusCode::invalid_argument, "there is no {}; GPUs count from 0",
                  {text_of(device)});
    if (device != Device::cpu()) plan.backend = backend_of(device);
  }
  plan.gpu.src = from.device() == Device::cpu() ? -1 : from.device().index();
  plan.gpu.dst = to.device() == Device::cpu() ? -1 : to.device().index();
  return {};
}

// What plans with and without a transform have in common, once their layouts are known to match.
inline Status apply_options(PlanState& plan, const Options& options) {
  RESTRIDE_TRY(check_distinct(plan.to));
  RESTRIDE_TRY(set_padding(plan, options.padding));
  RESTRIDE_TRY(choose_tier(options.max_tier, plan.tier));
  const int64_t dst_bytes = payload_bytes(plan.to);
  plan.is_empty = dst_bytes == 0;
  plan.src_span = span_of(plan.from);
  plan.dst_span = span_of(plan.to);
  plan.kernels = find_tier(plan.tier);
  plan.conditions = conditions_for(
      saturating_product(element_count(plan.to), plan.from.dtype.bytes), dst_bytes, options.stores);
  plan.max_parts = plan.backend != nullptr ? 1 : parts_worth(dst_bytes);
  return {};
}

inline Status build_plan(PlanState& plan, const Layout& from, const Layout& to,
                         const Options& options) {
  RESTRIDE_TRY(take_layouts(plan, from, to));
  RESTRIDE_TRY(check_match(plan.from, plan.to));
  RESTRIDE_TRY(apply_options(plan, options));
  if (plan.backend != nullptr) return plan.backend->plan(plan);
  const Choice* measured =
      options.tuning != nullptr ? options.tuning->find(key_of(plan, options)) : nullptr;
  if (measured != nullptr) apply_choice(plan, *measured);
  store_steps(plan);
  return {};
}

RESTRIDE_COLD inline Status null_pointer(const char* side) {
  return fail(StatusCode::invalid_argument, "the {} pointer is null", {side});
}

inline Status check_pointers(const PlanState& plan, const void* src, const void* dst) {
  if (!plan.status.ok()) return plan.status;
  if (plan.is_empty) return {};
  if (src == nullptr || dst == nullptr)
    return null_pointer(src == nullptr ? "source" : "destination");
  return check_buffers(plan.from, plan.src_span, src, plan.to, plan.dst_span, dst,
                       plan.fills_padding);
}

inline Interval share_of(int64_t items, int part, int parts) {
  if (parts == 1) return {0, items};
  // items * index / parts, without the overflow.
  const auto boundary = [&](int64_t index) {
    return items / parts * index + items % parts * index / parts;
  };
  return {boundary(part), boundary(int64_t{part} + 1) - boundary(part)};
}

inline void run_share(const Step& step, const void* src, void* dst, const Byte* fill, int part,
                      int parts) {
  const Interval items = share_of(step.work_items, part, parts);
  if (items.count == 0) return;
  run_step(step, static_cast<const Byte*>(src), static_cast<Byte*>(dst), fill, items.begin,
           items.begin + items.count);
}

// A run in `parts` parts, whose pointers have been checked.
struct Share {
  const PlanState& plan;
  const void* src;
  void* dst;
  int parts;

  // Steps of one item would all fall to one part, so over many steps the parts take turns.
  int take_turn(int& part) const { return part = part + 1 == parts ? 0 : part + 1; }

  void run_step(const Step& step, int part) const {
    run_share(step, src, dst, plan.fill, part, parts);
  }

  void run(int part) const {
    if (plan.has_transform()) {
      plan.run_transformed(plan, src, dst, part, parts);
    } else if (plan.stores_all_steps) {
      for (const Step& step : plan.steps) run_step(step, part);
    } else {
      run_lowering_afresh(part);
    }
  }

  RESTRIDE_NOINLINE void run_lowering_afresh(int part) const {
    for_each_fresh_step(plan, [&](const Box& /*box*/, const Step& step) {
      run_step(step, take_turn(part));
      return true;
    });
  }
};

// Calls `run(part, parts)` on as many threads as are there and worth it.
template <class Run>
void run_parts(const Executor& executor, int max_parts, Run run) {
  const auto parts = static_cast<int>(lesser(executor.threads(), max_parts));
  if (parts <= 1) return run(0, 1);
  const auto run_one = [&](int part) { run(part, parts); };
  const auto call = [](const void* context, int part) {
    (*static_cast<decltype(&run_one)>(context))(part);
  };
  executor.parallel_for(parts, Task(call, &run_one));
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Plan::Plan() {
  detail::start_plan(state_);
  state_.status =
      detail::fail(StatusCode::invalid_argument, "the plan is empty; assign it from make_plan()");
}

RESTRIDE_API Plan::Plan(const Layout& from, const Layout& to, const Options& options) {
  detail::start_plan(state_);
  const Status built = detail::build_plan(state_, from, to, options);
  if (!built.ok()) state_.status = built;
}

RESTRIDE_API Status Plan::run(const void* src, void* dst) const { return run_part(src, dst, 0, 1); }

RESTRIDE_API Status Plan::run(const void* src, void* dst, const Executor& executor) const {
  RESTRIDE_TRY(detail::check_pointers(state_, src, dst));
  if (state_.backend != nullptr)
    return state_.backend->run(state_, src, dst, detail::stream_of(executor));
  RESTRIDE_TRY(detail::check_not_a_stream(executor));
  detail::run_parts(executor, max_parts(), [&](int part, int parts) {
    detail::Share{state_, src, dst, parts}.run(part);
  });
  return {};
}

RESTRIDE_API Status Plan::run_part(const void* src, void* dst, int part, int parts) const {
  RESTRIDE_TRY(detail::check_pointers(state_, src, dst));
  if (part < 0 || part >= parts) {
    return detail::fail(StatusCode::invalid_argument,
                        "there is no part {} of {}; parts count from 0", {part, parts});
  }
  if (state_.backend != nullptr)
    return part == 0 ? state_.backend->run(state_, src, dst, detail::default_stream) : Status();
  detail::Share{state_, src, dst, parts}.run(part);
  return {};
}

RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, const Options& options) {
  return {from, to, options};
}

RESTRIDE_API Plan make_plan(int64_t element_bytes, const IntList& shape, const IntList& axes,
                            const Options& options) {
  return make_plan(element_bytes, shape, axes, Device::cpu(), options);
}

RESTRIDE_API Plan make_plan(int64_t element_bytes, const IntList& shape, const IntList& axes,
                            Device device, const Options& options) {
  detail::Text names{};
  const Status named = detail::permuted_names(shape, axes, names);
  if (!named.ok()) return detail::failed_plan(named);
  Layout from(dtype::opaque(element_bytes), detail::letters(shape.size()), shape);
  detail::Access::state(from).device = device;
  return {from, from.as(detail::view_of(names)), options};
}

}  // namespace restride
