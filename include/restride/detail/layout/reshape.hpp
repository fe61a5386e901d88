// Operations that change which elements a Geometry addresses, and move no data.
#pragma once

#include "restride/detail/layout/arrange.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

RESTRIDE_COLD constexpr Status no_such_axis(const char* verb, const Geometry& geometry, char name) {
  return fail(StatusCode::invalid_argument, "{}: {} has no axis {}",
              {verb, axis_names(geometry), name});
}

// Moves unused outer slots into the offset, and drops outer digits that no longer vary. A crop
// inside one block thus becomes a plain axis, and a plain axis has no unused slots.
constexpr void trim(Axis& axis, int64_t& offset_bytes) {
  if (axis.extent == 0) axis = plain_axis(axis.name, 0, 0);
  while (axis.extent != 0) {
    Digit& top = axis.digits.back();
    const int64_t place = place_of(axis, axis.digits.size() - 1);
    const int64_t unused = (axis.first - axis.pad_before) / place;
    offset_bytes += unused * top.stride_bytes;
    axis.first -= unused * place;
    top.size = divide_up(axis.first + axis.extent + axis.pad_after, place);
    if (top.size > 1 || axis.digits.size() == 1) return;
    axis.digits.pop_back();
  }
}

// Joins neighbouring digits that walk memory as one would.
constexpr void coalesce(Axis& axis) {
  for (int i = axis.digits.size() - 1; i > 0; --i) {
    Digit& inner = axis.digits[i - 1];
    const Digit outer = axis.digits[i];
    if (inner.size == 1) inner.stride_bytes = outer.stride_bytes;
    if (outer.size == 1 || outer.stride_bytes == inner.size * inner.stride_bytes) {
      inner.size *= axis.digits.remove(i).size;
    }
  }
}

// Padding stays with the crop that touches it, so that crops which cover an axis fill it once.
constexpr void crop_axis(Axis& axis, int64_t begin, int64_t end, int64_t& offset_bytes) {
  if (begin > 0) axis.pad_before = 0;
  if (end < axis.extent) axis.pad_after = 0;
  axis.first += begin;
  axis.extent = end - begin;
  trim(axis, offset_bytes);
}

constexpr Status crop(Geometry& geometry, char name, int64_t begin, int64_t end) {
  const int index = find_axis(geometry, name);
  if (index < 0) return no_such_axis("crop", geometry, name);
  Axis& axis = geometry.axes[index];
  if (begin < 0 || end < begin || end > axis.extent) {
    return fail(StatusCode::invalid_argument, "crop: [{}, {}) is not within axis {} of extent {}",
                {begin, end, axis.name, axis.extent});
  }
  crop_axis(axis, begin, end, geometry.offset_bytes);
  return {};
}

constexpr Status step(Geometry& geometry, char name, int64_t step) {
  const int index = find_axis(geometry, name);
  if (index < 0) return no_such_axis("step", geometry, name);
  Axis& axis = geometry.axes[index];
  if (step < 1) {
    return fail(StatusCode::invalid_argument, "step: {} is not positive; flip() reverses an axis",
                {step});
  }
  if (step == 1) return {};
  if (step >= axis.extent) step = 1, axis.extent = lesser(axis.extent, 1);
  axis.extent = divide_up(axis.extent, step);
  axis.pad_before = axis.pad_after = 0;
  coalesce(axis);
  while (step > 1) {
    Digit& inner = axis.digits[0];
    const bool within_digit = axis.digits.size() == 1 || inner.size % step == 0;
    if (!within_digit && step % inner.size != 0) {
      return fail(StatusCode::unsupported,
                  "step: axis {} is in blocks of {}; the step must divide that or be a multiple",
                  {axis.name, inner.size});
    }
    const int64_t taken = within_digit ? step : inner.size;
    geometry.offset_bytes += axis.first % taken * inner.stride_bytes;
    axis.first /= taken;
    step /= taken;
    if (within_digit) {
      inner = {inner.size / taken, inner.stride_bytes * taken};
    } else {
      axis.digits.remove(0);
    }
  }
  trim(axis, geometry.offset_bytes);
  return {};
}

