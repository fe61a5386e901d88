// The definitions for restride/rearrange.hpp.
#pragma once

#include "restride/detail/api/pattern_alignment.hpp"
#include "restride/detail/api/plan.hpp"
#include "restride/detail/element/formula.hpp"
#include "restride/rearrange.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

// `transform` is one Transform, or none.
template <class... Optional>
Plan plan_by_pattern(Layout from, Layout to, std::string_view pattern, const AxisSizes& sizes,
                     const Options& options, const Optional&... transform) {
  const Status aligned = align_by_pattern(from, to, pattern, sizes, options);
  return aligned.ok() ? make_plan(from, to, transform..., options) : failed_plan(aligned);
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Layout rearranged(const Layout& from, std::string_view pattern,
                               const AxisSizes& sizes) {
  detail::Rearrangement rearrangement;
  const Status solved = rearrangement.solve(pattern, sizes, from, nullptr);
  if (!solved.ok()) return Layout(solved);
  const IntList extents = rearrangement.result_extents();
  return Layout(from.dtype(), detail::letters(extents.size()), extents).on(from.device());
}

RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, std::string_view pattern,
                            const AxisSizes& sizes, const Options& options) {
  return detail::plan_by_pattern(from, to, pattern, sizes, options);
}

RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, std::string_view pattern,
                            const AxisSizes& sizes, const Transform& transform,
                            const Options& options) {
  const detail::TransformSpec& spec = detail::Access::state(transform);
  if (detail::is_per_channel(spec) || spec.map.is_set) {
    return detail::failed_plan(detail::fail(
        StatusCode::unsupported,
        "a pattern has no channel axis for a transform; split the layouts and convert instead"));
  }
  return detail::plan_by_pattern(from, to, pattern, sizes, options, transform);
}

}  // namespace restride
