// What restride/layout.hpp leaves to the compiled library. Without that, this defines nothing.
#pragma once

#include "restride/layout.hpp"

#ifdef RESTRIDE_COMPILED

namespace restride::detail {

RESTRIDE_API Status arrange_in_library(DType dtype, const FormatSpec& spec, const IntList& extents,
                                       Geometry& geometry) {
  return arrange_here(dtype, spec, extents, geometry);
}

}  // namespace restride::detail

#endif
