// The definitions of convert() without a transform.
#pragma once

#include "restride/convert.hpp"
#include "restride/detail/api/checks.hpp"

namespace restride {

RESTRIDE_API Status convert(const ConstView& src, const View& dst, const Options& options) {
  return detail::convert_once(src.layout(), dst.layout(), options,
                              {src.data(), dst.data(), nullptr, detail::whole_run});
}

RESTRIDE_API Status convert(const ConstView& src, const View& dst, const Executor& executor,
                            const Options& options) {
  return detail::convert_once(src.layout(), dst.layout(), options,
                              {src.data(), dst.data(), &executor, detail::whole_run});
}

}  // namespace restride
