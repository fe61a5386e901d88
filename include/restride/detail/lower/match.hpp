// Pairs the axes of two layouts by name.
#pragma once

#include "restride/detail/layout/geometry.hpp"
#include "restride/detail/lower/box.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline Status check_unmatched(const Geometry& side, const char* side_name, const Geometry& other,
                              const char* other_name, char skipped) {
  for (const Axis& axis : side.axes) {
    if (axis.extent != 1 && axis.name != skipped && find_axis(other, axis.name) < 0) {
      return fail(StatusCode::mismatch, "axis {}: {} has {}, {} ({}) has no such axis",
                  {axis.name, side_name, axis.extent, other_name, axis_names(other)});
    }
  }
  return {};
}

// A channel map has its own rules for its axis, which is then `skipped`.
inline Status check_axes(const Geometry& from, const Geometry& to, char skipped = '\0') {
  int loops = 0;
  int matched = 0;
  const Axis* differing = nullptr;
  for (const Axis& axis : to.axes) {
    const Axis& source = axis_or_constant(from, axis.name);
    matched += &source != &constant_axis ? 1 : 0;
    loops += axis.digits.size() + source.digits.size() - 1;
    if (differing == nullptr && axis.name != skipped && source.extent != axis.extent)
      differing = &axis;
  }
  if (matched != from.axes.size())
    RESTRIDE_TRY(check_unmatched(from, "source", to, "destination", skipped));
  if (differing != nullptr) {
    RESTRIDE_TRY(check_unmatched(to, "destination", from, "source", skipped));
    return fail(
        StatusCode::mismatch, "axis {}: source has {}, destination has {}",
        {differing->name, axis_or_constant(from, differing->name).extent, differing->extent});
  }
  if (loops >= max_loops) {
    return fail(StatusCode::unsupported, "the two layouts have {} axes and blocks; the limit is {}",
                {loops, max_loops - 1});
  }
  return {};
}

// Once this passes, the pair can be lowered.
inline Status check_match(const Geometry& from, const Geometry& to) {
  if (from.dtype == to.dtype) return check_axes(from, to);
  return fail(StatusCode::mismatch,
              "dtype: source is {}, destination is {}; a cast needs a Transform",
              {text_of(from.dtype), text_of(to.dtype)});
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
