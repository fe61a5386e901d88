// Pairs the axes of two layouts by name.
#pragma once

#include "restride/detail/layout/geometry.hpp"
#include "restride/detail/lower/box.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline Status check_unmatched(const Geometry& side, const char* side_name, const Geometry& other,
                              const char* other_name) {
  for (const Axis& axis : side.axes) {
    if (axis.extent != 1 && find_axis(other, axis.name) < 0) {
      return fail(StatusCode::mismatch, "axis {}: {} has {}, {} ({}) has no such axis",
                  {axis.name, side_name, axis.extent, other_name, axis_names(other)});
    }
  }
  return {};
}

inline Status check_axes(const Geometry& from, const Geometry& to) {
  RESTRIDE_TRY(check_unmatched(from, "source", to, "destination"));
  RESTRIDE_TRY(check_unmatched(to, "destination", from, "source"));
  int loops = 0;
  for (const Axis& axis : to.axes) {
    const int index = find_axis(from, axis.name);
    loops += axis.digits.size() + (index < 0 ? 0 : from.axes[index].digits.size() - 1);
    if (index >= 0 && from.axes[index].extent != axis.extent) {
      return fail(StatusCode::mismatch, "axis {}: source has {}, destination has {}",
                  {axis.name, from.axes[index].extent, axis.extent});
    }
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
