// The entry points of the compiled library: the same definitions that are inline without it.
#include "restride/detail/api/cpu.hpp"
#include "restride/detail/api/describe.hpp"
#include "restride/detail/api/image.hpp"
#include "restride/detail/api/permute.hpp"
#include "restride/detail/api/plan.hpp"
#include "restride/detail/api/rearrange.hpp"
#include "restride/detail/api/transformed.hpp"

namespace restride::detail {

Status arrange_in_library(DType dtype, const FormatSpec& spec, const IntList& extents,
                          Geometry& geometry) {
  return arrange_here(dtype, spec, extents, geometry);
}

}  // namespace restride::detail
