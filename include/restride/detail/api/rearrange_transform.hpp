// The definitions for restride/rearrange.hpp that take a transform.
#pragma once

#include "restride/detail/api/pattern_alignment.hpp"
#include "restride/detail/api/transform_checks.hpp"
#include "restride/rearrange.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

inline Status rearrange_once(const ConstView& src, const View& dst, std::string_view pattern,
                             const AxisSizes& sizes, const Transform& transform,
                             const Executor* executor, const Options& options) {
  Layout from = src.layout();
  Layout to = dst.layout();
  RESTRIDE_TRY(align_by_pattern(from, to, pattern, sizes, options, &Access::state(transform)));
  return convert_once(from, to, transform, options, {src.data(), dst.data(), executor, whole_run});
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, std::string_view pattern,
                            const AxisSizes& sizes, Transform transform, const Options& options) {
  Layout source = from;
  Layout destination = to;
  const Status aligned = detail::align_by_pattern(source, destination, pattern, sizes, options,
                                                  &detail::Access::state(transform));
  return aligned.ok() ? Plan(source, destination, transform, options)
                      : detail::failed_plan(aligned);
}

RESTRIDE_API Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                              const AxisSizes& sizes, const Transform& transform,
                              const Options& options) {
  return detail::rearrange_once(src, dst, pattern, sizes, transform, nullptr, options);
}

RESTRIDE_API Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                              const AxisSizes& sizes, const Transform& transform,
                              const Executor& executor, const Options& options) {
  return detail::rearrange_once(src, dst, pattern, sizes, transform, &executor, options);
}

}  // namespace restride
