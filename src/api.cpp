// The entry points of the compiled library: the same definitions that are inline without it.
#include "restride/impl/cpu.hpp"
#include "restride/impl/describe.hpp"
#include "restride/impl/image.hpp"
#include "restride/impl/permute.hpp"
#include "restride/impl/plan.hpp"
#include "restride/impl/rearrange.hpp"
#include "restride/impl/transformed.hpp"

namespace restride::detail {

Status arrange_in_library(DType dtype, const FormatSpec& spec, const IntList& extents,
                          Geometry& geometry) {
  return arrange_here(dtype, spec, extents, geometry);
}

}  // namespace restride::detail
