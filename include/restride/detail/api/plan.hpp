// The definitions for restride/plan.hpp, apart from those that take a transform.
#pragma once

#include "restride/detail/api/checks.hpp"
#include "restride/detail/layout/permutation.hpp"
#include "restride/plan.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

RESTRIDE_INLINE Status run_plan(const PlanState& plan, const Call& call) {
  if (!plan.status.ok()) return plan.status;
  const Conversion conversion = plan.conversion();
  RESTRIDE_TRY(check_pointers(conversion, plan.src_span, plan.dst_span, call));
  return plan.backend->run(conversion, plan.prepared, call);
}

inline void describe_layout(std::string& out, const char* label, const Geometry& geometry) {
  add(out, "{} {}, strides in {}",
      {label, text_of(geometry), has_4_bits(geometry.dtype) ? "half bytes" : "bytes"});
  for (const Axis& axis : geometry.axes) {
    add(out, " {}={}", {axis.name, axis.digits.back().stride_bytes});
    for (int i = axis.digits.size() - 2; i >= 0; --i) {
      add(out, " {}{}={}",
          {axis.digits[i].size, lower_case(axis.name), axis.digits[i].stride_bytes});
    }
  }
  out.push_back('\n');
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Plan::Plan() {
  state_.status =
      detail::fail(StatusCode::invalid_argument, "the plan is empty; assign it from make_plan()");
}

RESTRIDE_API Plan::Plan(const Layout& from, const Layout& to, const Options& options) {
  detail::finish_plan(detail::check_move(from, to, options, state_.checked), from, to, state_);
}

RESTRIDE_API Status Plan::run(const void* src, void* dst) const {
  return detail::run_plan(state_, {src, dst, nullptr, detail::whole_run});
}

RESTRIDE_API Status Plan::run(const void* src, void* dst, const Executor& executor) const {
  return detail::run_plan(state_, {src, dst, &executor, detail::whole_run});
}

RESTRIDE_API Status Plan::run_part(const void* src, void* dst, int part, int parts) const {
  if (ok() && (part < 0 || part >= parts)) {
    return detail::fail(StatusCode::invalid_argument,
                        "there is no part {} of {}; parts count from 0", {part, parts});
  }
  return detail::run_plan(state_, {src, dst, nullptr, {part, parts}});
}

RESTRIDE_API const char* Plan::strategy() const {
  return ok() ? state_.backend->describe(state_.conversion(), state_.prepared, nullptr) : "none";
}

RESTRIDE_API std::string Plan::describe() const {
  std::string out;
  if (!ok()) {
    detail::add_line(out, "failed: {}", {status().message()});
    return out;
  }
  detail::describe_layout(out, "from", state_.from);
  detail::describe_layout(out, "to  ", state_.to);
  state_.backend->describe(state_.conversion(), state_.prepared, &out);
  return out;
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
  detail::Permutation permutation;
  const Status made = detail::make_permutation(shape, axes, permutation);
  if (!made.ok()) return detail::failed_plan(made);
  const Layout from = Layout(dtype::opaque(element_bytes),
                             detail::letters(permutation.shape.size()), permutation.shape)
                          .on(device);
  return {from, from.as(detail::view_of(detail::permuted_names(permutation))), options};
}

}  // namespace restride