// Counting every digit backwards counts the slots backwards.
constexpr Status flip(Geometry& geometry, char name) {
  const int index = find_axis(geometry, name);
  if (index < 0) return no_such_axis("flip", geometry, name);
  Axis& axis = geometry.axes[index];
  if (axis.extent == 0) return {};
  for (Digit& digit : axis.digits) {
    geometry.offset_bytes += (digit.size - 1) * digit.stride_bytes;
    digit.stride_bytes = -digit.stride_bytes;
  }
  axis.first = place_of(axis, axis.digits.size()) - axis.first - axis.extent;
  const int64_t pad_before = axis.pad_before;
  axis.pad_before = axis.pad_after;
  axis.pad_after = pad_before;
  return {};
}

constexpr Status check_new_axis(const char* verb, const Geometry& geometry, char name) {
  if (!is_letter(name)) {
    return fail(StatusCode::invalid_argument, "{}: an axis is named by a letter, not '{}'",
                {verb, name});
  }
  if (find_axis(geometry, name) >= 0) {
    return fail(StatusCode::invalid_argument, "{}: there is already an axis {}", {verb, name});
  }
  return check_rank(geometry.axes.size() + 1);
}

constexpr Status broadcast(Geometry& geometry, char name, int64_t extent) {
  if (find_axis(geometry, name) < 0) {
    RESTRIDE_TRY(check_new_axis("broadcast", geometry, name));
    geometry.axes.insert(0, plain_axis(upper_case(name), 1, 0));
  }
  Axis& axis = geometry.axes[find_axis(geometry, name)];
  if (axis.extent != 1 || extent < 0) {
    return fail(StatusCode::invalid_argument, "broadcast: axis {} cannot go from extent {} to {}",
                {axis.name, axis.extent, extent});
  }
  geometry.offset_bytes += slot_offset_bytes(axis, axis.first);
  axis = plain_axis(axis.name, extent, 0);
  return extent > max_bytes ? too_large(extents_of(geometry), geometry.dtype)
                            : check_size(geometry);
}

// Takes the innermost `size` slots out of `axis` as an axis of their own, if the digits allow it.
constexpr bool split_inner(Axis& axis, int64_t size, Axis& inner, int64_t& offset_bytes) {
  inner = plain_axis(inner.name, size, 0);
  if (axis.extent == 0 || size == 1) return true;
  if (axis.pad_before % size != 0 || axis.pad_after % size != 0)
    axis.pad_before = axis.pad_after = 0;
  coalesce(axis);
  trim(axis, offset_bytes);
  if (axis.first % size != 0) return false;
  inner.digits.clear();
  for (int64_t left = size; left > 1;) {
    Digit& digit = axis.digits[0];
    const bool within_digit = axis.digits.size() == 1 || digit.size % left == 0;
    if (!within_digit && left % digit.size != 0) return false;
    const int64_t taken = within_digit ? left : digit.size;
    inner.digits.push_back({taken, digit.stride_bytes});
    left /= taken;
    digit = {digit.size / taken, digit.stride_bytes * taken};
    if (digit.size == 1 && axis.digits.size() > 1) axis.digits.remove(0);
  }
  axis.first /= size;
  axis.extent /= size;
  axis.pad_before /= size;
  axis.pad_after /= size;
  return true;
}

// Replaces a -1 among `extents` with what makes their product `total`.
constexpr Status complete_extents(const Axis& axis, const IntList& given, IntList& extents) {
  int64_t known = 1;
  int unknowns = 0;
  for (const int64_t extent : given) {
    unknowns += extent == -1 ? 1 : extent < 0 ? 2 : 0;
    if (extent >= 0) known = saturating_product(known, extent);
  }
  const bool fits = unknowns == 0 ? known == axis.extent
                                  : unknowns == 1 && known != 0 && axis.extent % known == 0;
  if (!fits) {
    return fail(StatusCode::mismatch, "split: axis {} of extent {} is not a product of {}",
                {axis.name, axis.extent, text_of(given)});
  }
  for (const int64_t extent : given) {
    if (extent > max_bytes) return fail(StatusCode::overflow, "size overflow: extent {}", {extent});
    extents.push_back(extent == -1 ? axis.extent / known : extent);
  }
  return {};
}

