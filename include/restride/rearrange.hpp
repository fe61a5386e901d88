// Conversions written in einops' notation:
//
//     rearrange(src, dst, "n c (h y) (w x) -> n (y x c) h w", {{"y", 2}, {"x", 2}});
//
// A pattern takes each layout's axes by position, in the order that it lists them, so either side
// may have any format and strides. It runs as one pass with no temporary.
#pragma once

#include <string_view>

#include "restride/axis_sizes.hpp"
#include "restride/convert.hpp"

namespace restride {

/// A dense layout for the pattern's result, with axes A, B, C and so on.
RESTRIDE_API Layout rearranged(const Layout& from, std::string_view pattern,
                               const AxisSizes& sizes = {});

/// Plans what rearrange() does.
RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, std::string_view pattern,
                            const AxisSizes& sizes = {}, const Options& options = {});

/// The same with a transform. One that has constants for each channel, or a channel map, runs along
/// the pattern's axis whose name is the transform's letter in either case: c, by default. A map
/// must keep the number of channels, since both sides have that axis.
RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, std::string_view pattern,
                            const AxisSizes& sizes, Transform transform RESTRIDE_LIFETIME_BOUND,
                            const Options& options = {});

/// Sizes that follow from either side's extents may be left out. On failure nothing has been
/// written.
RESTRIDE_API Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                              const AxisSizes& sizes = {}, const Options& options = {});

RESTRIDE_API Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                              const AxisSizes& sizes, const Executor& executor,
                              const Options& options = {});

/// The same with a transform, as make_plan() above takes it.
RESTRIDE_API Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                              const AxisSizes& sizes, const Transform& transform,
                              const Options& options = {});

RESTRIDE_API Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                              const AxisSizes& sizes, const Transform& transform,
                              const Executor& executor, const Options& options = {});

}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/detail/api/rearrange.hpp"
#include "restride/detail/api/rearrange_transform.hpp"
#endif
