// The definitions of convert() with a transform.
#pragma once

#include "restride/convert.hpp"
#include "restride/detail/api/transform_checks.hpp"

namespace restride {

RESTRIDE_API Status convert(const ConstView& src, const View& dst, const Transform& transform,
                            const Options& options) {
  return detail::convert_once(src.layout(), dst.layout(), transform, options,
                              {src.data(), dst.data(), nullptr, detail::whole_run});
}

RESTRIDE_API Status convert(const ConstView& src, const View& dst, const Transform& transform,
                            const Executor& executor, const Options& options) {
  return detail::convert_once(src.layout(), dst.layout(), transform, options,
                              {src.data(), dst.data(), &executor, detail::whole_run});
}

}  // namespace restride
