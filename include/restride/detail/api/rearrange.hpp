// The definitions for restride/rearrange.hpp, apart from those that take a transform.
#pragma once

#include "restride/detail/api/checks.hpp"
#include "restride/detail/api/pattern_alignment.hpp"
#include "restride/rearrange.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

inline Status rearrange_once(const ConstView& src, const View& dst, std::string_view pattern,
                             const AxisSizes& sizes, const Executor* executor,
                             const Options& options) {
  Layout from = src.layout();
  Layout to = dst.layout();
  RESTRIDE_TRY(align_by_pattern(from, to, pattern, sizes, options));
  return convert_once(from, to, options, {src.data(), dst.data(), executor, whole_run});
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
  Layout source = from;
  Layout destination = to;
  const Status aligned = detail::align_by_pattern(source, destination, pattern, sizes, options);
  return aligned.ok() ? Plan(source, destination, options) : detail::failed_plan(aligned);
}

RESTRIDE_API Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                              const AxisSizes& sizes, const Options& options) {
  return detail::rearrange_once(src, dst, pattern, sizes, nullptr, options);
}

RESTRIDE_API Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                              const AxisSizes& sizes, const Executor& executor,
                              const Options& options) {
  return detail::rearrange_once(src, dst, pattern, sizes, &executor, options);
}

}  // namespace restride
