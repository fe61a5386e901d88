// Tells which format a Geometry is in, however it was made.
#pragma once

#include "restride/detail/layout/reshape.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Afterwards, axes that put their elements in the same places are equal.
constexpr void canonicalise(Axis& axis, int64_t& offset_bytes) {
  axis.pad_before = axis.pad_after = 0;
  coalesce(axis);
  trim(axis, offset_bytes);
  if (axis.extent == 1) axis.digits[0].stride_bytes = 0;
}

// For geometries with the same extents. Padding plays no part.
constexpr bool same_offsets(Geometry a, Geometry b) {
  if (element_count(a) == 0) return true;
  for (Axis& axis : a.axes) canonicalise(axis, a.offset_bytes);
  for (Axis& axis : b.axes) canonicalise(axis, b.offset_bytes);
  for (const Axis& axis : a.axes) {
    if (axis.extent == 1) continue;
    const Axis& other = b.axes[find_axis(b, axis.name)];
    if (axis.first != other.first || axis.digits.size() != other.digits.size()) return false;
    for (int i = 0; i < axis.digits.size(); ++i) {
      if (axis.digits[i].size != other.digits[i].size) return false;
      if (axis.digits[i].stride_bytes != other.digits[i].stride_bytes) return false;
    }
  }
  return a.offset_bytes == b.offset_bytes;
}

// Spells the digits in the order of their strides. It is the format if there are no gaps.
constexpr Text spell_by_stride(const Geometry& geometry) {
  struct Spelled {
    char axis;
    int64_t block;
    int64_t stride_bytes;
  };
  FixedVector<Spelled, max_rank * max_digits> order{};
  const auto place_in_order = [&](char axis) {
    int position = 0;
    while (position < order.size() &&
           (order[position].axis != axis || order[position].block != 0)) {
      ++position;
    }
    return position;
  };

  int first_long = max_rank;
  int last_long = -1;
  for (int a = 0; a < geometry.axes.size(); ++a) {
    const Axis& axis = geometry.axes[a];
    for (int i = 0; i < axis.digits.size(); ++i) {
      const Digit& digit = axis.digits[i];
      const bool outermost = i + 1 == axis.digits.size();
      if (digit.size <= 1) continue;
      order.insert_sorted(
          {axis.name, outermost ? 0 : digit.size, digit.stride_bytes},
          [](const Spelled& x, const Spelled& y) { return x.stride_bytes > y.stride_bytes; });
      if (outermost) first_long = first_long < a ? first_long : a;
      if (outermost) last_long = a;
    }
  }
  // An axis of one step could go anywhere. People expect it in front if it is listed first, and
  // else beside its neighbour in the list: NHWC, even when N or H is 1.
  for (int a = geometry.axes.size() - 1; a >= 0; --a) {
    const char name = geometry.axes[a].name;
    if (place_in_order(name) < order.size()) continue;
    int position = 0;
    if (a > first_long) {
      position = a > last_long ? place_in_order(geometry.axes[last_long].name) + 1
                               : place_in_order(geometry.axes[a + 1].name);
    }
    order.insert(position, {name, 0, 0});
  }

  Text spelling{};
  for (const Spelled& term : order) {
    if (term.block != 0) append_number(spelling, term.block);
    append_char(spelling, term.block != 0 ? lower_case(term.axis) : term.axis);
  }
  return spelling;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