constexpr Status split(Geometry& geometry, char name, std::string_view names,
                       const IntList& given) {
  const int index = find_axis(geometry, name);
  if (index < 0) return no_such_axis("split", geometry, name);
  RESTRIDE_TRY(check_rank(given.size()));
  if (names.empty() || names.size() != to_size(given.size())) {
    return fail(StatusCode::invalid_argument, "split: \"{}\" needs one letter for each of {}",
                {names, text_of(given)});
  }
  Axis rest = geometry.axes.remove(index);
  IntList extents;
  RESTRIDE_TRY(complete_extents(rest, given, extents));
  const bool empty = rest.extent == 0;
  for (int i = extents.size() - 1; i >= 0; --i) {
    RESTRIDE_TRY(check_new_axis("split", geometry, names[to_size(i)]));
    Axis part = rest;
    part.name = upper_case(names[to_size(i)]);
    if ((i > 0 || empty) && !split_inner(rest, extents[i], part, geometry.offset_bytes)) {
      return fail(StatusCode::unsupported, "split: parts of {} straddle the blocks of axis {}",
                  {extents[i], rest.name});
    }
    geometry.axes.insert(index, part);
  }
  return {};
}

// Puts `outer`'s digits on top of `inner`'s, which must use every one of its slots.
constexpr Status merge_outer(Axis& inner, Axis outer, int64_t& offset_bytes) {
  if (inner.extent == 0 || outer.extent == 0) {
    inner = plain_axis(inner.name, 0, 0);
    return {};
  }
  if (padded_extent(outer) == 1) {
    offset_bytes += slot_offset_bytes(outer, outer.first);
    return {};
  }
  // Only the axes of an empty tensor can be this long.
  if (saturating_product(inner.extent, padded_extent(outer)) > max_bytes) {
    return fail(StatusCode::overflow, "size overflow: merging extents {} and {}",
                {outer.extent, inner.extent});
  }
  trim(inner, offset_bytes);
  if (place_of(inner, inner.digits.size()) != inner.extent) {
    return fail(StatusCode::unsupported,
                "merge: axis {} does not fill its blocks, so it can only be the outermost part",
                {inner.name});
  }
  coalesce(outer);
  for (const Digit& digit : outer.digits) {
    coalesce(inner);
    if (inner.digits.full()) {
      return fail(StatusCode::unsupported, "merge: the new axis would need more than {} strides",
                  {max_digits});
    }
    inner.digits.push_back(digit);
  }
  coalesce(inner);
  inner.first = outer.first * inner.extent;
  inner.pad_before = outer.pad_before * inner.extent;
  inner.pad_after = outer.pad_after * inner.extent;
  inner.extent *= outer.extent;
  inner.name = outer.name;
  return {};
}

// The new axis stands where the first of `names` did.
constexpr Status merge(Geometry& geometry, std::string_view names, char name) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (find_axis(geometry, names[i]) < 0) return no_such_axis("merge", geometry, names[i]);
    for (const char earlier : names.substr(0, i)) {
      if (upper_case(earlier) != upper_case(names[i])) continue;
      return fail(StatusCode::invalid_argument, "merge: axis {} is listed twice", {earlier});
    }
  }
  Axis merged = plain_axis(name, 1, 0);
  int index = 0;
  for (std::size_t i = names.size(); i-- > 0;) {
    index = find_axis(geometry, names[i]);
    Axis part = geometry.axes.remove(index);
    if (i > 0) part.pad_before = part.pad_after = 0;
    RESTRIDE_TRY(merge_outer(merged, part, geometry.offset_bytes));
  }
  RESTRIDE_TRY(check_new_axis("merge", geometry, name));
  merged.name = upper_case(name);
  geometry.axes.insert(index, merged);
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
