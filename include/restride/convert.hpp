// One-shot conversions. Each plans and then runs, so keep a Plan if the shape repeats.
#pragma once

#include "restride/plan.hpp"
#include "restride/view.hpp"

namespace restride {

/// numpy.transpose between dense row-major buffers: axis i of `dst` is axis axes[i] of `src`, whose
/// extents are `shape`. A negative axis counts from the last. There may be more than max_rank
/// axes, if dropping those of extent 1 and merging those that stay neighbours leaves no more.
RESTRIDE_API Status permute(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
                            const IntList& axes, const Options& options = {});

/// The same on several threads.
RESTRIDE_API Status permute(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
                            const IntList& axes, const Executor& executor,
                            const Options& options = {});

/// A stream needs a Device before it, as below.
Status permute(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
               const IntList& axes, const Stream& stream) = delete;

/// Copies each element of `src` to the element of `dst` with the same coordinates. Axes are matched
/// by name, and one that only one side has must have extent 1. On failure nothing has been written.
RESTRIDE_API Status convert(const ConstView& src, const View& dst, const Options& options = {});

RESTRIDE_API Status convert(const ConstView& src, const View& dst, const Executor& executor,
                            const Options& options = {});

/// The same, with each element transformed on its way. The dtypes may then differ.
RESTRIDE_API Status convert(const ConstView& src, const View& dst, const Transform& transform,
                            const Options& options = {});

RESTRIDE_API Status convert(const ConstView& src, const View& dst, const Transform& transform,
                            const Executor& executor, const Options& options = {});

inline namespace RESTRIDE_ISA {

/// permute() between two buffers on one GPU.
inline Status permute(const void* src, void* dst, int64_t element_bytes, const IntList& shape,
                      const IntList& axes, Device device, const Stream& stream) {
  return make_plan(element_bytes, shape, axes, device).run(src, dst, stream);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/detail/api/convert.hpp"
#include "restride/detail/api/convert_transform.hpp"
#include "restride/detail/api/permute.hpp"
#endif
